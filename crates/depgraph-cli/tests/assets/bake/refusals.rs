//! Rules that would do harm, or make no sense.

use super::{COPY, SPLIT, rule, text_rule};
use crate::project::{Project, assert_has};

#[test]
fn bad_rules_are_refused_by_name_before_anything_is_written() {
    let to = |output| rule("text", "src/*.txt", output, COPY, "");
    let other = |sources, output, more| rule("other", sources, output, COPY, more);
    let cases = [
        (to("baked/all"), "steps `text src/a.txt` and `text src/b.txt` both claim `baked/all`"),
        (to("o/{stem}") + &other("c.raw", "o/a", ""), "and `text src/a.txt` both claim `o/a`"),
        (to("../{stem}"), "`text src/a.txt`: its output `../a` is outside the project"),
        (to("/{stem}"), "is outside the project"),
        (to(".git/{stem}"), "is no place for an output"),
        (to("{source}"), "`text src/a.txt` would write over the source `src/a.txt`"),
        #[cfg(unix)]
        (to("link/{stem}"), "`link` is a link"),
        (
            text_rule(COPY, "inputs = ['o']") + &other("c.raw", "o", "inputs = ['baked/a.out']"),
            "cycle: ",
        ),
        (
            to("o/{stem}.x") + &other("o/*.x", "src/{stem}_.txt", ""),
            "cycle: text src/a.txt -> other o/a.x",
        ),
        (to("o/{stme}"), "depgraph.toml:1: rule `text`: in `outputs`, `{stme}` is no placeholder"),
        (text_rule(COPY, "variants = ['q']"), "`q` has no values"),
        (text_rule(COPY, "gather = true"), "as the rule gathers"),
        (text_rule(COPY, "input = []"), "depgraph.toml:6: unknown field `input`"),
        (to("a/{stem}") + &to("b/{stem}"), "another rule has this name"),
    ];
    for (config, cause) in cases {
        let project =
            Project::new(&config, &[("src/a.txt", "a"), ("src/b.txt", "b"), ("c.raw", "c")]);
        std::fs::create_dir(project.path("../elsewhere")).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink("../elsewhere", project.path("link")).unwrap();
        let before = project.files();
        assert_has(&project.refusal("bake"), cause);
        assert_eq!(project.files(), before);
    }
}

#[test]
fn file_in_the_place_of_an_output_or_a_depfile_is_kept_every_time() {
    let rule = text_rule(&format!("{COPY}; echo a: >d"), "depfile = 'd'");
    let project = Project::new("", &[("src/a.txt", "a"), ("d", "notes")]);
    for (text, place) in [("first", "baked/a.out"), ("second", "2/baked/a.out")] {
        project.configure(&rule.replace("cat", "exit 1; cat"));
        project.write("baked/a.out", text);
        project.json("bake", 1);
        assert_eq!(project.read("baked/a.out"), text);
        project.configure(&rule);
        assert_has(
            &String::from_utf8_lossy(&project.run("bake").stderr),
            &format!("depgraph-set-aside/{place}"),
        );
        assert_eq!(project.read(&format!("depgraph-set-aside/{place}")), text);
        project.configure("");
        project.bake("");
    }
    assert_eq!(project.read("depgraph-set-aside/d"), "notes");
}

#[test]
fn file_in_an_out_dir_is_kept_when_written_over() {
    let project = Project::new(SPLIT, &[("a.model", "arm"), ("baked/a/leg.mesh", "mine")]);
    project.bake("");
    project.write("a.model", "arm leg");
    project.bake("");
    assert_eq!(project.read("depgraph-set-aside/baked/a/leg.mesh"), "mine");
}

#[test]
fn another_rules_source_is_refused_and_told_from_an_output_whose_state_is_lost() {
    let config = rule("export", "src/*.raw", "src/{stem}.txt", COPY, "") + &text_rule(COPY, "");
    let project = Project::new(&config, &[("src/a.raw", "a"), ("src/a.txt", "mine")]);
    for _ in 0..2 {
        assert_has(
            &project.refusal("bake"),
            "`export src/a.raw` would write over the source `src/a.txt`",
        );
        assert_eq!(project.read("src/a.txt"), "mine");
    }
    project.remove("src/a.txt");
    project.bake("");
    project.remove(".depgraph");
    assert_eq!(project.bake("").len(), 2);
}

#[test]
fn dropped_rule_takes_its_outputs_but_not_one_that_was_edited() {
    let project = Project::new(&text_rule(COPY, ""), &[("src/a.txt", "a"), ("src/b.txt", "b")]);
    project.bake("");
    project.write("baked/b.out", "mine");
    project.configure("");
    project.bake("");
    assert!(!project.has("baked/a.out") && project.read("baked/b.out") == "mine");
}
