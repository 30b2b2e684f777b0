//! `assets/scan`: every reference of a Unity project, against ripgrep's lines with `guid:`.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use crate::Result;
use crate::build::output_folder;
use crate::generate::unity;
use crate::process::{self, Process};
use crate::race::Standings;

type Pairs = BTreeSet<(String, String)>;

pub fn run(depgraph: &Path) -> Result<Standings> {
    let project = output_folder().join("unity-project");
    let bytes = unity::write(&project)?;
    eprintln!("{} files, {} MB", unity::FILES, bytes / 1_000_000);
    let process = |name: &str, program: &Path, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.current_dir(&project).args(arguments);
        Process { name: name.into(), command, output: output_folder().join(format!("{name}.out")) }
    };
    let mut processes = vec![process("depgraph", depgraph, &["scan", "--no-cache", "--json"])];
    let cores = thread::available_parallelism().map_or(1, usize::from);
    for threads in [cores, 2 * cores].map(|threads| threads.to_string()) {
        // It is quickest with no ignore files to look for, and no lines to count.
        let arguments =
            ["--no-config", "--no-ignore", "--no-line-number", "-j", &threads, "-F", "guid:"];
        processes.push(process(&format!("ripgrep, {threads} threads"), "rg".as_ref(), &arguments));
    }
    let standings = process::race(&mut processes, 9, |_| Ok(()))?;

    let ours = edges(&fs::read(&processes[0].output)?).ok_or("depgraph printed no edges")?;
    for Process { name, output, .. } in &processes[1..] {
        let theirs = joined(&fs::read_to_string(output)?);
        if let Some((from, to)) = ours.symmetric_difference(&theirs).next() {
            return Err(format!("only one of depgraph and {name} has {from} -> {to}").into());
        }
    }
    eprintln!("both found the same {} references", ours.len());
    Ok(standings)
}

fn edges(json: &[u8]) -> Option<Pairs> {
    let printed: serde_json::Value = serde_json::from_slice(json).ok()?;
    let edges = printed["edges"].as_array().filter(|edges| !edges.is_empty())?;
    let pair = |edge: &serde_json::Value| {
        Some((edge["from"].as_str()?.into(), edge["to"].as_str()?.into()))
    };
    edges.iter().map(pair).collect()
}

/// The references in ripgrep's `path:line` rows. This part of the work is not timed.
fn joined(rows: &str) -> Pairs {
    let (mut owners, mut uses) = (HashMap::new(), Vec::new());
    for (file, line) in rows.lines().filter_map(|row| row.split_once(':')) {
        let asset = file.trim_end_matches(".meta");
        match line.strip_prefix("guid: ") {
            Some(guid) => _ = owners.insert(guid, asset),
            None => uses.extend(line.split("guid: ").skip(1).map(|rest| (asset, rest.get(..32)))),
        }
    }
    let pairs = uses.into_iter().filter_map(|(from, guid)| Some((from, *owners.get(guid?)?)));
    pairs.filter(|(from, to)| from != to).map(|(from, to)| (from.into(), to.into())).collect()
}
