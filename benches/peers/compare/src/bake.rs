//! The `bake/` scenarios: depgraph and ninja, each in its own copy of one tree.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::Result;
use crate::build::{cpp, output_folder};
use crate::generate::bake as tree;
use crate::process::{self, Process};
use crate::race::Standings;

const SOURCES: usize = 45_000;

struct Trees {
    sources: usize,
    kind: tree::Kind,
    folders: [PathBuf; 2],
    processes: Vec<Process>,
}

impl Trees {
    fn new(depgraph: &Path, sources: usize, kind: tree::Kind, flags: &[&str]) -> Result<Self> {
        let tool = cpp("step", &["-static"])?;
        let folders =
            ["depgraph", "ninja"].map(|name| output_folder().join(format!("{name}-tree")));
        folders.iter().try_for_each(|folder| tree::write(folder, sources, kind, &tool))?;
        let process = |at: usize, name: &str, program: &Path, arguments: &[&str]| {
            let mut command = Command::new(program);
            command.current_dir(&folders[at]).args(arguments).arg("-j2");
            Process {
                name: name.into(),
                command,
                output: output_folder().join(format!("{name}.out")),
            }
        };
        let processes = vec![
            process(0, "depgraph", depgraph, &[&["bake"], flags].concat()),
            process(1, "ninja", "ninja".as_ref(), &[]),
        ];
        settle();
        Ok(Self { sources, kind, folders, processes })
    }

    fn baked(depgraph: &Path, kind: tree::Kind) -> Result<Self> {
        let mut trees = Self::new(depgraph, SOURCES, kind, &[])?;
        trees.processes.iter_mut().try_for_each(|process| process.run().map(drop))?;
        settle();
        Ok(trees)
    }

    /// Fails unless the last run of each did this many steps, and both have every output right.
    fn check(&self, steps: usize) -> Result<()> {
        let [ours, ninja] = [0, 1].map(|at| fs::read_to_string(&self.processes[at].output));
        if !ours?.starts_with(&format!("{steps} ran, 0 cached"))
            || ninja?.matches("] ./step").count() != steps
        {
            return Err(format!("they did not both run {steps} steps").into());
        }
        self.check_outputs()
    }

    /// Changes another source each time, and gives its number.
    fn edit(&self, entrant: usize, round: usize) -> Result<usize> {
        let number = round * 4001 % self.sources;
        let source = self.folders[entrant].join(tree::source(number, self.kind));
        fs::write(&source, fs::read_to_string(&source)? + "edited")?;
        Ok(number)
    }

    fn check_outputs(&self) -> Result<()> {
        for folder in &self.folders {
            for number in 0..self.sources {
                let output = folder.join(tree::output(number));
                if fs::read(&output)? != fs::read(folder.join(tree::source(number, self.kind)))? {
                    return Err(format!("{} is wrong", output.display()).into());
                }
            }
        }
        Ok(())
    }
}

/// depgraph reads a file again while its time is under two seconds old.
fn settle() {
    thread::sleep(Duration::from_millis(2100));
}

pub fn noop(depgraph: &Path, kind: tree::Kind) -> Result<Standings> {
    let mut trees = Trees::baked(depgraph, kind)?;
    let standings = process::race(&mut trees.processes, 9, |_| Ok(()))?;
    trees.check(0).map(|()| standings)
}

pub fn one_change(depgraph: &Path) -> Result<Standings> {
    let (mut trees, mut edits) = (Trees::baked(depgraph, tree::OPAQUE)?, 0..);
    let mut processes = std::mem::take(&mut trees.processes);
    let standings = process::race(&mut processes, 9, |entrant| {
        trees.edit(entrant, edits.next().unwrap_or(0) / 2).map(drop)
    })?;
    Trees { processes, ..trees }.check(1).map(|()| standings)
}

/// Ours is the time from a save until its output is there, and ninja's that of a run after the save.
pub fn watch(depgraph: &Path) -> Result<Standings> {
    let mut trees = Trees::baked(depgraph, tree::OPAQUE)?;
    let mut watch = trees.processes[0].command.arg("--watch").stdout(Stdio::piped()).spawn()?;
    let mut summaries = BufReader::new(watch.stdout.take().ok_or("no output")?).lines();
    let mut time = |round| -> Result<[f64; 2]> {
        summaries.next().ok_or("the watch has ended")??;
        settle();
        let (start, number) = (Instant::now(), trees.edit(0, round)?);
        while !fs::read(trees.folders[0].join(tree::output(number)))?.ends_with(b"edited") {
            thread::sleep(Duration::from_micros(200));
            if start.elapsed().as_secs() > 60 {
                return Err("the watch has missed a save".into());
            }
        }
        let ours = start.elapsed().as_secs_f64() * 1e6;
        settle();
        trees.edit(1, round)?;
        Ok([ours, trees.processes[1].run()?])
    };
    let rounds: Result<Vec<_>> = (0..=9).map(&mut time).collect();
    watch.kill().and_then(|()| watch.wait())?;
    let rounds = rounds?;
    let times = [0, 1].map(|entrant| rounds[1..].iter().map(|it| it[entrant]).collect());
    trees
        .check_outputs()
        .and_then(|()| process::standings(trees.processes.iter().map(|it| &*it.name), &times))
}

pub fn full(depgraph: &Path) -> Result<Standings> {
    let mut trees = Trees::new(depgraph, SOURCES / 10, tree::OPAQUE, &["--no-cache"])?;
    let standings = process::race(&mut trees.processes, 5, |entrant| {
        for made in ["out", ".depgraph", ".ninja_log", ".ninja_deps"] {
            let made = trees.folders[entrant].join(made);
            _ = fs::remove_dir_all(&made).or_else(|_| fs::remove_file(&made));
        }
        Ok(())
    })?;
    trees.check(SOURCES / 10).map(|()| standings)
}
