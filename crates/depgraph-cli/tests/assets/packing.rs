//! `pack` and `verify`.

use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::json;

use crate::project::{Project, assert_has, rows};

const ROOT: &str = "roots = ['main.ref']\n";

#[test]
fn texture_of_two_dlcs_is_reported_or_stored_once() {
    let files = [
        ("main.ref", "hard t"),
        ("a.ref", "hard t\nhard u"),
        ("b.ref", "hard u"),
        ("t", ""),
        ("u", "12345"),
    ];
    let project = Project::new("", &files);
    let dlc =
        |name: &str| json!({"name": name, "roots": [format!("{name}.ref")], "requires": ["base"]});
    project.write(
        "../p.json",
        json!([dlc("a"), dlc("b"), {"name": "base", "roots": ["main.ref"]}]).to_string(),
    );
    let duplicates = &project.json("pack --plan --packages ../p.json", 0)["duplicates"];
    assert_eq!(rows(duplicates, &["packages", "files", "bytes"]), ["a b u 5"]);
    assert_eq!(
        project.plan("--packages ../p.json --share"),
        ["a a.ref", "b b.ref", "base main.ref t", "shared-a-b u"]
    );
    project.write("../p.json", json!([dlc("a")]).to_string());
    assert_has(&project.refusal("pack --plan --packages ../p.json"), "requires `base`");
    project.write("../p.json", "[\n{\"name\": \"a\", \"root\": []}]");
    assert_has(&project.refusal("pack --plan --packages ../p.json"), "line 2");
}

#[test]
fn zip_bytes_depend_only_on_paths_and_content() {
    let (first, second) = (Project::game_of_sources(), Project::game_of_sources());
    let file = File::options().write(true).open(second.path("game.json")).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let bytes = [first, second].map(|project| {
        project.json("pack --zip", 0);
        assert_eq!(project.json("verify packages/base.zip", 0)["packages"], json!(["base"]));
        fs::read(project.path("packages/base.zip")).unwrap()
    });
    assert!(bytes[0] == bytes[1]);
}

#[test]
fn packing_again_replaces_only_its_own_and_is_not_scanned() {
    let project = Project::new(ROOT, &[("main.ref", "hard a"), ("a", ""), ("art/keep.png", "")]);
    assert_has(&project.refusal("pack -o art"), "other files");
    project.json("pack", 0);
    project.write("packages/notes.txt", "mine");
    project.write("main.ref", "");
    assert_eq!(project.unused()[0], ["a", "art/keep.png"]);
    project.json("pack", 0);
    assert!(
        project.path("packages/game/main.ref").exists()
            && !project.path("packages/game/a").exists()
    );
    project.write("packages/game.zip", "mine");
    assert_has(&project.refusal("pack --zip"), "in the way");
    assert!(project.path("packages/notes.txt").exists());
    project.configure("[[package]]\nname = '../up'\nroots = ['main.ref']");
    assert_has(&project.refusal("pack"), "../up");
}

#[test]
fn file_that_was_added_to_a_package_or_edited_there_is_set_aside() {
    let project = Project::new(ROOT, &[("main.ref", "hard a"), ("a", "")]);
    project.json("pack", 0);
    project.write("packages/game/saves/1", "a saved game");
    project.write("packages/game/a", "an edit");
    project.json("pack", 0);
    let files = project.files();
    let aside = files.iter().filter(|it| it.0.contains("depgraph-set-aside/") && !it.1.is_empty());
    assert_eq!(
        Vec::from_iter(aside.map(|it| str::from_utf8(it.1).unwrap())),
        ["an edit", "a saved game"]
    );
    project.json("verify packages/game", 0);
}

#[test]
fn broken_reference_in_what_ships_stops_the_writing() {
    let project = Project::new(
        ROOT,
        &[("main.ref", "hard ../secret"), ("../secret", ""), ("dead.ref", "hard x")],
    );
    assert_eq!(rows(&project.json("pack", 1)["problems"], &["code"]), ["outside-project"]);
    assert!(!project.path("packages").exists());
    assert_eq!(rows(&project.json("pack --allow-errors", 0)["packages"], &["files"]), ["main.ref"]);
}

#[test]
fn verify_lists_what_a_build_lacks_and_should_not_hold() {
    let project =
        Project::new(ROOT, &[("main.ref", "hard a\nhard b"), ("a", "1"), ("b", "2"), ("c", "")]);
    project.json("pack --zip -o ../zips", 0);
    project.json("pack -o ../out", 0);
    project.write("../out/game/LICENSE.txt", "");
    project.json("verify ../out/game", 0);
    project.write("main.ref", "hard a\nhard c");
    project.write("a", "3");
    for build in ["../zips/game.zip", "../out/game"] {
        let verdict = json!([project.json(&format!("verify {build}"), 1)]);
        assert_eq!(
            ["missing", "extra", "changed"].map(|list| rows(&verdict, &[list]).concat()),
            ["c", "b", "a main.ref"]
        );
    }
    let whole = fs::read(project.path("../zips/game.zip")).unwrap();
    project.write("../cut.zip", &whole[..whole.len() / 2]);
    assert_has(&project.refusal("verify ../cut.zip"), "no whole zip");
    assert_has(&project.refusal("verify ../out/game --package dlc"), "no package `dlc`");
}

#[test]
fn build_may_keep_all_in_one_top_folder() {
    let project = Project::new(ROOT, &[("main.ref", "hard a/b"), ("a/b", "")]);
    project.write("../build/Game-1.0/main.ref", "hard a/b");
    project.write("../build/Game-1.0/a/b", "");
    assert_eq!(project.json("verify ../build", 0)["packages"], json!(["game"]));
}

#[test]
fn report_writes_the_packages_that_pack_would() {
    let project = Project::game_of_sources();
    let written = project.json("report --share -o ../page.html", 0);
    let page = std::fs::read_to_string(project.path("../page.html")).unwrap();
    assert_eq!(written["bytes"], page.len());
    assert_has(&page, r#""name":"shared-winter-desert""#);
    assert_eq!(project.run("report --share -o -").stdout, page.as_bytes());
    assert_has(&project.refusal("report -o game.json"), "game.json is no report");
}

#[test]
fn pack_lists_what_ships_through_doubt_and_what_an_export_never_uses() {
    let files = [
        ("project.godot", "[application]\nrun/main_scene=\"res://main.gd\""),
        ("main.gd", "swap(\"lit.png\")"),
        ("export_presets.cfg", "[preset.0]\nname=\"Web\""),
        ("art/lit.png", ""),
        ("art/dead.png", ""),
    ];
    let project = Project::bare(&files);
    let plan = project.json("pack --plan", 0);
    assert_eq!(rows(&plan["unsure"], &["path", "reason"]), ["art/lit.png main.gd:1 names it"]);
    assert_eq!(rows(&plan["exports"], &["name", "unused"]), ["Web art/dead.png"]);
    assert_eq!(project.plan("--exports"), ["Web art/dead.png art/lit.png main.gd project.godot"]);
    assert_eq!(project.json("why art/lit.png", 0)["status"], "unsure");
}

#[test]
fn verify_refuses_a_zip_with_one_name_twice() {
    let project =
        Project::new("roots = ['one.txt', 'two.txt']", &[("one.txt", ""), ("two.txt", "")]);
    project.json("pack --zip", 0);
    let mut bytes = fs::read(project.path("packages/game.zip")).unwrap();
    while let Some(at) = bytes.windows(3).position(|it| it == b"two") {
        bytes[at..at + 3].copy_from_slice(b"one");
    }
    project.write("../game.zip", bytes);
    assert_has(&project.refusal("verify ../game.zip"), "two entries of one name");
}

#[test]
fn each_package_describes_itself_and_names_nothing_else() {
    use depgraph_assets::{Database, Loader};

    let project = Project::game_of_sources();
    project.json("pack --databases --share", 0);
    let open = |name: &str| {
        Database::open(project.path(&format!("packages/{name}/depgraph.assets"))).unwrap()
    };
    for name in ["base", "hd", "winter", "desert", "shared-winter-desert"] {
        let text = String::from_utf8_lossy(open(name).as_bytes()).into_owned();
        assert!(
            ["race", "old_logo", "depgraph.toml"].iter().all(|cut| !text.contains(cut)),
            "{name}"
        );
        assert_eq!(text.contains("peak.tmx"), name == "winter");
        project.json(&format!("verify packages/{name} --share"), 0);
    }
    let load = |loader: &mut Loader| {
        let mut read = Vec::new();
        while let Some(task) = loader.poll() {
            let (ticket, path) =
                (task.ticket, format!("packages/{}/{}", task.package(), task.file()));
            assert!(project.path(&path).is_file(), "{path}");
            read.push(format!("{:?} {path}", task.kind));
            loader.finish(ticket, Ok(())).unwrap();
        }
        read
    };
    let mut loader = Loader::new();
    loader.set_variant("locale=de_AT,quality=hd".parse().unwrap());
    loader.mount("winter", open("winter"));
    let giant = loader.acquire("actors/giant.json");
    assert_has(
        &loader.error(&giant).unwrap().to_string(),
        "is in the package `shared-winter-desert`, which is not mounted",
    );
    loader.mount("base", open("base"));
    let _game = loader.acquire("game.json");
    let read = load(&mut loader);
    assert!(
        ["art/hero.png", "art/lamp.png", "ui/menu.de.ui"]
            .iter()
            .all(|it| read.contains(&format!("Load packages/base/{it}"))),
        "{read:?}"
    );
    loader.mount("hd", open("hd"));
    assert_eq!(
        load(&mut loader),
        [
            "Reload packages/hd/art/hero.hd.png",
            "Relink packages/base/actors/hero.json",
            "Relink packages/base/game.json"
        ]
    );

    project.write("packages/hd/depgraph.assets", open("base").as_bytes());
    assert_eq!(project.json("verify packages/hd --share", 1)["changed"][0], "depgraph.assets");
    project.json("pack --databases --zip", 0);
    project.json("verify packages/winter.zip", 0);
}
