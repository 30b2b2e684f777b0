//! The `bake/` scenarios: depgraph and ninja, each in its own copy of one tree.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread, time::Duration};

use crate::Result;
use crate::build::{cpp, output_folder};
use crate::generate::bake as tree;
use crate::process::{self, Process};
use crate::race::Standings;

const SOURCES: usize = 45_000;

struct Trees {
    sources: usize,
    folders: [PathBuf; 2],
    processes: [Process; 2],
}

impl Trees {
    fn new(depgraph: &Path, sources: usize, flags: &[&str]) -> Result<Self> {
        let tool = cpp("step", &["-static"])?;
        let folders =
            ["depgraph", "ninja"].map(|name| output_folder().join(format!("{name}-tree")));
        folders.iter().try_for_each(|folder| tree::write(folder, sources, &tool))?;
        let process = |at: usize, name: &str, program: &Path, arguments: &[&str]| {
            let mut command = Command::new(program);
            command.current_dir(&folders[at]).args(arguments).arg("-j2");
            Process {
                name: name.into(),
                command,
                output: output_folder().join(format!("{name}.out")),
            }
        };
        let processes = [
            process(0, "depgraph", depgraph, &[&["bake"], flags].concat()),
            process(1, "ninja", "ninja".as_ref(), &[]),
        ];
        settle();
        Ok(Self { sources, folders, processes })
    }

    fn baked(depgraph: &Path) -> Result<Self> {
        let mut trees = Self::new(depgraph, SOURCES, &[])?;
        trees.processes.iter_mut().try_for_each(|process| process.run().map(drop))?;
        settle();
        Ok(trees)
    }

    /// Fails unless the last run of each did this many steps, and both have every output right.
    fn check(&self, steps: usize) -> Result<()> {
        let [ours, ninja] = self.processes.each_ref().map(|it| fs::read_to_string(&it.output));
        if !ours?.starts_with(&format!("{steps} ran, 0 cached"))
            || ninja?.matches("] ./step").count() != steps
        {
            return Err(format!("they did not both run {steps} steps").into());
        }
        for folder in &self.folders {
            for number in 0..self.sources {
                let output = folder.join(tree::output(number));
                if fs::read(&output)? != fs::read(folder.join(tree::source(number)))? {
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

pub fn noop(depgraph: &Path) -> Result<Standings> {
    let mut trees = Trees::baked(depgraph)?;
    let standings = process::race(&mut trees.processes, 9, |_| Ok(()))?;
    trees.check(0).map(|()| standings)
}

pub fn one_change(depgraph: &Path) -> Result<Standings> {
    let (mut trees, mut edits) = (Trees::baked(depgraph)?, 0);
    let standings = process::race(&mut trees.processes, 9, |entrant| {
        let source = trees.folders[entrant].join(tree::source(edits / 2 * 4001));
        edits += 1;
        Ok(fs::write(&source, fs::read_to_string(&source)? + "edited")?)
    })?;
    trees.check(1).map(|()| standings)
}

pub fn full(depgraph: &Path) -> Result<Standings> {
    let mut trees = Trees::new(depgraph, SOURCES / 10, &["--no-cache"])?;
    let standings = process::race(&mut trees.processes, 5, |entrant| {
        for made in ["out", ".depgraph", ".ninja_log", ".ninja_deps"] {
            let made = trees.folders[entrant].join(made);
            _ = fs::remove_dir_all(&made).or_else(|_| fs::remove_file(&made));
        }
        Ok(())
    })?;
    trees.check(SOURCES / 10).map(|()| standings)
}
