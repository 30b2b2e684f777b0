//! Random edits, hand-made files and kills: no byte of the user's is lost, and no output is torn.

use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::{Random, rule};
use crate::project::Project;

/// Each writes in two goes, and fails on a source that says so.
const STAGED: &str = "cat $1 >$2; ! grep -q bad $1 && echo end >>$2";
const MANY: &str = "[[rule]]\nname = 'many'\nsources = ['src/*.txt']\nout_dir = 'baked/{stem}'\n\
    command = ['sh', '-c', 'for part in $(cat $0); do echo $part >$1/$part; done; ! grep -q bad $0', '{source}', '{out_dir}']\n";

fn config(choice: usize) -> String {
    let in_place = if choice & 1 == 0 { "" } else { "in_place = true\n" };
    let one = rule("one", "src/*.txt", "baked/{stem}.out", STAGED, in_place);
    format!(
        "roots = ['src/*']\n{one}{}",
        if choice < 6 { format!("{MANY}{in_place}") } else { String::new() }
    )
}

fn play(seed: u64) {
    let (project, mut random) = (Project::new(&config(0), &[("src/0.txt", "a b")]), Random(seed));
    let start = Instant::now();
    project.bake("");
    let (span, mut mine) = (3 * start.elapsed().as_micros() as usize / 2, Vec::new());
    for round in 0..60 {
        let (number, part) = (random.below(3), ["a", "b", "c"][random.below(3)]);
        let source = format!("src/{number}.txt");
        match random.below(12) {
            0..=2 => project.write(&source, format!("{part} r{}", random.below(3))),
            3 => project.write(&source, format!("{part} bad")),
            4 if number > 0 && project.has(&source) => project.remove(&source),
            5 => project.configure(&config(random.below(8))),
            6 if project.has(".depgraph") => project.remove(".depgraph"),
            _ => {
                let mut places =
                    vec![format!("baked/{number}.out"), format!("baked/{number}/{part}")];
                if project.has("packages") {
                    places.push(format!("packages/game/baked/{number}.out"));
                }
                let path = &places[random.below(places.len())];
                let old = project.files().remove(path);
                mine.retain(|text| old.as_ref() != Some(text));
                mine.push(format!("hand-made in round {round}").into_bytes());
                project.write(path, mine.last().unwrap());
            }
        }
        let command =
            ["bake -k", "bake -k", "bake -k --no-cache", "bake -k --force", "pack", "clean"]
                [random.below(6)];
        let mut child =
            project.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        if random.below(2) == 0 {
            thread::sleep(Duration::from_micros(random.below(span) as u64));
            child.kill().unwrap();
        }
        let is_whole = child.wait().unwrap().success();
        if !is_whole {
            // It waits until all that the last one started has ended.
            project.run("bake src/none");
        }
        let files = project.files();
        for text in &mine {
            let name = String::from_utf8_lossy(text);
            assert!(files.values().any(|it| it == text), "seed {seed}, round {round}: lost {name}");
        }
        if is_whole && command.starts_with("bake") {
            for (path, bytes) in project.clean_bake() {
                assert_eq!(files.get(&path), Some(&bytes), "seed {seed}, round {round}: {path}");
            }
            assert!(files.keys().all(|it| !it.starts_with('.')), "seed {seed}, round {round}");
        }
    }
}

#[test]
fn every_byte_of_the_users_is_kept_and_the_outputs_are_a_clean_bakes() {
    (0..env::var("DEPGRAPH_CASES").map_or(4, |text| text.parse().unwrap())).for_each(play);
}

#[test]
fn reader_never_finds_an_output_missing_or_half_written() {
    let config = rule("one", "a", "baked/a", "cat $1 >$2; sleep 0.02; echo end >>$2", "");
    let project = Project::new(&config, &[("a", "0")]);
    project.bake("");
    thread::scope(|scope| {
        // Half of these come from the cache.
        let bakes = scope.spawn(|| {
            for round in 1..12 {
                project.write("a", (round % 6).to_string());
                project.bake("");
            }
        });
        while !bakes.is_finished() {
            match std::fs::read_to_string(project.path("baked/a")) {
                Ok(text) => assert!(text.ends_with("end\n")),
                // Wine replaces a file in two steps.
                Err(cause) => _ = cfg!(unix).then(|| panic!("{cause}")),
            }
            thread::sleep(Duration::from_millis(1));
        }
    });
}

#[test]
fn output_that_holds_its_own_path_or_that_its_tool_places_is_right() {
    for (script, text) in [("echo $2 >$2", "baked/a\n"), ("echo fixed >baked/a", "fixed\n")] {
        let project = Project::new(&rule("one", "a", "baked/a", script, ""), &[("a", "")]);
        assert_eq!((project.bake("").len(), &*project.read("baked/a")), (1, text));
        assert_eq!(Vec::from_iter(project.files().into_keys()), ["a", "baked/a", "depgraph.toml"]);
    }
}
