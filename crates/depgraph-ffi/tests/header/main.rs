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
    let objects = "graph scene model pool tracker viewer database database_builder reach plan \
        wake_handle saved_state loader";
    for object in objects.split(' ') {
        header = header
            .replace(&format!("const struct dg_{object} *"), &format!("struct dg_{object} *"));
    }
    let line = |line: &str| match line.trim_start().starts_with("typedef struct") {
        true => format!("{line}\n"),
        false => format!("{}\n", line.replace("struct dg_", "dg_")),
    };
    let header = header.lines().map(line).collect::<String>().replace('`', "");
    name_convention(&chapters::arrange(&header, folder))
}

const CONVENTION: &str = "
// The calling convention of every function and callback. A callback must name it too if the
// compiler has another default, as with MSVC's /Gz, /Gr or /Gv.
#if defined(_WIN32)
#define DG_CALL __cdecl
#elif defined(__i386__)
#define DG_CALL __attribute__((__cdecl__))
#else
#define DG_CALL
#endif
";

/// Puts `DG_CALL` in each function and function pointer, and keeps their parameters aligned.
fn name_convention(header: &str) -> String {
    let (mut named, mut is_continued) = (String::new(), false);
    for line in header.lines() {
        let is_code = !line.trim_start().starts_with(['/', '#']);
        let function = line.find('(').filter(|_| is_code && !is_continued).map(|open| {
            match line[open..].starts_with("(*") {
                true => open + 1,
                false => line[..open].rfind([' ', '*']).unwrap() + 1,
            }
        });
        match function {
            Some(at) => named.extend([&line[..at], "DG_CALL ", &line[at..]]),
            None if is_continued => named.extend([&" ".repeat("DG_CALL ".len()), line]),
            None => named += line,
        }
        named.extend(["\n", if line == "#include <stdint.h>" { CONVENTION } else { "" }]);
        is_continued = (is_continued || function.is_some()) && !line.ends_with(';');
    }
    named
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
