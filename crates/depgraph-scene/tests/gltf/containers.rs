use serde_json::json;

use crate::fixture::{File, assert_refused, assert_slides, glb, import};

#[test]
fn json_imports_as_editors_save_it() {
    let text = File::sliding().gltf();
    assert_slides(import(format!("\u{feff}{text}")));
    assert_slides(import(text.replace('\n', "\r\n")));
    assert_slides(import(format!("\n {text} \n\0\0")));
    for text in [format!("\u{feff}{text}"), text] {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_refused(
                import(text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()),
                &["UTF-16"],
            );
        }
    }
}

#[test]
fn a_glb_may_have_odd_padding_extra_chunks_and_trailing_bytes() {
    let file = File::sliding();
    let json = format!("\u{feff}{}\0\0\0\0", file.json);
    let (json, binary) = ((b"JSON", json.as_bytes()), (b"BIN\0", &file.binary[..]));
    let extra = (b"ACME", &b"anything"[..]);
    assert_slides(import(glb(&[json, binary, extra])));
    assert_slides(import(glb(&[json, extra, binary])));
    assert_slides(import([file.glb(), b"trailing".to_vec()].concat()));
    assert_slides(import(glb(&[(b"JSON", file.gltf().as_bytes())])));
}

#[test]
fn what_is_not_gltf_2_is_called_by_its_name() {
    assert_refused(import(""), &["empty"]);
    assert_refused(import(b"\x89PNG\r\n"), &["not a glTF file"]);
    assert_refused(import(r#"{"name": "package"}"#), &["not a glTF file", "asset.version"]);
    assert_refused(import("version https://git-lfs.github.com/spec/v1\n"), &["git lfs pull"]);
    assert_refused(import(r#"{"asset": {"version": "1.0"}, "nodes": {}}"#), &["glTF 1.0"]);
    assert_refused(import(r#"{"nodes": {"root": {}}}"#), &["glTF 1.0"]);
    assert_refused(import(b"glTF\x01\0\0\0\x0c\0\0\0"), &["glTF 1.0"]);
    assert_refused(import(glb(&[(b"BIN\0", b"data")])), &["no JSON chunk"]);
}

#[test]
fn json_errors_count_lines_and_columns_from_the_start_of_the_file() {
    let with =
        |node| import(format!("{{\"asset\": {{\"version\": \"2.0\"}},\n\"nodes\": [{node}]}}"));
    assert_refused(with("{},"), &["malformed JSON", "line 2 column 14"]);
    assert_refused(with("{\"scale\": true}"), &["node 0", "line 2 column 24"]);
    assert_refused(with("{},\n{\n  \"scale\": true}"), &["node 1", "line 4 column 15"]);
}

/// Uses every interpolation, a matrix and a sparse accessor.
fn varied() -> File {
    let mut file = File::sliding();
    file.animate(0, "rotation", "LINEAR", &[0., 1.], &[0., 0., 0., 1., 0., 0.6, 0., 0.8]);
    file.animate(1, "rotation", "CUBICSPLINE", &[0., 1.], &[0.5; 24]);
    file.animate(1, "scale", "STEP", &[0., 1.], &[1., 2., 3., 4., 5., 6.]);
    file.push("/nodes", json!({"matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1]}));
    let indices = json!({"bufferView": file.view(&[1, 0, 0, 0]), "componentType": 5121});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": 1}});
    file.set("/accessors/7/sparse", sparse);
    file
}

#[test]
fn every_truncation_is_called_one() {
    for bytes in [varied().glb(), varied().gltf().into_bytes()] {
        assert_slides(import(&bytes));
        for len in 1..bytes.len() {
            assert_refused(import(&bytes[..len]), &["truncated"]);
        }
    }
}

#[test]
fn mutated_files_import_or_fail_but_never_panic() {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for original in [varied().glb(), crate::meshopt::compressed_slide().glb()] {
        let mut imported = 0;
        for _ in 0..20_000 {
            let mut bytes = original.clone();
            for _ in 0..=below(3) {
                let at = below(bytes.len());
                // Digits mostly become digits, so that the JSON still parses and its indices vary.
                let digit = bytes[at].is_ascii_digit() && below(4) > 0;
                bytes[at] = if digit { b'0' + below(10) as u8 } else { below(256) as u8 };
            }
            let Ok(model) = import(bytes) else { continue };
            imported += 1;
            for (clip, time) in model.clips().iter().flat_map(|c| [(c, 0.), (c, 0.7), (c, 9.)]) {
                clip.sample_each(time, |node, _| assert!(node < model.template().len()));
            }
        }
        assert!((500..19_500).contains(&imported), "{imported} imported: one outcome is untested");
    }
}
