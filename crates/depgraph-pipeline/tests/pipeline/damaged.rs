//! Files that are malformed, cut short or past a limit.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::project::{Folder, glb};
use crate::samples::{SAMPLES, folder};
use crate::{godot, unity};

fn problem_of(extension: &str, content: impl AsRef<[u8]>) -> (u32, String) {
    let folder = folder();
    folder.write(&format!("a/bad.{extension}"), content);
    folder.problem()
}

#[test]
fn a_malformed_file_is_reported_with_its_line_and_cause() {
    let json = "{\"tiledversion\": \"1\",\n\"a\": 1\n\"b\": 2}";
    let as_json = ["gltf", "tmj", "tsj", "tj", "json", "world", "ldtk", "ldtkl", "jsonc"];
    let others = [
        ("gltf", "", 1, "EOF"),
        ("gltf", "[{}]", 1, "no JSON object"),
        ("jsonc", "{\n/* open", 2, "bad JSON"),
        ("tmx", "", 1, "no element"),
        ("tmx", "<map>\n<layer>\n</map>", 3, "expected `</layer>`"),
        ("tsx", "<tileset>\n<tile>\n<image/>\n", 3, "`<tile>` is not closed"),
        ("tsx", "<tileset>\n<image source=\"a", 2, "bad XML"),
        ("tx", "<template>\n<object x=1/></template>", 2, "bad XML"),
        ("xml", "<a>\n\n<b c='&d;'/></a>", 3, "bad XML"),
        ("toml", "a = 1\n\na = 2", 3, "duplicate key"),
        ("yaml", "a: 1\nb: 2\nc: *d", 3, "unknown anchor"),
    ];
    let cases = as_json.map(|extension| (extension, json, 3, "expected `,` or `}`"));
    for (extension, text, line, cause) in cases.into_iter().chain(others) {
        let (found, message) = problem_of(extension, text);
        assert!(found == line && message.contains(cause), "{extension}:{found}: {message}");
    }
}

#[test]
fn a_damaged_glb_says_what_is_wrong_with_it() {
    let whole = glb("{}  ", &[0; 16]);
    let with = |at: usize, byte| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let cases = [
        (b"PNG".to_vec(), "does not start with `glTF`"),
        (whole[..19].to_vec(), "ends within its header"),
        (whole[..22].to_vec(), "its JSON ends at byte 24, and it has only 22"),
        (whole[..30].to_vec(), "it has 30 of its 40 bytes"),
        (with(4, 3), "version 3"),
        (with(16, b'B'), "first chunk is not JSON"),
        (with(21, b'{'), "bad JSON"),
    ];
    for (bytes, cause) in cases {
        let (line, message) = problem_of("glb", bytes);
        assert!(line == 0 && message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn what_an_unreadable_file_might_use_is_unsure_and_other_files_are_still_read() {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 9\n", 0);
    for (name, text) in [("bad.gltf", "{"), ("absent.obj", &pointer)] {
        let folder = Folder::of(&[(name, text), ("good.obj", "mtllib a.mtl")], "a.mtl b.png");
        folder.ask(|_, scan| {
            let dead = scan.unused(&[]).unwrap();
            assert_eq!((dead.unused.len(), dead.unsure.len()), (0, 1));
            assert_eq!(dead.unsure[0].path, "b.png");
            assert!(dead.unsure[0].reason.as_ref().unwrap().contains(name));
        });
    }
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    let kinds = [
        ("jsonc", "", "{\"a\":", "1", "}", 127),
        ("jsonc", "", "[", "1", "]", 127),
        ("yaml", "", "[", "1", "]", 127),
        ("yaml", "", "- ", "1", "", 127),
        ("xml", "", "<a>", "1", "</a>", 127),
        ("toml", "a = ", "[", "1", "]", 80),
        ("toml", "", "a.", "a = 1", "", 80),
    ];
    for (extension, start, open, middle, close, limit) in kinds {
        let nested =
            |depth| format!("{start}{}{middle}{}", open.repeat(depth), close.repeat(depth));
        let folder = folder();
        folder.write(&format!("a/deep.{extension}"), nested(limit - usize::from(open == "a.")));
        folder.finds("depgraph.toml:2 warning idle-key icon");
        for depth in [limit + 1, 200_000] {
            let (line, message) = problem_of(extension, nested(depth));
            let cause = format!("it nests more than {limit} deep");
            assert!(line <= 1 && message.starts_with(&cause), "{extension} {open}: {message}");
        }
    }
}

#[test]
fn aliases_that_multiply_are_refused() {
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", format!("*k{}, ", n - 1).repeat(10));
    let text = format!("k0: &k0 {}\n{}", "x".repeat(1000), (1..30).map(level).collect::<String>());
    assert_eq!(
        problem_of("yaml", text),
        (7, "its aliases stand for more than the limit, 256 MiB".into())
    );
}

#[test]
fn an_import_that_never_stops_nesting_is_refused() {
    let (line, message) = problem_of("wgsl", format!("\n#import {}", "a::{".repeat(100_000)));
    assert!(line == 2 && message.contains("limit"));
}

fn mutated(whole: &[u8], random: &mut TestRng) -> Vec<u8> {
    const TOKENS: &[u8] = b"\"'\\/{}[]<>&*#:;,.-=% \n\r\t\0\xc3\xff0e";
    let mut bytes = whole.to_vec();
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    for _ in 0..=below(3) {
        let (at, from) = (below(bytes.len() + 1), below(whole.len()));
        let end = (at + below(4)).min(bytes.len());
        let new = match below(3) {
            0 => &TOKENS[below(TOKENS.len())..][..1],
            1 => &whole[from..from + below(whole.len() - from)],
            _ => &[],
        };
        bytes.splice(at..end, new.iter().copied());
    }
    bytes
}

#[test]
fn no_truncation_or_mutation_stops_a_scan_or_gives_a_line_past_the_end() {
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16]);
    let texts = SAMPLES.map(|(extension, text)| (extension, text.as_bytes().to_vec()));
    let slang = ("slang", b"import a.b_c;\n__include \"d\";\n".to_vec());
    for (extension, whole) in texts.into_iter().chain([("glb", glb(SAMPLES[0].1, &[0; 8])), slang])
    {
        let cuts = (0..whole.len()).map(|length| whole[..length].to_vec());
        let inputs: Vec<_> = cuts.chain((0..400).map(|_| mutated(&whole, &mut random))).collect();
        let folder = folder();
        for (number, bytes) in inputs.iter().enumerate() {
            folder.write(&format!("a/{number}.{extension}"), bytes);
        }
        let findings = folder.findings();
        assert!(!findings.is_empty(), "{extension}");
        for finding in findings {
            let parts: Vec<_> = finding.splitn(5, ['/', '.', ':', ' ']).collect();
            let bytes = &inputs[parts[1].parse::<usize>().unwrap()];
            let breaks = bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
            assert!(parts[3].parse::<usize>().unwrap() <= breaks + 1, "{finding}");
        }
    }
}

#[test]
fn no_damage_to_an_engines_files_stops_a_scan_or_gives_a_line_past_the_end() {
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[9; 16]);
    let mut of_godot: Vec<_> = godot::FILES.map(|(path, text)| (path.into(), text.into())).into();
    of_godot.push(("b.res".into(), godot::binary(&["res://a"], "res://b")));
    let mut of_unity: Vec<_> = unity::texts().into_iter().map(|it| (it.0, it.1.into())).collect();
    of_unity.retain(|(path, _)| !path.ends_with(".meta") || path.contains("prefab"));
    of_unity.push(("Assets/b.asset".into(), unity::binary(&[[7; 16]])));
    for (files, mark) in [(of_godot, "project.godot"), (of_unity, "Assets/a.meta")] {
        for (path, whole) in files.iter().filter(|(_, whole): &&(_, Vec<u8>)| !whole.is_empty()) {
            let cuts = (0..whole.len()).step_by(3).map(|length| whole[..length].to_vec());
            let inputs: Vec<_> =
                cuts.chain((0..100).map(|_| mutated(whole, &mut random))).collect();
            let folder = Folder::of(&[], "");
            for (number, bytes) in inputs.iter().enumerate() {
                folder.write(&format!("{number}/{mark}"), "");
                folder.write(&format!("{number}/{path}"), bytes);
            }
            for finding in folder.findings() {
                let parts: Vec<_> = finding.split([':', ' ']).collect();
                let bytes = std::fs::read(folder.0.path().join(parts[0])).unwrap();
                let breaks = bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
                assert!(parts[1].parse::<usize>().unwrap() <= breaks + 1, "{finding}");
            }
        }
    }
}
