//! Folders and files as they occur, and the cache.

use std::time::Duration;
use std::{fs, thread};

use crate::project::{Project, rows};

const ROOT: &str = "roots = ['main.ref']\n";

#[test]
fn accents_match_in_either_form() {
    for (written, on_disk) in [("caf\u{e9}", "cafe\u{301}"), ("cafe\u{301}", "caf\u{e9}")] {
        let config = format!("roots = ['{written}/*.ref']");
        let (root, image) = (format!("{on_disk}/a.ref"), format!("{on_disk}.png"));
        let project =
            Project::new(&config, &[(&root, &format!("hard ..\\{written}.png")), (&image, "")]);
        assert!(project.problems(0).is_empty() && project.unused().concat().is_empty());
        assert_eq!(
            rows(&project.json(&format!("users {written}.png"), 0)["edges"], &["from"]),
            [root]
        );
    }
}

#[test]
fn config_in_utf_16_with_backslashes_reads_as_a_clean_one() {
    let project = Project::bare(&[("maps/a.obj", ""), ("b.obj", "")]);
    let text = "\u{feff}roots = ['maps\\*.obj']\r\n".encode_utf16();
    project.write("depgraph.toml", text.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.unused()[0], ["b.obj"]);
}

#[test]
fn hidden_file_that_is_named_is_followed() {
    let files = [
        ("main.ref", "hard raw/a.ref"),
        ("raw/a.ref", "hard ../.b/b.ref"),
        (".b/b.ref", "hard ../c"),
        ("c", ""),
        ("raw/d", ""),
    ];
    let project = Project::new(&format!("{ROOT}ignore = ['raw']"), &files);
    assert!(project.unused().concat().is_empty());
    assert_eq!(project.plan(""), ["game .b/b.ref c main.ref raw/a.ref"]);
}

#[cfg(unix)]
#[test]
fn links_end_and_never_lead_a_package_out_of_the_project() {
    let main = "hard loop/loop/alias/a\nhard out/secret\nhard self";
    let project =
        Project::new(ROOT, &[("main.ref", main), ("art/a", "1"), ("../private/secret", "")]);
    for (link, target) in [("loop", "."), ("alias", "art"), ("out", "../private"), ("self", "self")]
    {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(
        project.problems(1),
        [
            "error outside-project main.ref 2 out/secret",
            "error missing-reference main.ref 3 self",
            "warning outside-project out 0 out",
        ]
    );
    assert_eq!(
        rows(&project.json("pack --allow-errors", 0)["packages"], &["files"]),
        ["art/a main.ref"]
    );
    assert_eq!(fs::read(project.path("packages/game/loop/loop/alias/a")).unwrap(), b"1");
}

#[cfg(unix)]
#[test]
fn name_cannot_command_the_terminal() {
    let project = Project::new(ROOT, &[("main.ref", ""), ("a\u{1b}[2J\nb", "")]);
    let text = String::from_utf8(project.run("unused").stdout).unwrap();
    assert_eq!(text.lines().last().unwrap().trim(), "0 B  a\\u{1b}[2J\\nb");
}

#[test]
fn cache_never_gives_a_stale_answer() {
    let project = Project::new(ROOT, &[("main.ref", "hard a"), ("a", ""), ("b", "")]);
    let edges = || rows(&project.json("scan", 0)["edges"], &["to"]);
    // Only files older than the coarsest clock's tick are cached.
    thread::sleep(Duration::from_millis(2100));
    assert_eq!((edges(), edges()), (vec!["a".to_owned()], vec!["a".to_owned()]));
    let cache = fs::read(project.path(".depgraph/scan")).unwrap();
    assert!(cache.windows(8).any(|bytes| bytes == b"main.ref"));

    let damaged: Vec<_> =
        cache.iter().map(|&byte| if byte == b'a' { b'b' } else { byte }).collect();
    project.write(".depgraph/scan", damaged);
    assert_eq!(edges(), ["a"]);

    let modified = fs::metadata(project.path("main.ref")).unwrap().modified().unwrap();
    project.write("main.ref", "hard b");
    fs::File::options()
        .write(true)
        .open(project.path("main.ref"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_eq!(edges(), ["b"]);
}

#[test]
fn project_that_cannot_hold_a_cache_is_scanned_all_the_same() {
    let project = Project::new(ROOT, &[("main.ref", ""), ("a", "")]);
    project.json("scan --no-cache", 0);
    assert!(!project.path(".depgraph").exists());
    project.write(".depgraph", "a file in the folder's way");
    assert_eq!(project.unused()[0], ["a"]);
}
