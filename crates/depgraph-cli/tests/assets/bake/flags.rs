//! Failures, and the flags.

use std::io::{BufRead, BufReader};

use super::{COPY, await_that, rule, text_rule};
use crate::project::{Project, assert_has};

const TWO: [(&str, &str); 2] = [("src/a.txt", "a"), ("src/b.txt", "b")];

#[test]
fn failed_step_leaves_nothing_and_keep_going_does_the_rest() {
    let script = format!("{COPY}; echo oops; ! grep -q bad \"$1\"");
    let config = text_rule(&script, "") + &rule("zip", "baked/*.out", "baked/{stem}.z", COPY, "");
    let project = Project::new(&config, &TWO);
    project.bake("");
    project.write("src/a.txt", "bad");
    project.write("src/b.txt", "good");
    assert_eq!(
        project.steps("-j1", 1, &["step", "error", "log"]),
        ["text src/a.txt exited with status 1 oops\n"]
    );
    assert!(!project.has("baked/a.out"));
    let json = project.json("bake --keep-going", 1);
    assert_eq!(["ran", "failed", "skipped"].map(|key| &json[key]), [2, 1, 1]);
    assert_has(&project.refusal("preload src/a.txt"), "out of date");
}

#[test]
fn step_that_does_not_do_as_its_rule_says_has_failed() {
    let cases = [
        ("true", "", "did not write its output baked/a.out"),
        (COPY, "depfile = 'd'", "did not write its depfile d"),
        ("touch $2; echo a b >d", "depfile = 'd'", "d:1: expected `TARGET: FILES`"),
        (COPY, "inputs = ['gone']", "cannot find its input gone"),
        ("touch $2; echo [ >r", "report = 'r'", "its report r is not valid"),
        (
            r#"touch $2; echo "{\"outputs\":[{\"path\":\"src/a.txt\"}]}" >r"#,
            "report = 'r'",
            "reports src/a.txt",
        ),
        #[cfg(unix)]
        ("kill -9 $$", "", "was killed by signal: 9"),
        ("touch $2; sh -c 'sleep 600'; true", "timeout = 0.2", "timed out after 0.2 s"),
    ];
    for (script, more, error) in cases {
        let project = Project::new(&text_rule(script, more), &TWO[..1]);
        for _ in 0..2 {
            assert_has(&project.steps("", 1, &["error"])[0], error);
            assert!(!project.has("baked/a.out") && project.has("src/a.txt"));
        }
    }
}

#[test]
fn steps_run_side_by_side_and_their_output_stays_together() {
    let script = "echo $1 1; touch $1.on; until [ -e src/a.txt.on ] && [ -e src/b.txt.on ]; \
        do sleep 0.01; done; echo $1 2 >&2; touch $2";
    let output = Project::new(&text_rule(script, ""), &TWO).run("bake -j2 --timeout 60");
    for (source, _) in TWO {
        let block = format!("text {source}:\n  {source} 1\n  {source} 2\n");
        assert_has(&String::from_utf8_lossy(&output.stderr), &block);
    }
}

#[test]
fn dry_run_tells_what_would_run_and_changes_nothing() {
    let config = rule("t", "*.ref", "baked/{stem}.1", COPY, "")
        + &rule("u", "baked/*.1", "baked/{stem}.2", COPY, "");
    let project = Project::new(&config, &[("a.ref", "")]);
    assert_eq!(project.steps("--dry-run", 0, &["step"]), ["t a.ref", "u baked/a.1"]);
    assert!(!project.has("baked") && !project.has(".depgraph"));
}

#[test]
fn second_bake_waits_for_the_first_and_says_so() {
    let script = format!("touch started; until [ -e go ]; do sleep 0.01; done; {COPY}");
    let project = Project::new(&text_rule(&script, "scratch = ['started', 'go']"), &TWO[..1]);
    let first = project.start("bake");
    await_that(|| project.has("started"));
    let mut second = project.start("bake");
    let said = BufReader::new(second.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert_has(&said, "another bake is running");
    project.write("go", "");
    let printed =
        [first, second].map(|it| String::from_utf8(it.wait_with_output().unwrap().stdout).unwrap());
    assert_eq!(
        printed,
        ["1 ran, 0 cached, 0 fresh, 0 failed\n", "0 ran, 0 cached, 1 fresh, 0 failed\n"]
    );
}

#[test]
#[cfg(unix)]
fn interrupt_ends_the_commands_and_keeps_finished_work() {
    let script =
        format!("{COPY}; [ $1 = src/a.txt -o -e started ] || {{ touch started; sleep 600; }}");
    let project = Project::new(&text_rule(&script, "scratch = ['started']"), &TWO);
    let bake = project.start("bake -j1");
    await_that(|| project.has("started"));
    super::signal(&bake, "INT");
    assert_eq!(bake.wait_with_output().unwrap().status.code(), Some(130));
    assert!(!project.has("baked/b.out"));
    assert_eq!(project.bake(""), ["ran text src/b.txt"]);
}

#[test]
fn watch_follows_edits_new_files_missing_references_and_the_config() {
    let rule = |script| rule("t", "*.ref", "baked/{stem}", script, "");
    let project = Project::new(&rule("cat $1 late >$2; true"), &[("a.ref", "1")]);
    let mut watch = project.start("bake --watch");
    let gives = |path, text: &str| {
        await_that(|| std::fs::read_to_string(project.path(path)).is_ok_and(|it| it == text));
    };
    gives("baked/a", "1");
    project.write("a.ref", "hard late\n");
    gives("baked/a", "hard late\n");
    project.write("late", "2");
    gives("baked/a", "hard late\n2");
    project.write("b.ref", "3");
    gives("baked/b", "32");
    project.write("depgraph.toml", "[[rule");
    project.configure(&rule("printf 4 >$2"));
    gives("baked/b", "4");
    project.configure(&rule("cat unknown >$2"));
    await_that(|| !project.has("baked/a"));
    std::thread::sleep(std::time::Duration::from_millis(500));
    project.write("unknown", "5");
    gives("baked/a", "5");
    #[cfg(unix)]
    super::signal(&watch, "INT");
    #[cfg(windows)]
    watch.kill().unwrap();
    assert_eq!(watch.wait().unwrap().success(), cfg!(unix));
}
