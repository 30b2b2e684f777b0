//! The page. What it does in a browser is checked by `web/tests`.

use std::{fs, path::Path, process::Command};

use depgraph_capture::{Capture, from_bytes, to_page};
use serde_json::json;

use crate::fixture::{HOSTILE_NAMES, game, hostile, interleaved, shown};
use crate::generated::{dense, large, nested, phases, random};

#[test]
fn the_page_holds_the_whole_capture_and_no_name_becomes_markup() {
    let page = to_page(&hostile());
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    let (data, _) = data.split_once('<').unwrap();
    assert_eq!(from_bytes(data.as_bytes()), Ok(hostile()));
    assert_eq!(page.matches("</script").count(), 3);
    assert!(!page.contains("<!--"));
}

#[test]
fn the_page_forbids_the_network_and_carries_its_library_and_licence() {
    let page = to_page(&game());
    assert!(page.contains(r#""Content-Security-Policy" content="default-src 'none';"#));
    assert!(page.contains("Copyright (c) 2012-2014 Chris Pettitt") && page.contains("var dagre="));
    assert!(!page.contains("sourceMappingURL") && !page.contains("\nimport "));
}

#[test]
#[ignore = "needs Chromium, Node.js and the packages that .ci/web installs"]
fn the_page_works_in_chromium() {
    // They stay there afterwards, to be looked at.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages");
    fs::create_dir_all(&folder).unwrap();
    let write = |name: &str, capture: Capture| {
        fs::write(folder.join(format!("{name}.html")), to_page(&capture)).unwrap();
    };
    write("game", game());
    write("hostile", hostile());
    write("interleaved", interleaved());
    write("empty", Capture::default());
    write("large", large(20));
    write("phases", phases());
    write("dense", dense());
    write("nested", nested());
    let mut damaged = game();
    damaged.workers = 1;
    write("damaged", damaged);
    (0..4).for_each(|seed| write(&format!("random-{seed}"), random(seed)));

    let status = Command::new("node")
        .args(["--test-reporter=spec", "tests/page.js"])
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("web"))
        .env("PAGES", &folder)
        .env("HOSTILE_NAMES", json!(HOSTILE_NAMES.map(shown)).to_string())
        .status()
        .expect("node runs");
    assert!(status.success());
}
