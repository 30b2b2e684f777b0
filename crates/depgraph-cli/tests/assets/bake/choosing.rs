//! Baking a part, baking again, cleaning, and what a rule gives its tool.

use super::{COPY, rule, text_rule};
use crate::project::{Project, assert_has};

fn project() -> Project {
    let config =
        "[variants]\nos = ['pc', 'ps']\n[[package]]\nname = 'base'\nroots = ['src/a.txt']\n"
            .to_owned()
            + &text_rule(&format!("{COPY}; ! grep -q bad $1"), "")
            + &rule("zip", "baked/*.out", "baked/{os}/{stem}", COPY, "variants = ['os']");
    Project::new(&config, &[("src/a.txt", "a"), ("src/b.txt", "b")])
}

#[test]
fn only_what_is_chosen_is_baked_with_what_it_needs() {
    let cases = [
        ("src/b.txt", "b.out pc/b ps/b"),
        ("baked/pc", "a.out b.out pc/a pc/b"),
        ("baked/*/a", "a.out pc/a ps/a"),
        ("--rule text", "a.out b.out"),
        ("--variant os=ps", "a.out b.out ps/a ps/b"),
        ("--package base --variant os=pc", "a.out pc/a"),
    ];
    for (flags, expected) in cases {
        let project = project();
        project.bake(flags);
        let files = project.files();
        let baked: Vec<_> = files.keys().filter_map(|it| it.strip_prefix("baked/")).collect();
        assert_eq!(baked.join(" "), expected, "{flags}");
        assert_eq!(project.bake("").len(), 6 - baked.len(), "{flags}");
    }
    for (flags, cause) in [
        ("src/c.txt", "no step takes"),
        ("--rule x", "no rule `x`"),
        ("--variant os=x", "os=x"),
        ("--package x", "`x`"),
    ] {
        assert_has(&project().refusal(&format!("bake {flags}")), cause);
    }
}

#[test]
fn broken_draft_blocks_no_release() {
    let project = project();
    project.write("src/b.txt", "bad");
    project.json("bake --keep-going", 1);
    project.json("bake --package base", 0);
    project.json("pack --variant os=pc", 0);
    assert_eq!(project.read("packages/base/baked/pc/a"), "a");
}

#[test]
fn force_and_a_new_version_run_a_step_again() {
    let project =
        Project::new(&text_rule(COPY, "version = 1"), &[("src/a.txt", ""), ("src/b.txt", "")]);
    project.bake("");
    assert_eq!(project.bake("--force src/b.txt"), ["ran text src/b.txt"]);
    project.configure(&text_rule(COPY, "version = '2'"));
    assert_eq!(project.steps("", 0, &["status"]), ["ran"; 2]);
}

#[test]
fn clean_removes_only_what_a_bake_wrote_and_the_cache_goes_apart() {
    let project = project();
    project.bake("");
    project.write("baked/pc/a", "edited");
    project.write("baked/notes", "mine");
    assert_eq!(project.json("clean", 0)["removed"], 5);
    assert!(project.has("baked/pc/a") && project.has("baked/notes") && !project.has("baked/ps"));
    assert_eq!(project.steps("--rule text", 0, &["status"]), ["cached"; 2]);
    project.json("clean --cache", 0);
    project.remove("baked/a.out");
    assert_eq!(project.bake("--rule text"), ["ran text src/a.txt"]);
}

#[test]
fn tool_may_take_a_list_and_print_its_output() {
    let config = "[[rule]]\nname = 'all'\nsources = ['src/*']\ngather = true\noutputs = ['baked/all']\n\
        stdout = '{output}'\ncommand = ['sh', '-c', 'cat $0 $(cat $0)', '{source_list}']\n";
    let project = Project::new(config, &[("src/a", "1"), ("src/b", "2")]);
    project.bake("");
    assert_eq!(project.read("baked/all"), "src/a\nsrc/b\n12");
    project.remove("src/a");
    project.bake("");
    assert_eq!(project.read("baked/all"), "src/b\n2");
}

#[test]
fn step_gets_only_the_variables_that_are_in_its_key() {
    let config =
        text_rule("echo $OWN,$PASSED,$OTHER,$TZ >$2", "env.OWN = '{stem}'\npass_env = ['PASSED']");
    let project = Project::new(&config, &[("src/a.txt", "")]);
    for (passed, other, said) in [("1", "1", "1 ran"), ("1", "2", "0 ran"), ("2", "2", "1 ran")] {
        let output =
            project.command("bake").env("PASSED", passed).env("OTHER", other).output().unwrap();
        assert!(output.stdout.starts_with(said.as_bytes()), "{output:?}");
        assert_eq!(project.read("baked/a.out"), format!("a,{passed},,UTC\n"));
    }
}

#[test]
fn unobserved_step_rests_on_what_its_command_names_and_on_what_is_beside_that() {
    let config = text_rule("sh tools/convert.sh $2 --preset=presets/a", "observe = false");
    let files = [("src/a.txt", ""), ("tools/convert.sh", "cat tools/lib/helper presets/a >$1")];
    let project = Project::new(&config, &files);
    for (helper, preset) in [("1", "1"), ("2", "1"), ("2", "2")] {
        project.write("tools/lib/helper", helper);
        project.write("presets/a", preset);
        project.bake("");
        assert_eq!(project.read("baked/a.out"), format!("{helper}{preset}"));
        assert!(project.bake("").is_empty());
    }
}
