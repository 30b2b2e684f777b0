//! Each program prints what its own first comment says.

use std::{env::consts::EXE_EXTENSION, fs, path::Path, process::Command};

#[test]
fn each_example_prints_what_it_shows() {
    let mut count = 0;
    for source in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin")).unwrap() {
        let source = source.unwrap().path();
        let text = fs::read_to_string(&source).unwrap();
        let lines = text.lines().skip_while(|&line| line != "//! ```text").skip(1);
        let shown: Vec<_> =
            lines.take_while(|&line| line != "//! ```").map(|line| &line[4..]).collect();

        let program =
            Path::new(env!("CARGO_BIN_EXE_pull")).with_file_name(source.file_name().unwrap());
        let output = Command::new(program.with_extension(EXE_EXTENSION)).output().unwrap();
        assert!(output.status.success() && !shown.is_empty(), "{source:?}: {output:?}");
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).lines().collect::<Vec<_>>(),
            shown,
            "{source:?}"
        );
        count += 1;
    }
    assert!(count >= 10);
}
