//! Running one scenario: the entrants take turns, round after round, and their results must agree.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{fs, thread, time::Duration};

use crate::Result;
use crate::build::{Programs, output_folder};
use crate::generate::Work;
use crate::scenario::Scenario;

const ROUNDS: usize = 9;
/// Untimed frames at the start of each turn, which bring an entrant's data back into the caches.
const WARM_UP: usize = 3;

/// Times are microseconds a frame.
pub struct Standings {
    /// For each entrant, the median of its rounds.
    pub medians: Vec<f64>,
    /// These two are from the round with the median ratio.
    pub ours: f64,
    pub peer: f64,
    pub peer_name: String,
}

struct Running(Child, BufReader<ChildStdout>);

impl Running {
    fn ask(&mut self, question: &str) -> Result<Vec<f64>> {
        writeln!(self.0.stdin.as_mut().ok_or("no input")?, "{question}")?;
        let mut line = String::new();
        if self.1.read_line(&mut line)? == 0 {
            return Err(format!("a contender ended early: {}", self.0.wait()?).into());
        }
        Ok(line.split_whitespace().map(str::parse).collect::<std::result::Result<_, _>>()?)
    }
}

impl Drop for Running {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

fn median_by<T>(mut items: Vec<T>, key: impl Fn(&T) -> f64) -> T {
    items.sort_by(|a, b| key(a).total_cmp(&key(b)));
    items.swap_remove(items.len() / 2)
}

pub fn run(scenario: &Scenario, programs: &Programs) -> Result<Standings> {
    let (turn, workload) = (WARM_UP + scenario.frames, output_folder().join("workload"));
    fs::write(
        &workload,
        scenario
            .work
            .words(ROUNDS * turn)
            .into_iter()
            .flat_map(u32::to_ne_bytes)
            .collect::<Vec<_>>(),
    )?;
    let mut running = Vec::new();
    for entrant in &scenario.entrants {
        let mut command = Command::new(&programs[&entrant.program]);
        let mut child = command
            .arg(&workload)
            .args(&entrant.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("no output")?);
        running.push(Running(child, output));
        // An empty turn, which returns once it is set up.
        running.last_mut().ok_or("no entrant")?.ask("time 0 0")?;
    }

    let mut times = vec![Vec::new(); running.len()];
    for round in 0..ROUNDS {
        for (entrant, times) in running.iter_mut().zip(&mut times) {
            // Long enough for the last entrant's threads to stop spinning.
            thread::sleep(Duration::from_millis(10));
            let frames = entrant.ask(&format!("time {} {turn}", round * turn))?;
            times.push(median_by(frames[WARM_UP..].to_vec(), |&time| time));
        }
    }

    let expected = running[0].ask("results")?;
    for (entrant, running) in scenario.entrants.iter().zip(&mut running).skip(1) {
        if let Some(difference) =
            first_difference(scenario.work, &expected, &running.ask("results")?)
        {
            return Err(format!("{} disagrees with depgraph: {difference}", entrant.name).into());
        }
    }

    let medians: Vec<_> =
        times.iter().map(|rounds| median_by(rounds.clone(), |&time| time)).collect();
    let peers = (0..medians.len()).filter(|&index| !scenario.entrants[index].program.is_ours());
    let fastest = peers.min_by(|&a, &b| medians[a].total_cmp(&medians[b])).ok_or("no peer")?;
    let (&ours, &peer) =
        median_by(times[0].iter().zip(&times[fastest]).collect(), |&(ours, peer)| peer / ours);
    Ok(Standings { medians, ours, peer, peer_name: scenario.entrants[fastest].name.clone() })
}

/// Values must be equal. Worlds differ by rounding, since the peers fuse multiplies and adds.
fn first_difference(work: Work, ours: &[f64], theirs: &[f64]) -> Option<String> {
    if ours.is_empty() || ours.len() != theirs.len() {
        return Some(format!("{} numbers against {}", theirs.len(), ours.len()));
    }
    let (size, tolerance) = if matches!(work, Work::Scene { .. }) { (12, 1e-3) } else { (1, 0.0) };
    let agree = |(ours, theirs): (&[f64], &[f64])| {
        let largest = ours.iter().fold(0.0, |largest, number| number.abs().max(largest));
        ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= tolerance * largest)
    };
    let node = ours.chunks(size).zip(theirs.chunks(size)).position(|pair| !agree(pair))?;
    Some(format!(
        "node {node} is {:?}, not {:?}",
        &theirs[node * size..][..size],
        &ours[node * size..][..size]
    ))
}
