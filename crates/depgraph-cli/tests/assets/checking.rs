//! `check`, its baseline, and the config.

use crate::project::{Project, assert_has, rows};

const ROOT: &str = "roots = ['main.ref']";

#[test]
fn broken_and_wrong_case_references_have_their_lines() {
    let main = "hard gone.png\nhard Art/A.png\nhard gone.png\nhard art";
    let project = Project::new(ROOT, &[("main.ref", main), ("art/a.png", "")]);
    assert_eq!(
        project.problems(1),
        [
            "error missing-reference main.ref 1 gone.png",
            "error wrong-case main.ref 2 Art/A.png",
            "error missing-reference main.ref 4 art",
        ]
    );
    assert_has(project.json("check", 1)["problems"][1]["message"].as_str().unwrap(), "art/a.png");
    assert!(project.unused().concat().is_empty());
}

#[test]
fn hard_cycle_is_shown_and_one_soft_edge_mends_it() {
    let project = Project::new(ROOT, &[("main.ref", "hard b.ref"), ("b.ref", "\nhard main.ref")]);
    assert_eq!(project.problems(1), ["error hard-cycle b.ref 2 main.ref"]);
    assert_eq!(rows(&project.json("preload main.ref", 0)["load"], &["id"]), ["b.ref", "main.ref"]);
    project.write("b.ref", "soft main.ref");
    assert!(project.problems(0).is_empty());
}

#[test]
fn link_to_a_cut_level_is_an_error_with_its_chain() {
    let files = [
        ("main.ref", "hard map.ref"),
        ("map.ref", ""),
        ("cut/a.ref", "hard b.png"),
        ("cut/b.png", ""),
    ];
    let project = Project::new("roots = ['main.ref']\nforbid = ['cut']", &files);
    assert_eq!(project.plan(""), ["game main.ref map.ref"]);
    project.write("map.ref", "editor cut/a.ref");
    assert!(project.problems(0).is_empty());
    for kind in ["soft", "inline"] {
        project.write("map.ref", format!("{kind} cut/a.ref"));
        assert_eq!(project.problems(1), ["error forbidden map.ref 1 cut/a.ref"]);
        let packed = project.json("pack --allow-errors", 1);
        assert_has(
            packed["problems"][0]["message"].as_str().unwrap(),
            "main.ref -> map.ref -> cut/a.ref",
        );
        assert!(!project.path("packages").exists());
    }
}

#[test]
fn unreleased_package_is_used_but_must_not_be_reached() {
    let config = "[[package]]\nname = 'base'\nroots = ['main.ref']\n\
                  [[package]]\nname = 'next'\nroots = ['next.ref']\nreleased = false";
    let project = Project::new(config, &[("main.ref", ""), ("next.ref", "")]);
    assert!(project.unused().concat().is_empty());
    assert_eq!(project.json("pack", 0)["written"], serde_json::json!(["packages/base"]));
    project.write("main.ref", "soft next.ref");
    assert_eq!(project.problems(1), ["error forbidden main.ref 1 next.ref"]);
}

#[test]
fn baseline_fails_only_on_new_problems() {
    let project = Project::new(ROOT, &[("main.ref", "hard old.png")]);
    project.json("check --write-baseline ../known.json", 0);
    project.write("main.ref", "\n\nhard old.png");
    assert_eq!(project.json("check --baseline ../known.json", 0)["known"], 1);
    project.write("main.ref", "hard new.png\nhard old.png");
    assert_eq!(
        rows(&project.json("check --baseline ../known.json", 1)["problems"], &["target"]),
        ["new.png"]
    );
    assert_has(&project.refusal("check --baseline none.json"), "none.json");
    assert_has(&project.refusal("check --write-baseline main.ref"), "no baseline");
}

#[test]
fn baseline_of_version_1_opens_and_a_later_one_is_named() {
    let project = Project::new(ROOT, &[("main.ref", "hard old.png")]);
    let problem = r#"{"file": "main.ref", "code": "missing-reference", "target": "old.png"}"#;
    project.write(
        "../known.json",
        format!("\u{feff}{{\"version\": 1, \"problems\": [{problem}]}}\r\n"),
    );
    assert_eq!(project.json("check --baseline ../known.json", 0)["known"], 1);
    project.write("../known.json", r#"{"version": 9, "problems": {}}"#);
    assert_has(&project.refusal("check --baseline ../known.json"), "version 9");
}

#[test]
fn bad_config_names_its_line_and_cause() {
    let project = Project::bare(&[]);
    for (config, line, cause) in [
        ("\nrots = []", 2, "rots"),
        ("roots = ['a{']", 1, "a{"),
        ("ignore = ['']", 1, "empty"),
        ("\n\nroots = [", 3, "array"),
        ("[[reference]]\nfrom = 'a'\nto = 'b'\nkind = 'firm'", 4, "firm"),
    ] {
        project.write("depgraph.toml", config);
        let refusal = project.refusal("check");
        assert_has(&refusal, &format!("depgraph.toml:{line}:"));
        assert_has(&refusal, cause);
    }
    project.write("depgraph.toml", "version = 2\nnew = true");
    assert_has(&project.refusal("check"), "version 2");
}

#[test]
fn mistyped_root_never_makes_files_look_unused() {
    let project = Project::new("roots = ['Main.ref']", &[("main.ref", "")]);
    assert_eq!(project.problems(1), ["error missing-reference depgraph.toml 1 Main.ref"]);
    assert_has(&project.refusal("unused"), "Main.ref");
    project.configure("");
    assert_has(&project.refusal("unused"), "--root");
    // Elsewhere the file system finds it.
    #[cfg(target_os = "linux")]
    assert_has(&project.refusal("unused --root Main.ref"), "there is `main.ref`");
}

#[test]
fn init_changes_no_answer_and_replaces_no_config() {
    let project = Project::bare(&[("a [1].obj", "mtllib a.mtl"), ("a.mtl", ""), ("b.png", "")]);
    (0..30).for_each(|n| project.write(&format!("m/{n}.gltf"), r#"{"asset": {"version": "2.0"}}"#));
    let before = (project.unused(), project.plan(""));
    assert_eq!(project.json("init", 0)["roots"], serde_json::json!(["**/*.gltf", "a [1].obj"]));
    assert_eq!((project.unused(), project.plan("")), before);
    assert_eq!(before.0[0], ["b.png"]);
    assert_has(&project.refusal("init"), "already");
}
