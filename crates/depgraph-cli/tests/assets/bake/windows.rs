//! What is particular to Windows.

use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, thread};

use super::{COPY, await_that, text_rule};
use crate::project::{Project, assert_has};

fn with_command(command: &str, files: &[(&str, &str)]) -> Project {
    let config = format!(
        "[[rule]]\nname = 't'\nsources = ['src/*']\ngather = true\noutputs = ['baked/a']\n\
         stdout = '{{output}}'\ncommand = [{command}]\n"
    );
    Project::new(&config, &[files, &[("src/a", "")]].concat())
}

#[test]
fn batch_file_is_an_input_however_it_is_started() {
    for command in [r"'cmd', '/c', 'tools\say.bat'", "'tools/say.bat'", "'tools/say'"] {
        let project = with_command(command, &[]);
        for word in ["one", "two"] {
            project.write("tools/say.bat", format!("@echo {word}\r\n"));
            project.bake("");
            assert_eq!(project.read("baked/a").trim(), word);
        }
    }
}

#[test]
fn file_that_is_replaced_by_one_of_its_size_and_time_is_read_again() {
    let project = Project::new(&text_rule(COPY, ""), &[]);
    for word in ["one", "two"] {
        project.write("new", word);
        let file = File::options().write(true).open(project.path("new")).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(1 << 30)).unwrap();
        drop(file);
        fs::create_dir_all(project.path("src")).unwrap();
        fs::rename(project.path("new"), project.path("src/a.txt")).unwrap();
        project.bake("");
        assert_eq!(project.read("baked/a.out"), word);
    }
}

#[test]
fn tools_children_end_with_a_time_out_and_with_the_bake() {
    let script = "sh -c 'until [ -e ../never ]; do echo beat >>../beats; sleep 0.02; done' ";
    for more in ["timeout = 3", ""] {
        let project = Project::new(&text_rule(script, more), &[("src/a.txt", "")]);
        let mut bake = project.start("bake");
        await_that(|| project.has("../beats"));
        if more.is_empty() {
            bake.kill().unwrap();
        }
        bake.wait().unwrap();
        await_that(|| {
            let before = project.read("../beats");
            thread::sleep(Duration::from_millis(500));
            project.read("../beats") == before
        });
    }
}

#[test]
fn project_is_known_by_its_plain_path_to_the_user_and_to_tools() {
    let project = with_command("'tools/here.bat'", &[("tools/here.bat", "@cd\r\n")]);
    project.bake(&project.path("src/a").display().to_string());
    let folder = project.read("baked/a");
    assert!(folder.trim().ends_with("project") && !folder.starts_with(r"\\"), "{folder}");
    project.json(&format!("users {}", project.path("src/a").display()), 0);
}

#[test]
fn tool_is_found_in_the_order_of_pathext() {
    let files = [("tools/say.bat", "@echo bat\r\n"), ("tools/say.cmd", "@echo cmd\r\n")];
    let project = with_command("'say'", &files);
    let inherited = env::var_os("PATH").unwrap();
    let path = [project.path("tools")].into_iter().chain(env::split_paths(&inherited));
    let path = env::join_paths(path).unwrap();
    for (endings, word) in [(".EXE;.BAT;.CMD", "bat"), (".CMD;.BAT", "cmd")] {
        project.command("bake").env("PATH", &path).env("PATHEXT", endings).output().unwrap();
        assert_eq!(project.read("baked/a").trim(), word);
    }
}

#[test]
fn line_that_is_too_long_for_a_batch_file_names_the_limit_and_the_way_out() {
    let project = with_command("'tools/say.bat', '{sources}'", &[("tools/say.bat", "")]);
    (0..100).for_each(|at| project.write(&format!("src/{at:090}"), ""));
    assert_has(&project.steps("", 1, &["error"])[0], "8191 characters; pass `{source_list}`");
}
