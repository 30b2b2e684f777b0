//! The committed header is what cbindgen makes of this crate, in chapters.

mod chapters;

use std::{env, fs, path::Path};

fn generate(folder: &Path) -> String {
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut bytes = Vec::new();
    builder.generate().unwrap().write(&mut bytes);
    let mut header =
        String::from_utf8(bytes).unwrap().replace("ContextPointer ", "struct dg_context *");
    // Rust takes objects by shared reference, but to C a call may well change them.
    let objects = "graph scene model pool tracker viewer database database_builder reach plan";
    for object in objects.split(' ') {
        header = header
            .replace(&format!("const struct dg_{object} *"), &format!("struct dg_{object} *"));
    }
    let line = |line: &str| match line.trim_start().starts_with("typedef struct") {
        true => format!("{line}\n"),
        false => format!("{}\n", line.replace("struct dg_", "dg_")),
    };
    chapters::arrange(&header.lines().map(line).collect::<String>().replace('`', ""), folder)
}

#[test]
fn the_committed_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (folder.join("../../include/depgraph.h"), generate(folder));
    if env::var_os("DEPGRAPH_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let first_difference = committed.lines().zip(generated.lines()).find(|(old, new)| old != new);
    assert!(
        committed == generated,
        "include/depgraph.h is out of date, first at {first_difference:?}; run \
         `DEPGRAPH_WRITE_HEADER=1 cargo test -p depgraph-ffi --test header`"
    );
}
