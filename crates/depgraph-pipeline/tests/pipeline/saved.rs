//! Files as people save them give what clean ones do.

use unicode_normalization::UnicodeNormalization;

use crate::samples::{SAMPLES, WRITTEN, folder};
use crate::{godot, unity};

/// Saves each sample under a name of `name`'s making, as `save` would.
#[track_caller]
fn all_find_the_image(name: fn(&str) -> String, save: impl Fn(&str, &str) -> Vec<u8>) {
    let (folder, mut expected) = (folder(), Vec::new());
    for (extension, text) in SAMPLES {
        let path = format!("a/file.{}", name(extension));
        folder.write(&path, save(extension, text));
        let kind = if extension == "world" { "soft" } else { "hard" };
        expected.push(format!("{path}:3 {kind} art/é.png"));
    }
    let mut found = folder.findings();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn every_line_ending_gives_the_same_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        all_find_the_image(str::to_owned, |_, text| text.replace('\n', ending).into());
    }
    all_find_the_image(str::to_owned, |_, text| text.trim_end().into());
}

#[test]
fn a_byte_order_mark_is_no_part_of_the_text() {
    all_find_the_image(str::to_owned, |_, text| format!("\u{feff}{text}").into());
}

#[test]
fn utf16_is_read_in_both_orders() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        all_find_the_image(str::to_owned, |_, text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(order)
                .collect()
        });
    }
}

#[test]
fn another_encoding_is_named_as_the_cause_and_makes_nothing_unused() {
    let latin1: fn(&str) -> Vec<u8> = |text| text.chars().map(|c| c as u8).collect();
    let unmarked: fn(&str) -> Vec<u8> =
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (save, cause) in [(latin1, "is not UTF-8"), (unmarked, "UTF-16 with no byte order mark")] {
        let folder = crate::project::Folder::of(&[], "é.png");
        folder.write("a.gltf", save(r#"{"images": [{"uri": "é.png"}]}"#));
        assert!(folder.problem().1.contains(cause));
        assert_eq!(folder.unused(), ["", "é.png"]);
    }
}

#[test]
fn backslashes_part_folders() {
    all_find_the_image(str::to_owned, |_, text| {
        let slash = if text.starts_with('{') { r"\\" } else { r"\" };
        text.replace(WRITTEN, &WRITTEN.replace('/', slash)).into()
    });
}

#[test]
fn extensions_may_be_in_upper_case() {
    all_find_the_image(str::to_uppercase, |_, text| text.into());
}

#[test]
fn accents_may_be_apart_from_their_letters_in_the_text() {
    all_find_the_image(str::to_owned, |_, text| text.nfd().collect::<String>().into());
}

#[test]
fn accents_may_be_apart_from_their_letters_on_disk() {
    let folder = folder();
    std::fs::remove_file(folder.0.path().join("art/é.png")).unwrap();
    folder.write("art/e\u{301}.png", "");
    SAMPLES.iter().for_each(|(extension, text)| folder.write(&format!("a/f.{extension}"), text));
    let found = folder.findings();
    assert_eq!(found.len(), SAMPLES.len());
    assert!(found.iter().all(|line| line.ends_with(" art/e\u{301}.png")), "{found:?}");
}

#[test]
fn engines_files_may_be_saved_in_any_of_these_ways() {
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.nfd().collect::<String>().into(),
        |text| text.replace("../", r"..\\").replace("Assets/é", r"Assets/.\é").into(),
    ];
    let of_godot = godot::FILES.map(|(path, text)| (path.to_owned(), text.to_owned()));
    for (folder, files) in [(godot::whole(), of_godot.into()), (unity::whole(), unity::texts())] {
        let clean = folder.findings();
        for save in ways {
            files.iter().for_each(|(path, text)| folder.write(path, save(text)));
            assert_eq!(folder.findings(), clean);
        }
    }
}
