//! The other commands, on baked content.

use super::{COPY, SPLIT, rule};
use crate::project::{Project, assert_has, rows};

fn preload(project: &Project, args: &str) -> Vec<String> {
    rows(&project.json(&format!("preload {args}"), 0)["load"], &["id", "file", "bytes"])
}

fn textures(head: &str, files: &[(&str, &str)]) -> Project {
    let rule =
        rule("t", "*.png", "baked/{stem}.tex", r#"cat "$1" "$1" >"$2""#, "inputs = ['p.json']");
    Project::new(
        &format!("roots = ['game.ref']\n{head}\n{rule}"),
        &[files, &[("p.json", "")]].concat(),
    )
}

#[test]
fn output_is_the_file_of_its_source_and_inherits_its_edges_through_a_chain() {
    let first = rule("r", "*.ref", "baked/{stem}.1", COPY, "");
    let second = rule("s", "baked/*.1", "baked/{stem}.2", COPY, "");
    let files = [("game.ref", "hard a.png"), ("a.png", "a"), ("dead.png", "123")];
    let project = textures(&(first + &second), &files);
    project.bake("");
    let load = ["a.png baked/a.tex 2", "game.ref baked/game.2 10"];
    assert_eq!([preload(&project, "game.ref"), preload(&project, "baked/game.2")], [load; 2]);
    assert_eq!(project.plan(""), ["game baked/a.tex baked/game.2"]);
    assert_eq!(rows(&project.json("unused", 0)["unused"], &["path", "bytes"]), ["dead.png 3"]);
    assert!(project.problems(0).is_empty());
    project.json("pack", 0);
    assert_eq!(project.read("packages/game/baked/a.tex"), "aa");
}

#[test]
fn output_that_a_scanner_reads_has_its_own_edges_and_not_its_sources() {
    let gltf = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "../new.png"}]}"#;
    let config = rule("t", "a.obj", "baked/a.gltf", "cat made >$2", "inputs = ['made']");
    let files = [("a.obj", "mtllib old.mtl"), ("made", gltf), ("old.mtl", ""), ("new.png", "")];
    let project = Project::new(&format!("roots = ['a.obj']\n{config}"), &files);
    project.bake("");
    assert_eq!(project.plan(""), ["game baked/a.gltf new.png"]);
}

#[test]
fn content_that_is_out_of_date_is_refused_and_other_content_is_not() {
    let project = textures("", &[("game.ref", "hard a.png"), ("a.png", "1"), ("dead.png", "1")]);
    let is_refused = |why| {
        for command in ["pack", "pack --plan", "preload game.ref", "scan -o ../a.db"] {
            assert_has(&project.refusal(command), &format!("`t a.png` is out of date: {why}; run"));
        }
        assert!(project.problems(0).is_empty() && project.unused()[0] == ["dead.png"]);
        project.bake("");
        assert_eq!(project.plan(""), ["game baked/a.tex game.ref"]);
    };
    is_refused("it has not been baked");
    project.remove(".depgraph");
    is_refused("it has not been baked");
    project.write("a.png", "2");
    is_refused("a.png changed");
    project.write("dead.png", "2");
    assert_eq!(preload(&project, "game.ref").len(), 2);
}

#[test]
fn each_variant_has_its_own_file_and_a_sources_variants_stay() {
    let rule = rule("t", "*.png", "baked/{os}/{stem}", COPY, "variants = ['os']");
    let config = format!("roots = ['game.ref']\n[variants]\nos = ['pc', 'ps']\nq = ['hd']\n{rule}");
    let project =
        Project::new(&config, &[("game.ref", "hard a.png"), ("a.png", ""), ("a.hd.png", "")]);
    project.bake("");
    assert_eq!(preload(&project, "a.png --variant os=ps"), ["a.png baked/ps/a 0"]);
    assert_eq!(preload(&project, "a.png --variant os=pc,q=hd"), ["a.png baked/pc/a.hd 0"]);
    assert_eq!(project.plan("--variant os=pc"), ["game baked/pc/a baked/pc/a.hd game.ref"]);
    assert_has(&project.refusal("preload a.png"), "choose");
    assert!(project.unused().concat().is_empty());
}

#[test]
fn report_gives_ids_and_edges() {
    let files =
        [("game.ref", "hard mesh:arm"), ("a.model", "arm leg"), ("skin.png", ""), ("hat.png", "")];
    let project = Project::new(&format!("roots = ['game.ref']{SPLIT}"), &files);
    assert_eq!(project.unused(), [vec![], vec!["a.model", "hat.png", "skin.png"]]);
    assert_has(&project.refusal("pack"), "`split a.model` is out of date");
    assert_eq!(project.problems(0).len(), 2);

    project.bake("");
    assert_eq!(
        preload(&project, "game.ref"),
        ["skin.png skin.png 0", "mesh:arm baked/a/arm.mesh 4", "game.ref game.ref 13"]
    );
    assert_eq!(project.plan(""), ["game baked/a/arm.mesh game.ref hat.png skin.png"]);
    assert!(project.unused().concat().is_empty());
    project.remove("hat.png");
    project.write("b.model", "arm");
    project.bake("");
    let mut problems = project.problems(1);
    problems.dedup();
    assert_eq!(
        problems,
        [
            "error missing-reference baked/a.json 0 hat.png",
            "error missing-reference baked/b.json 0 hat.png",
            "error duplicate-id baked/b.json 0 mesh:arm",
        ]
    );
}

#[test]
fn what_a_command_names_or_may_read_is_never_unused() {
    let config = "roots = ['a.raw']\n[[rule]]\nname = 't'\nsources = ['*.raw']\noutputs = ['baked/a']\n\
        depfile = 'baked/d'\ncommand = ['sh', 'tool.sh', '--preset=p.json']\n";
    let tool = "touch baked/a; echo 'a: read.txt' >baked/d";
    let files = [("a.raw", ""), ("tool.sh", tool), ("p.json", ""), ("read.txt", ""), ("dead", "")];
    let project = Project::new(config, &files);
    assert_eq!(project.unused(), [vec![], vec!["dead", "read.txt"]]);
    project.bake("");
    assert_eq!(project.unused(), [vec!["dead"], vec![]]);
}

#[test]
#[ignore = "needs glslangValidator"]
fn example_game_bakes_its_shaders_and_packs_them() {
    let game = Project::game();
    assert_eq!(game.bake("").len(), 2);
    game.write("shaders/light.glsl", game.read("shaders/light.glsl").replace("1.0", "0.9"));
    assert_eq!(game.bake(""), ["ran shader shaders/sprite.frag"]);
    game.json("pack", 0);
    let files = game.files();
    assert!(files["packages/base/baked/shaders/sprite.frag.spv"].starts_with(&[3, 2, 0x23, 7]));
    assert!(!game.has("packages/base/shaders"));
}

#[test]
fn output_that_goes_by_its_own_path_has_its_sources_edges_and_its_ban() {
    let config = format!(
        "roots = ['game.ref']\nforbid = ['cut']\n[variants]\nos = ['pc']\n{}{}",
        rule("t", "cut/*.ref", "baked/{os}/a", COPY, "variants = ['os']"),
        rule("u", "cut/*.ref", "baked/second", COPY, ""),
    );
    let project = Project::new(&config, &[("cut/a.ref", "hard ../t.png"), ("t.png", "")]);
    project.bake("");
    for output in ["baked/pc/a", "baked/second"] {
        project.write("game.ref", format!("hard {output}"));
        assert_eq!(preload(&project, "game.ref")[0], "t.png t.png 0");
        assert_eq!(project.problems(1), [format!("error forbidden game.ref 1 {output}")]);
    }
}

#[test]
fn step_that_may_come_to_need_any_file_leaves_none_unused_until_it_has_run() {
    let depfile = rule("t", "*.model", "baked/a", "echo a: >$2", "depfile = '{output}'");
    for rule in
        [SPLIT, &SPLIT.replace("report =", "#").replace("{report}", "{out_dir}/list"), &depfile]
    {
        let files = [("a.model", ""), ("dead", "")];
        let project = Project::new(&format!("roots = ['a.model']\n{rule}"), &files);
        project.bake("");
        assert_eq!(project.unused(), [vec!["dead"], vec![]]);
        project.write("a.model", " ");
        assert_eq!(project.unused(), [vec![], vec!["dead"]]);
    }
}
