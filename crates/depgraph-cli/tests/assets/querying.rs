//! `unused`, `preload`, `why` and `diff`.

use crate::project::{Project, assert_has, rows};

const ROOT: &str = "roots = ['main.ref']\n";

#[test]
fn unused_is_largest_first_and_spares_paperwork() {
    let project = Project::new(
        ROOT,
        &[("main.ref", "source a.psd\neditor i.png"), ("a.psd", ""), ("i.png", "")],
    );
    for name in
        ["LICENSE", "fonts/OFL.txt", "x.LICENSE.txt", "COPYING.LESSER", "ReadMe.md", ".git/x"]
    {
        project.write(name, "words");
    }
    project.write("license_plate.png", "1");
    project.write("z.png", "123");
    assert_eq!(
        rows(&project.json("unused", 0)["unused"], &["path", "bytes"]),
        ["z.png 3", "license_plate.png 1"]
    );
    assert_eq!(project.plan(""), ["game main.ref"]);
    assert_eq!(
        rows(&project.json("unused --root ./z.png", 0)["unused"], &["path"]),
        ["license_plate.png"]
    );
}

#[test]
fn unreadable_file_clouds_only_while_something_needs_it() {
    let project =
        Project::new(ROOT, &[("main.ref", ""), ("bad.gltf", "{\n\"asset\": {"), ("a.png", "")]);
    assert_eq!(project.unused(), [vec!["bad.gltf", "a.png"], vec![]]);
    project.write("main.ref", "hard bad.gltf");
    assert_eq!(project.unused(), [vec![], vec!["a.png"]]);
    assert_has(project.json("why a.png", 0)["reason"].as_str().unwrap(), "bad.gltf");
}

#[test]
fn built_path_is_unsure_until_declared_and_then_matched_afresh() {
    let files = [
        ("main.ref", "soft items"),
        ("items/a.ref", "hard ../a.png"),
        ("a.png", ""),
        ("b.png", ""),
    ];
    let project = Project::new(ROOT, &files);
    assert_eq!(project.problems(0), ["warning built-path main.ref 1 items/**"]);
    assert_eq!(project.unused(), [vec!["b.png"], vec!["items/a.ref", "a.png"]]);
    project.configure(&format!("{ROOT}[[reference]]\nfrom = 'main.ref'\nto = 'items/*.ref'"));
    assert!(project.problems(0).is_empty());
    project.write("items/new.REF", "");
    assert_eq!(project.plan(""), ["game a.png items/a.ref items/new.REF main.ref"]);
}

#[test]
fn chest_preloads_its_table_and_ships_its_items() {
    let project = Project::new(
        "roots = ['chest.ref']",
        &[("chest.ref", "hard table.ref\nhard mesh"), ("mesh", "")],
    );
    (0..1000).for_each(|n| project.write(&format!("items/{n}"), ""));
    project.write("table.ref", (0..1000).map(|n| format!("soft items/{n}\n")).collect::<String>());
    assert_eq!(
        rows(&project.json("preload chest.ref", 0)["load"], &["id"]),
        ["mesh", "table.ref", "chest.ref"]
    );
    assert_eq!(
        project.json("pack --plan", 0)["packages"][0]["files"].as_array().unwrap().len(),
        1003
    );
}

#[test]
fn german_manifest_and_package_hold_only_german() {
    let files = [
        ("main.ref", "hard menu.ref"),
        ("menu.en_US.ref", ""),
        ("menu.de_DE.ref", "hard umlauts"),
        ("umlauts", ""),
    ];
    let project = Project::new(&format!("{ROOT}[variants]\nlocale = ['en_US', 'de_DE']"), &files);
    let load = &project.json("preload main.ref --variant locale=de_DE", 0)["load"];
    assert_eq!(
        rows(load, &["id", "file"]),
        ["umlauts umlauts", "menu.ref menu.de_DE.ref", "main.ref main.ref"]
    );
    assert_eq!(project.plan("--variant locale=de_DE"), ["game main.ref menu.de_DE.ref umlauts"]);
    assert_eq!(
        project.plan("--variant locale=en_US --root menu*"),
        ["game main.ref menu.en_US.ref"]
    );
    assert_eq!(project.plan(""), ["game main.ref menu.de_DE.ref menu.en_US.ref umlauts"]);
    assert_has(&project.refusal("preload main.ref"), "locale=de_DE or locale=en_US");
    assert_has(&project.refusal("preload main.ref --variant lokale=de"), "there is locale");
    assert_has(&project.refusal("preload main.ref --variant de"), "KEY=VALUE");
}

#[test]
fn why_tells_shipped_from_only_used_and_unused() {
    let project = Project::game_of_sources();
    let why = |path| {
        let json = project.json(&format!("why {path}"), 0);
        (
            rows(&serde_json::json!([json]), &["status", "packages"]).concat(),
            rows(&json["chain"], &["kind"]).join(" "),
        )
    };
    assert_eq!(why("art/lamp.png"), ("used base".into(), "hard inline hard".into()));
    assert_eq!(why("prefabs/lamp.json"), ("used".into(), "hard inline".into()));
    assert_eq!(why("art/hero.hd.png"), ("used hd".into(), "hard hard variant".into()));
    assert_eq!(why("art\\old_logo.png"), ("unused".into(), String::new()));
}

#[test]
fn diff_sees_a_change_of_the_same_size_and_blames_the_new_reference() {
    let files = [
        ("main.ref", "hard a\nhard b"),
        ("a", "1"),
        ("b", "22"),
        ("c.ref", "hard d"),
        ("d", "4444"),
    ];
    let project = Project::new(ROOT, &files);
    project.json("scan -o ../old.db", 0);
    project.write("a", "2");
    project.write("main.ref", "hard a\nsoft c.ref");
    project.json("scan -o ../new.db", 0);
    let diff = project.json("diff ../old.db ../new.db", 0);
    assert_eq!(
        ["added", "changed", "removed"].map(|list| rows(&diff[list], &["path"]).join(" ")),
        ["c.ref d", "a main.ref", "b"]
    );
    assert_eq!(
        (&diff["added"][1]["cause"]["to"], &diff["added"][1]["cause"]["line"]),
        (&"c.ref".into(), &2.into())
    );
    assert_eq!((&diff["patch_bytes"], &diff["growth_bytes"]), (&28.into(), &12.into()));
    assert_has(&project.refusal("diff ../old.db main.ref"), "main.ref: not a depgraph");
    assert_has(&project.refusal("scan -o main.ref"), "not replaced");
}

#[test]
fn unused_gates_on_files_that_its_baseline_does_not_know() {
    let project = Project::new("roots = ['main.ref']", &[("main.ref", ""), ("old.png", "")]);
    project.json("unused --check", 1);
    project.json("unused --write-baseline known.json", 0);
    assert_eq!(project.json("unused --baseline known.json", 0)["known"], 1);
    project.write("new.png", "");
    assert_eq!(
        rows(&project.json("unused --baseline known.json", 1)["unused"], &["path"]),
        ["new.png"]
    );
}
