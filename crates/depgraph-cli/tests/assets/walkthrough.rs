//! The manual's commands and configs do what it says. `DEPGRAPH_WRITE_DOCS=1` writes what the
//! commands print into it.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use crate::project::{Project, repository, rows};

/// A page's samples in one language.
fn samples(page: &Path, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join(page)).unwrap().replace("\r\n", "\n");
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|block| block.0 == language).map(|block| block.1.to_owned()).collect()
}

/// Runs a line in the project's folder, with `depgraph` on the path.
fn shell(project: &Project, line: &str) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_depgraph")).parent().unwrap().display();
    let path = format!("{programs}:{}", env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).env("PATH", path).current_dir(project.path("")).output().unwrap()
}

#[test]
#[cfg(feature = "remote")]
#[ignore = "needs Graphviz"]
fn manual_s_commands_succeed() {
    let capture = include_str!("../../../depgraph-capture/tests/version-1.json");
    let folder = Project::bare(&[("frame.json", capture), ("frames.json", capture)]);
    for (path, bytes) in Project::game().files() {
        folder.write(&format!("my-game/{path}"), &bytes);
        folder.write(&format!("examples/game/{path}"), &bytes);
    }
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|it| it.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|it| it == "md"));
    let blocks = pages.chain(["README.md".into()]).flat_map(|page| samples(&page, "sh"));
    let text =
        String::from_iter(blocks).replace("cargo run --release -p depgraph-cli --", "depgraph");
    let lines: Vec<_> = text.lines().filter(|line| line.starts_with("depgraph ")).collect();
    assert!(lines.len() > 8, "{lines:?}");
    for line in lines {
        // The servers that it names are not ours, so those lines are only parsed.
        let help = if line.contains("--remote") { " --help" } else { "" };
        let output = shell(&folder, &format!("{line}{help}"));
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
fn manual_s_rule_cache_and_report_are_taken() {
    let page = Path::new("docs/baking.md");
    let ([rule, cache], [report]) = (&samples(page, "toml")[..], &samples(page, "json")[..]) else {
        panic!("this test does not know the page's samples");
    };
    assert!(Project::game().read("depgraph.toml").contains(rule));

    let config = format!(
        "{cache}[[rule]]\nname = 'split'\nsources = ['*.model']\nout_dir = 'baked/{{stem}}'\n\
         report = '{{out_dir}}.json'\n\
         command = ['sh', '-c', 'touch baked/knight/arm.mesh; cp knight.model baked/knight.json']\n"
    );
    let project = Project::new(&config, &[("knight.model", report), ("art/skin.png", "")]);
    assert_eq!(project.json("bake", 0)["ran"], 1);
    fs::remove_dir_all(project.path("baked")).unwrap();
    assert_eq!(project.json("bake", 0)["cached"], 1);
    assert_eq!(
        rows(&project.json("preload knight/arm", 0)["load"], &["file"]),
        ["art/skin.png", "baked/knight/arm.mesh"]
    );
}

#[test]
#[ignore = "needs glslangValidator"]
fn manual_shows_what_the_example_game_prints() {
    ["docs/assets.md", "docs/baking.md"].into_iter().for_each(replay);
}

fn replay(page: &str) {
    let (page, game) = (repository().join(page), Project::game());
    let written = fs::read_to_string(&page).unwrap();
    let (mut real, mut is_console, mut commands) = (String::new(), false, 0);
    for line in written.split_inclusive('\n') {
        if line.starts_with("```") {
            is_console = line == "```console\n";
        } else if is_console {
            let Some(command) = line.strip_prefix("$ ") else { continue };
            let output = shell(&game, command);
            assert!(output.stderr.is_empty(), "{command}{output:?}");
            real += &format!("{line}{}", String::from_utf8(output.stdout).unwrap());
            commands += 1;
            continue;
        }
        real += line;
    }
    assert!(commands > 3);
    if env::var_os("DEPGRAPH_WRITE_DOCS").is_some() {
        fs::write(page, real).unwrap();
    } else {
        assert!(real == written, "the page should read:\n{real}");
    }
}
