//! The folders of the releases.

use std::fs;

/// One file of each release, with `\n` as its line ending.
pub fn read(name: &str) -> impl Iterator<Item = String> {
    let folders = fs::read_dir(env!("CARGO_MANIFEST_DIR")).unwrap().map(|item| item.unwrap());
    let releases = folders.filter(|item| item.file_name().as_encoded_bytes()[0].is_ascii_digit());
    let files: Vec<_> = releases.map(|release| release.path().join(name)).collect();
    assert!(!files.is_empty());
    files.into_iter().map(|file| fs::read_to_string(file).unwrap().replace("\r\n", "\n"))
}
