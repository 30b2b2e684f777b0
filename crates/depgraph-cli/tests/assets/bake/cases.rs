//! What runs after each kind of change.

use std::fs::File;
use std::time::{Duration, SystemTime};

use super::{COPY, SPLIT, rule, text_rule};
use crate::project::{Project, assert_has};

const NOTHING: [&str; 0] = [];

fn baked(config: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(config, files);
    project.bake("");
    project
}

#[test]
fn touched_source_runs_nothing() {
    let project = baked(&text_rule(COPY, ""), &[("src/a.txt", "a")]);
    let later = SystemTime::now() + Duration::from_secs(100);
    File::options()
        .write(true)
        .open(project.path("src/a.txt"))
        .unwrap()
        .set_modified(later)
        .unwrap();
    let json = project.json("bake", 0);
    assert_eq!(["ran", "cached", "fresh", "failed"].map(|key| &json[key]), [0, 0, 1, 0]);
}

#[test]
fn edited_preset_runs_exactly_its_users() {
    let config = text_rule(COPY, "inputs = ['preset.json']")
        + &rule("sound", "*.wav", "baked/{stem}.ogg", COPY, "");
    let files = [("src/a.txt", ""), ("src/b.txt", ""), ("c.wav", ""), ("preset.json", "1")];
    let project = baked(&config, &files);
    project.write("preset.json", "2");
    assert_eq!(
        project.steps("", 0, &["step", "reason"]),
        ["text src/a.txt preset.json changed", "text src/b.txt preset.json changed"]
    );
}

#[test]
fn shader_material_and_model_run_in_one_bake_by_their_scanned_references() {
    let link = r#"for path in $(sed -n 's/^hard //p' "$1"); do cat models/$path >>"$2"; done"#;
    let config = [
        rule("model", "models/*.ref", "baked/{stem}.mesh", link, ""),
        rule("material", "materials/*.ref", "baked/{stem}.mat", link, ""),
        rule("shader", "*.frag", "baked/{stem}.spv", r#"cat "$1" lib.glsl >"$2""#, ""),
    ];
    let files = [
        ("models/chest.ref", "hard ../baked/wood.mat\nsoft ../loot.txt"),
        ("materials/wood.ref", "hard ../baked/lit.spv"),
        ("lit.frag", "#include \"lib.glsl\"\n"),
        ("lib.glsl", "1"),
        ("loot.txt", ""),
    ];
    let project = baked(&config.concat(), &files);
    project.write("lib.glsl", "2");
    assert_eq!(
        project.bake(""),
        ["ran material materials/wood.ref", "ran model models/chest.ref", "ran shader lit.frag"]
    );
    assert_eq!(project.read("baked/chest.mesh"), "#include \"lib.glsl\"\n2");
    project.write("loot.txt", "soft references are no inputs");
    assert_eq!(project.bake(""), NOTHING);
}

#[test]
fn reference_in_a_generated_file_is_an_input_from_the_first_bake() {
    let config = rule("header", "*.in", "baked/{stem}.glsl", COPY, "")
        + &rule("shader", "*.frag", "baked/{stem}.spv", r#"cat "$1" deep.glsl >"$2""#, "");
    let files = [
        ("a.frag", "#include \"baked/made.glsl\"\n"),
        ("made.in", "#include \"../deep.glsl\"\n"),
        ("deep.glsl", "1"),
    ];
    let project = baked(&config, &files);
    assert_eq!(project.bake(""), NOTHING);
    project.write("deep.glsl", "2");
    assert_eq!(project.bake(""), ["ran shader a.frag"]);
}

#[test]
fn engines_sidecar_is_an_input() {
    let files = [("project.godot", ""), ("src/a.txt", ""), ("src/a.txt.import", "[params]\na=1")];
    let project = baked(&text_rule(COPY, ""), &files);
    project.write("src/a.txt.import", "[params]\na=2");
    assert_eq!(project.bake(""), ["ran text src/a.txt"]);
}

#[test]
fn edited_tile_rebakes_the_sheet_and_is_in_no_package() {
    let config = "roots = ['map.ref']\n[[rule]]\nname = 'sheet'\nsources = ['tiles/*.png']\n\
        gather = true\noutputs = ['baked/sheet']\n\
        command = ['sh', '-c', 'cat \"$@\" >{output}', 'sh', '{sources}']\n";
    let files = [("map.ref", "hard baked/sheet"), ("tiles/a.png", "a"), ("tiles/b.png", "b")];
    let project = baked(config, &files);
    project.write("tiles/b.png", "B");
    assert_eq!(
        (project.bake(""), project.read("baked/sheet")),
        (vec!["ran sheet".into()], "aB".into())
    );
    assert_eq!(project.plan(""), ["game baked/sheet map.ref"]);
    assert!(project.unused().concat().is_empty());
}

#[test]
fn deleted_or_edited_output_is_restored_and_the_edit_is_kept() {
    let project = baked(&text_rule(COPY, ""), &[("src/a.txt", "a"), ("src/b.txt", "b")]);
    let clean = project.files();
    for (flags, status) in [("", "cached"), ("--no-cache", "ran")] {
        project.remove("baked/a.out");
        project.write("baked/b.out", "x");
        assert_eq!(project.bake(flags), ["a", "b"].map(|it| format!("{status} text src/{it}.txt")));
        assert_eq!(project.read("depgraph-set-aside/baked/b.out"), "x");
        project.remove("depgraph-set-aside");
        assert_eq!(project.files(), clean);
    }
}

#[test]
fn output_that_a_model_no_longer_gives_leaves_the_disk_and_the_database() {
    let files = [("a.model", "head arm leg"), ("skin.png", ""), ("hat.png", "")];
    let project = baked(&format!("roots = ['a.model']{SPLIT}"), &files);
    assert_has(&project.plan("")[0], "baked/a/leg.mesh");
    project.write("baked/a/notes.txt", "no step made this");
    project.write("a.model", "head arm");
    project.bake("");
    assert!(!project.has("baked/a/leg.mesh") && project.has("baked/a/notes.txt"));
    assert_eq!(project.plan(""), ["game baked/a/arm.mesh baked/a/head.mesh hat.png skin.png"]);
    assert_has(&project.refusal("deps mesh:leg"), "mesh:leg");
}

#[test]
fn source_saved_while_its_step_runs_is_baked_again() {
    let script = format!("{COPY}; [ -e saved ] || {{ touch saved; printf 2 >\"$1\"; }}");
    let project = baked(&text_rule(&script, "scratch = ['saved']"), &[("src/a.txt", "1")]);
    assert_eq!((project.bake("").len(), project.read("baked/a.out")), (1, "2".into()));
    project.write("src/a.txt", "1");
    assert_eq!((project.bake("").len(), project.read("baked/a.out")), (1, "1".into()));
}

#[test]
#[cfg(unix)]
fn name_is_never_run_or_taken_for_a_flag() {
    let config = "[[rule]]\nname = 'c'\nsources = ['*.png']\noutputs = ['baked/{stem}']\n\
        command = ['cp', '{source}', '{output}']\n";
    let names = ["a b;$(touch x)", "--help", "{stem}", "é'\"\n*"];
    let project = Project::new(config, &[]);
    names.iter().for_each(|name| project.write(&format!("{name}.png"), name));
    project.bake("");
    assert_eq!(names.map(|name| project.read(&format!("baked/{name}"))), names);
    assert!(!project.has("x"));
}

#[test]
fn output_that_comes_out_the_same_stops_the_wave() {
    let config = text_rule(r#"head -c 1 "$1" >"$2""#, "")
        + &rule("zip", "baked/*.out", "baked/{stem}.z", COPY, "");
    let project = baked(&config, &[("src/a.txt", "a1")]);
    project.write("src/a.txt", "a2");
    assert_eq!(project.bake(""), ["ran text src/a.txt"]);
}

#[test]
#[cfg(unix)]
fn changed_tool_or_command_runs_again_and_going_back_is_cached() {
    let config = |flag| {
        format!(
            "[[rule]]\nname = 't'\nsources = ['a.txt']\noutputs = ['baked/a']\n\
             command = ['tools/t', '{{output}}', '{flag}']\n"
        )
    };
    let project = Project::new(&config(1), &[("a.txt", "")]);
    let tool = |word| {
        project.write("tools/t", format!("#!/bin/sh\necho {word} $2 >$1\n"));
        std::fs::set_permissions(
            project.path("tools/t"),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    };
    let why = || project.steps("", 0, &["status", "reason"]).concat();
    tool("old");
    assert_eq!(why(), "ran it has not been baked");
    tool("new");
    assert_eq!(why(), "ran its tool tools/t changed");
    project.configure(&config(2));
    assert_eq!(why(), "ran its command, its settings or its environment changed");
    tool("old");
    project.configure(&config(1));
    assert!(why().starts_with("cached") && project.read("baked/a") == "old 1\n");
}

#[test]
#[cfg(unix)]
fn compilers_depfile_names_the_inputs() {
    let config = "[[rule]]\nname = 'c'\nsources = ['*.c']\noutputs = ['baked/{stem}.i']\n\
        depfile = '{output}.d'\ncommand = ['c++', '-E', '-MMD', '-MF', '{depfile}', '{source}', '-o', '{output}']\n";
    let files = [("a.c", "#include \"a $b.inl\"\n"), ("b.c", ""), ("a $b.inl", "1")];
    let project = baked(config, &files);
    project.write("a $b.inl", "2");
    assert_eq!(project.bake(""), ["ran c a.c"]);
    project.write("a $b.inl", "1");
    assert_eq!(project.bake(""), ["cached c a.c"]);
}

#[test]
fn variants_that_come_back_are_cached() {
    let config = |values| {
        let rule = rule("t", "*.png", "baked/{q}/{stem}", "echo {q} >$2", "variants = ['q']");
        format!("[variants]\nq = [{values}]\n{rule}")
    };
    let project = baked(&config("'hd', 'sd'"), &[("a.png", "")]);
    project.configure(&config("'sd'"));
    assert!(project.bake("").is_empty() && !project.has("baked/hd"));
    project.configure(&config("'hd'"));
    assert_eq!(project.bake(""), ["cached t a.png [q=hd]"]);
}

#[test]
fn cache_stays_within_its_size_and_drops_the_oldest() {
    let config = format!(
        "[cache]\nsize = '200 kB'\nfolder = 'cache'\n{}",
        text_rule(COPY, "inputs_complete = true")
    );
    let project = Project::new(&config, &[]);
    let version = |number: u8| {
        project.write("src/a.txt", [number; 40_000]);
        project.steps("", 0, &["status"]).concat()
    };
    (0..12).for_each(|number| assert_eq!(version(number), "ran"));
    let cache = project.files().into_iter().filter(|(path, _)| path.starts_with("cache/"));
    assert!(cache.map(|(_, bytes)| bytes.len()).sum::<usize>() <= 200_000);
    assert_eq!([version(10), version(0)], ["cached", "ran"]);
}

#[test]
fn bake_ends_although_a_source_before_a_gathering_never_stays_still() {
    let config = text_rule(&format!("{COPY}; printf a >>$1"), "")
        + &SPLIT.replace("*.model", "baked/*.out")
        + "[[rule]]\nname = 'all'\nsources = ['baked/**/*.mesh']\ngather = true\n\
           outputs = ['baked/all']\ncommand = ['sh', '-c', 'cat $1 >$0', '{output}', '{sources}']\n";
    assert!(baked(&config, &[("src/a.txt", "a")]).read("baked/all").starts_with('a'));
}

#[test]
fn rule_may_do_without_scanned_references() {
    let config = rule("with", "*.ref", "baked/1", COPY, "")
        + &rule("without", "*.ref", "baked/2", COPY, "scan = false");
    let project = baked(&config, &[("a.ref", "hard b"), ("b", "1")]);
    project.write("b", "2");
    assert_eq!(project.bake(""), ["ran with a.ref"]);
}

#[test]
fn output_may_take_the_place_of_an_old_outputs_folder() {
    let project = baked(&rule("t", "*.txt", "baked/{stem}/x", COPY, ""), &[("a.txt", "a")]);
    project.configure(&rule("t", "*.txt", "baked/{stem}", COPY, ""));
    project.bake("");
    assert_eq!(project.files(), project.clean_bake());
}

#[test]
#[cfg(unix)]
fn script_is_an_input_wherever_it_stands_and_a_log_is_not() {
    let config = "[[rule]]\nname = 't'\nsources = ['a']\noutputs = ['baked/a']\n\
        command = ['env', 'A=1', 'sh', '-o', 'errexit', 't.sh', 'log']\n";
    let project = baked(config, &[("a", ""), ("t.sh", "touch baked/a; echo >>$1")]);
    assert_eq!(project.bake(""), NOTHING);
    project.write("t.sh", "echo >baked/a");
    assert_eq!(project.bake(""), ["ran t a"]);
}

#[test]
fn packages_and_caches_hold_no_sources() {
    let rule = rule("t", "**/{a,size}", "baked/{source}.out", COPY, "");
    let project =
        baked(&format!("roots = ['b']\n[cache]\nfolder = 'c'\n{rule}"), &[("a", ""), ("b", "")]);
    project.json("pack", 0);
    project.write("packages/game/a", "");
    project.write("node_modules/a", "");
    assert!(project.bake("").is_empty() && project.unused()[0] == ["a"]);
}
