//! Whatever a step reads is an input, and no rule has to say so.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::{COPY, text_rule};
use crate::project::{Project, assert_has};

fn project(script: &str, more: &str) -> Project {
    let config = format!("[cache]\nfolder = '../cache'\n{}", text_rule(script, more));
    Project::new(&config, &[("src/a.txt", "a"), ("lib/other", "")])
}

fn program(project: &Project, path: &str, text: &str) {
    project.write(path, format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(project.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// `set` makes the step print a word. Each word is baked once, and comes from the cache after that.
#[track_caller]
fn follows(script: &str, set: impl Fn(&Project, &str)) {
    let project = project(&format!("({script}) >$2"), "");
    for (word, status) in [("one", "ran"), ("two", "ran"), ("one", "cached")] {
        set(&project, word);
        assert_eq!(project.bake(""), [format!("{status} text src/a.txt")], "{script}");
        assert_eq!(project.read("baked/a.out").trim(), word, "{script}");
        assert!(project.bake("").is_empty(), "{script}");
    }
}

#[test]
fn file_counts_however_it_is_reached() {
    let scripts = [
        "cat lib/word",
        "cd lib && cat word",
        "cd src && cat ../lib/./word",
        "cat $PWD/lib/word",
        "env sh -c 'cat lib/wo''rd | cat' & wait",
        "cat <lib/word",
        "find lib -name word -exec cat {{}} +",
        "cp lib/word $2.tmp && cat $2.tmp && rm $2.tmp",
    ];
    for script in scripts {
        follows(&script.replace("{{}}", "{}"), |it, word| it.write("lib/word", word));
    }
    follows("cat ../settings", |it, word| it.write("../settings", word));
}

#[test]
fn failed_look_up_and_listing_count() {
    let switch = |project: &Project, word: &str| match word {
        "two" => project.write("lib/two", "two"),
        _ => _ = fs::remove_file(project.path("lib/two")),
    };
    for script in [
        "cat lib/two 2>&- || echo one",
        "[ -e lib/two ] && echo two || echo one",
        "ls lib | grep two || echo one",
    ] {
        follows(script, switch);
    }
}

#[test]
fn program_counts_and_so_does_where_a_link_leads() {
    follows("PATH=lib:$PATH; env helper", |it, word| {
        program(it, "lib/helper", &format!("echo {word}"))
    });
    for (script, ending) in [("cat lib/link/word", ""), ("cat lib/link", "/word")] {
        follows(script, |project, word| {
            project.write(&format!("lib/{word}/word"), word);
            _ = fs::remove_file(project.path("lib/link"));
            symlink(format!("{word}{ending}"), project.path("lib/link")).unwrap();
        });
    }
}

#[test]
fn shared_library_counts_and_a_static_program_is_seen_too() {
    let compile = |project: &Project, code: &str, flags: &str| {
        project.write("../code.cpp", code);
        let mut compiler = Command::new("c++");
        compiler.arg("../code.cpp").args(flags.split(' ')).current_dir(project.path(""));
        assert!(compiler.status().unwrap().success());
    };
    follows("lib/tool", |project, word| {
        compile(project, &format!("auto word = \"{word}\";"), "-shared -fPIC -o lib/libword.so");
        let code = "#include <cstdio>\nextern const char* word; int main() { puts(word); }";
        if !project.has("lib/tool") {
            compile(project, code, "-o lib/tool -Llib -lword -Wl,-rpath,$ORIGIN");
        }
    });
    follows("lib/tool", |project, word| {
        project.write("lib/word", word);
        let code = r#"#include <cstdio>
            int main() { char word[4]; puts(fgets(word, 4, fopen("lib/word", "r"))); }"#;
        if !project.has("lib/tool") {
            compile(project, code, "-static -o lib/tool");
        }
    });
}

#[test]
fn another_steps_output_is_waited_for_although_no_rule_names_it() {
    let maker = super::rule("zmaker", "lib/other", "made/word", COPY, "");
    let project = project("cat made/word >$2", &maker);
    for word in ["one", "two"] {
        project.write("lib/other", word);
        project.bake("-j1");
        assert_eq!(project.read("baked/a.out"), word);
    }
}

#[test]
fn strict_bake_fails_on_what_is_not_declared_even_if_the_step_is_fresh() {
    let script = "cat $1 lib/other >$2";
    let project = project(script, "");
    project.bake("");
    assert_has(&project.steps("--strict", 1, &["error"])[0], "read lib/other, which its rule");
    project.configure(&text_rule(script, "inputs = ['lib/other']"));
    assert_eq!(project.bake("--strict"), ["ran text src/a.txt"]);
}

#[test]
fn unobserved_result_is_shared_only_if_its_rule_vouches_for_it() {
    for (more, status) in [("", "ran"), ("inputs_complete = true", "cached")] {
        let project = project(COPY, &format!("observe = false\n{more}"));
        project.bake("");
        project.remove("baked");
        assert_eq!(project.steps("", 0, &["status"]), ["cached"]);
        project.remove(".depgraph");
        project.remove("baked");
        assert_eq!(project.steps("", 0, &["status"]), [status]);
    }
}

#[test]
fn what_a_step_leaves_running_ends_with_it() {
    let project = project(&format!("{COPY}; sleep 600 & echo $! >../process"), "");
    project.bake("");
    let status = format!("/proc/{}/status", project.read("../process").trim());
    super::await_that(|| fs::read_to_string(&status).map_or(true, |it| it.contains("zombie")));
}
