//! Timing whole processes, which take turns round after round.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Result;
use crate::race::{Standings, median, median_by};

pub struct Process {
    pub name: String,
    pub command: Command,
    /// The file that gets its standard output.
    pub output: PathBuf,
}

impl Process {
    /// Runs it to its end, and gives the microseconds that it took.
    pub fn run(&mut self) -> Result<f64> {
        self.command.stdin(Stdio::null()).stdout(File::create(&self.output)?);
        let (start, name) = (Instant::now(), &self.name);
        let status =
            self.command.status().map_err(|error| format!("cannot run {name}: {error}"))?;
        let time = start.elapsed().as_secs_f64() * 1e6;
        if status.success() { Ok(time) } else { Err(format!("{name} failed: {status}").into()) }
    }
}

/// The first process is ours. `prepare` is called, untimed, with the index of each that is about
/// to run. One more round comes first, untimed, to fill the disk cache.
pub fn race(
    processes: &mut [Process],
    rounds: usize,
    mut prepare: impl FnMut(usize) -> Result<()>,
) -> Result<Standings> {
    let mut times = vec![Vec::new(); processes.len()];
    for round in 0..=rounds {
        for (index, process) in processes.iter_mut().enumerate() {
            prepare(index)?;
            let time = process.run()?;
            times[index].extend((round > 0).then_some(time));
        }
    }
    standings(processes.iter().map(|it| &*it.name), &times)
}

/// `times` has those of each side, by round.
pub fn standings<'a>(
    names: impl IntoIterator<Item = &'a str>,
    times: &[Vec<f64>],
) -> Result<Standings> {
    let named = names.into_iter().zip(times);
    let medians: Vec<_> =
        named.map(|(name, times)| (name.to_owned(), median(times.clone()))).collect();
    let fastest = (1..medians.len()).min_by(|&a, &b| medians[a].1.total_cmp(&medians[b].1));
    let fastest = fastest.ok_or("no peer")?;
    let pairs = times[0].iter().zip(&times[fastest]).collect();
    let (&ours, &peer) = median_by(pairs, |&(ours, peer)| peer / ours);
    Ok(Standings {
        peer_name: medians[fastest].0.clone(),
        medians,
        ours,
        peer,
        one_thread: None,
        worst: None,
    })
}
