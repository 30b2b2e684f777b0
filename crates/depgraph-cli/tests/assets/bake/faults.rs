//! Kills, a full disk, and damaged state.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::{Random, SPLIT, rule, text_rule};
use crate::project::Project;

/// A chain with a depfile, a folder of outputs and a gathering. Each tool writes in two goes.
fn project() -> Project {
    let slow = r#"cat "$1" >"$2"; cat inc >>"$2"; echo "$2: inc" >"$2.d""#;
    let config = text_rule(slow, "depfile = '{output}.d'")
        + &SPLIT.replace("*.model", "baked/*.out")
        + "[[rule]]\nname = 'all'\nsources = ['baked/**/*.mesh']\ngather = true\n\
           outputs = ['baked/all']\ncommand = ['sh', '-c', 'cat \"$@\" >baked/all', 'sh', '{sources}']\n";
    let project = Project::new(&config, &[("inc", " i")]);
    (0..6).for_each(|at| project.write(&format!("src/{at}.txt"), format!("a{at} b{at}")));
    project
}

fn survives(kills: usize) {
    let (project, mut random) = (project(), Random(1));
    let start = Instant::now();
    project.bake("");
    let (mut span, mut landed) = (start.elapsed().as_micros() as usize, 0);
    for round in 0.. {
        project.write("inc", format!(" i{}", random.below(20)));
        project.write(
            &format!("src/{}.txt", random.below(6)),
            format!("c{round} ").repeat(random.below(2)),
        );
        let flags = ["bake", "bake --no-cache"][random.below(2)];
        let mut bake = project.start(flags);
        thread::sleep(Duration::from_micros(random.below(span) as u64));
        bake.kill().unwrap();
        if bake.wait().unwrap().success() {
            span -= span / 20;
            continue;
        }
        // The next bake may have other things to make than the killed one had.
        if random.below(3) == 0 {
            project.write("inc", format!(" j{round}"));
        }
        project.bake("");
        // What a killed tool has left in an output's real place might be the user's.
        project.has("depgraph-set-aside").then(|| project.remove("depgraph-set-aside"));
        assert_eq!(project.files(), project.clean_bake(), "round {round}");
        landed += 1;
        if landed == kills {
            break;
        }
    }
}

#[test]
fn bake_after_a_kill_gives_the_clean_bytes() {
    survives(20);
}

#[test]
#[ignore = "takes half a minute"]
fn slow_bake_after_each_of_200_kills_gives_the_clean_bytes() {
    survives(200);
}

#[test]
#[cfg(unix)]
fn kill_keeps_finished_work() {
    let script = format!(
        "{}; [ $1 = src/a.txt -o -e once ] || {{ touch once; kill -9 $PPID; sleep 600; }}",
        super::COPY
    );
    let project = Project::new(
        &text_rule(&script, "scratch = ['once']"),
        &[("src/a.txt", ""), ("src/b.txt", "")],
    );
    assert_eq!(project.run("bake -j1 --no-cache").status.code(), None);
    assert_eq!(project.bake("--no-cache"), ["ran text src/b.txt"]);
}

#[test]
fn damaged_state_or_cache_means_a_rebake_and_never_a_wrong_result() {
    let (project, mut random) = (project(), Random(2));
    let clean = project.clean_bake();
    project.bake("");
    for round in 0..30 {
        let state = Project::copy_of(&project.path(".depgraph")).files();
        for (path, mut bytes) in state.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let at = random.below(bytes.len());
            match random.below(4) {
                0 => bytes.truncate(at),
                1 => bytes[at] ^= 1 << random.below(8),
                _ => continue,
            }
            project.write(&format!(".depgraph/{path}"), bytes);
        }
        project.remove(["baked/all", "baked/1.out", "baked/2"][round % 3]);
        project.bake("");
        assert_eq!(project.files(), clean, "round {round}");
    }
}

#[test]
#[ignore = "needs the right to mount a small disk, in a namespace of its own"]
fn slow_bake_after_a_full_disk_gives_the_clean_bytes() {
    // The last tool takes no notice of a failed write.
    let project = project();
    let careless = rule("big", "big.raw", "baked/big", "head -c 60000 /dev/zero >$2; true", "");
    project.write("depgraph.toml", project.read("depgraph.toml") + &careless);
    project.write("big.raw", "");
    let clean = project.clean_bake();
    let script = r#"set -e
        mount -t tmpfs -o size=2m none ../disk
        cp -r . ../disk
        free=$(df -k --output=avail ../disk | tail -n 1)
        head -c $(((free - $1) * 1024)) /dev/zero >../disk/filler
        "$0" -C ../disk bake && exit 9
        rm ../disk/filler
        "$0" -C ../disk bake
        cp -r ../disk ../result"#;
    fs::create_dir(project.path("../disk")).unwrap();
    for kilobytes in (0..200).step_by(4) {
        let mut shell = Command::new("unshare");
        shell.args([
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            script,
            env!("CARGO_BIN_EXE_depgraph"),
        ]);
        let output =
            shell.arg(kilobytes.to_string()).current_dir(project.path("")).output().unwrap();
        assert!(output.status.success(), "with {kilobytes} kB: {output:?}");
        assert!(
            Project::copy_of(&project.path("../result")).files() == clean,
            "with {kilobytes} kB"
        );
        project.remove("../result");
    }
}
