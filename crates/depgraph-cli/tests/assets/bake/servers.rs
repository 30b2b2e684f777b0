//! Remote execution, on real servers on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::{env, path::PathBuf};

use super::remote::{bake, project};
use super::{COPY, await_that, rule, text_rule};
use crate::project::{Project, assert_has};

struct Casd {
    process: Child,
    flag: String,
    folder: Project,
}

impl Casd {
    fn start() -> Self {
        let programs =
            PathBuf::from(env::var_os("DEPGRAPH_BUILDBOX").expect("DEPGRAPH_BUILDBOX is not set"));
        let (address, folder) =
            (TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap(), Project::bare(&[]));
        let mut casd = Command::new(programs.join("buildbox-casd"));
        casd.arg(format!("--bind={address}"))
            .arg(format!("--buildbox-run={}", programs.join("buildbox-run-hosttools").display()))
            .args(["--runner-arg=--staging-mode=copy-or-link", "--jobs=2"])
            .arg(folder.path(""));
        let process = casd.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        await_that(|| TcpStream::connect(address).is_ok());
        Self { process, flag: format!("--remote grpc://{address}"), folder }
    }
}

impl Drop for Casd {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// With every input declared, and one that is larger than any message.
fn declared() -> Project {
    let project = project();
    let config = project.read("depgraph.toml").replace("depfile =", "inputs = ['inc']\ndepfile =");
    project.write("depgraph.toml", config + &rule("film", "*.raw", "baked/film", COPY, ""));
    project.write("a b.raw", vec![7; 9 << 20]);
    project
}

#[test]
#[ignore = "needs buildbox-casd, in DEPGRAPH_BUILDBOX"]
fn server_runs_every_step_and_a_second_checkout_gets_all_from_its_cache() {
    let casd = Casd::start();
    assert_eq!(bake(&declared(), &casd.flag), ([5, 0, 5], String::new()));
    assert_eq!(bake(&declared(), &casd.flag), ([0, 5, 5], String::new()));
}

#[test]
#[ignore = "needs buildbox-casd, in DEPGRAPH_BUILDBOX, and glslangValidator"]
fn server_gets_a_shaders_scanned_includes() {
    let casd = Casd::start();
    assert_eq!(bake(&Project::game(), &casd.flag), ([2, 0, 2], String::new()));
}

#[test]
#[ignore = "needs buildbox-casd, in DEPGRAPH_BUILDBOX"]
fn server_that_lacks_an_undeclared_input_leaves_the_step_to_this_machine() {
    for (and, cause) in [("&&", "exited with status 1: cat: inc"), (";", "lacked inc")] {
        let (casd, project) = (Casd::start(), project());
        // A file that the command names outright would be sent.
        let config = project.read("depgraph.toml").replace(" inc ", " in$(echo c) ");
        project.write("depgraph.toml", config.replace("&&", and));
        let (counts, warning) = bake(&project, &casd.flag);
        assert_eq!((counts, warning.lines().count()), ([4, 0, 2], 1), "{warning}");
        assert_has(&warning, cause);
        assert_eq!(bake(&project.checkout(), &casd.flag), ([0, 4, 4], String::new()));
    }
}

#[test]
#[ignore = "needs buildbox-casd, in DEPGRAPH_BUILDBOX"]
fn server_result_does_not_count_once_the_tool_or_a_file_outside_has_changed() {
    let (casd, outside) = (Casd::start(), Project::bare(&[("tool", "")]));
    let [tool, header] = ["tool", "header"].map(|name| outside.path(name).display().to_string());
    std::fs::set_permissions(&tool, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let config = format!(
        "[[rule]]\nname = 't'\nsources = ['a']\noutputs = ['baked/a']\ndepfile = 'baked/d'\ncommand = ['{tool}']\n"
    );
    for (version, ran) in [(3, 1), (3, 0), (4, 1)] {
        outside.write("tool", format!("#!/bin/sh\necho {version} >baked/a; echo a: >baked/d\n"));
        assert_eq!(bake(&Project::new(&config, &[("a", "")]), &casd.flag).0, [ran, 1 - ran, 1]);
    }
    // Nobody knows what a worker's own header held, so what it has made from that is never used again.
    for (version, text) in [(1, "1"), (2, "1"), (2, "2"), (2, "1")] {
        let script = format!("echo {version} | cat - {header} >baked/a; echo a: {header} >baked/d");
        outside.write("tool", format!("#!/bin/sh\n{script}\n"));
        outside.write("header", text);
        // A file that was saved a moment ago might have been saved during the step.
        std::thread::sleep(std::time::Duration::from_millis(50));
        assert_eq!(bake(&Project::new(&config, &[("a", "")]), &casd.flag).0, [1, 0, 1]);
    }
}

#[test]
#[ignore = "needs buildbox-casd, in DEPGRAPH_BUILDBOX"]
fn server_failure_and_time_out_fail_the_step() {
    let casd = Casd::start();
    for (script, error) in [("touch $2; exit 3", "exited with status 3"), ("sleep 5", "timed out")]
    {
        let project = Project::new(&text_rule(script, "timeout = 1"), &[("src/a.txt", "")]);
        assert_has(&project.steps(&casd.flag, 1, &["error"])[0], error);
        assert!(!project.has("baked/a.out"));
    }
}

#[test]
#[ignore = "needs buildbox-casd, in DEPGRAPH_BUILDBOX"]
fn server_that_dies_during_a_bake_is_named_and_the_bake_ends_locally() {
    let mut casd = Casd::start();
    let mark = casd.folder.path("../started");
    let script = format!("touch {}; sleep 0.3; {COPY}", mark.display());
    let project = Project::new(&text_rule(&script, ""), &[]);
    (0..8).for_each(|at| project.write(&format!("src/{at}.txt"), at.to_string()));
    let flag = casd.flag.clone();
    let (counts, warning) = std::thread::scope(|scope| {
        scope.spawn(|| {
            await_that(|| mark.exists());
            casd.process.kill().unwrap();
        });
        bake(&project, &flag)
    });
    assert!(counts[0] == 8 && counts[2] < 8 && warning.lines().count() == 1, "{warning}");
    assert_has(&warning, "the bake goes on locally");
}

#[test]
#[ignore = "needs a farm on loopback, in DEPGRAPH_FARM"]
fn server_farm_gives_the_local_bytes_and_fills_its_cache() {
    let flag = format!("--remote {}", env::var("DEPGRAPH_FARM").expect("DEPGRAPH_FARM is not set"));
    for (make, steps) in [(declared as fn() -> Project, 5), (Project::game, 2)] {
        assert_eq!(bake(&make(), &flag), ([steps, 0, steps], String::new()));
        assert_eq!(bake(&make(), &flag), ([0, steps, steps], String::new()));
    }
}
