//! `depgraph bake`, with `sh` scripts as tools.

mod cases;
mod choosing;
mod content;
mod faults;
mod flags;
#[cfg(target_os = "linux")]
mod inputs;
mod leaks;
mod live;
#[cfg(all(unix, feature = "remote"))]
mod mock;
mod model;
mod ownership;
mod refusals;
#[cfg(all(unix, feature = "remote"))]
mod remote;
#[cfg(all(unix, feature = "remote"))]
mod servers;
#[cfg(windows)]
mod windows;
#[cfg(all(unix, feature = "remote"))]
mod workers;

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::project::{Files, Project, rows};

const MADE: [&str; 3] = ["baked/", "packages/", "depgraph-set-aside/"];
/// Copies each `src/*.txt` to `baked`.
const COPY: &str = "cat \"$1\" >\"$2\"";

/// Its script gets the source and the output as `$1` and `$2`. `more` is more keys.
fn rule(name: &str, sources: &str, output: &str, script: &str, more: &str) -> String {
    format!(
        "[[rule]]\nname = '{name}'\nsources = ['{sources}']\noutputs = ['{output}']\n\
         command = ['sh', '-c', '''{script}''', 'sh', '{{source}}', '{{output}}']\n{more}\n"
    )
}

fn text_rule(script: &str, more: &str) -> String {
    rule("text", "src/*.txt", "baked/{stem}.out", script, more)
}

/// A model's lines are the names of its meshes. Each needs `skin.png` and may use `hat.png`.
const SPLIT: &str = r#"
[[rule]]
name = "split"
sources = ["*.model"]
out_dir = "baked/{stem}"
report = "{out_dir}.json"
command = ["sh", "-c", '''
for mesh in $(cat "$1"); do
    echo "$mesh" >"$2/$mesh.mesh"
    list="$list$comma{\"path\": \"$2/$mesh.mesh\", \"id\": \"mesh:$mesh\","
    comma=,
    list="$list \"hard\": [\"skin.png\"], \"soft\": [\"hat.png\"]}"
done
echo "{\"outputs\": [$list]}" >"$3"
''', "sh", "{source}", "{out_dir}", "{report}"]
"#;

impl Project {
    /// Each step that was out of date as `STATUS STEP`, sorted.
    #[track_caller]
    fn bake(&self, flags: &str) -> Vec<String> {
        self.steps(flags, 0, &["status", "step"])
    }

    #[track_caller]
    fn steps(&self, flags: &str, code: i32, fields: &[&str]) -> Vec<String> {
        let json = self.json(&format!("bake --explain {flags}"), code);
        let mut steps = json.get("steps").map_or_else(Vec::new, |steps| rows(steps, fields));
        steps.sort();
        steps
    }

    fn start(&self, args: &str) -> Child {
        self.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    /// A copy of its sources.
    fn checkout(&self) -> Self {
        let (copy, files) = (Self::bare(&[]), self.files());
        let sources = files.iter().filter(|(path, _)| !MADE.iter().any(|it| path.starts_with(it)));
        sources.for_each(|(path, bytes)| copy.write(path, bytes));
        copy
    }

    /// All its files as a clean bake would leave them.
    fn clean_bake(&self) -> Files {
        let copy = self.checkout();
        copy.bake("--no-cache");
        copy.files()
    }
}

#[track_caller]
fn await_that(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came to pass");
        thread::sleep(Duration::from_millis(5));
    }
}

#[cfg(unix)]
fn signal(child: &Child, name: &str) {
    let mut kill = std::process::Command::new("sh");
    assert!(kill.args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }
}
