//! The manual's commands print what it says. `DEPGRAPH_WRITE_DOCS=1` writes their output into it.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::project::{Project, repository};

#[test]
#[ignore = "needs glslangValidator"]
fn manual_shows_what_the_example_game_prints() {
    ["docs/assets.md", "docs/baking.md"].into_iter().for_each(replay);
}

fn replay(page: &str) {
    let (page, game) = (repository().join(page), Project::game());
    let programs = Path::new(env!("CARGO_BIN_EXE_depgraph")).parent().unwrap().display();
    let path = format!("{programs}:{}", env::var("PATH").unwrap());
    let written = fs::read_to_string(&page).unwrap();
    let (mut real, mut is_console, mut commands) = (String::new(), false, 0);
    for line in written.split_inclusive('\n') {
        if line.starts_with("```") {
            is_console = line == "```console\n";
        } else if is_console {
            let Some(command) = line.strip_prefix("$ ") else { continue };
            let mut shell = Command::new("sh");
            let output = shell
                .args(["-c", command])
                .env("PATH", &path)
                .current_dir(game.path(""))
                .output()
                .unwrap();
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
