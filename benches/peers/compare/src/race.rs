//! Running one scenario: the entrants take turns, round after round, and their results must agree.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{fs, thread, time::Duration};

use crate::Result;
use crate::build::{Programs, output_folder};
use crate::generate::Work;
use crate::scenario::{Entrant, Frames, Score};

const ROUNDS: usize = 9;
/// After this many rounds, a peer sits out the rest if its best is `HOPELESS` times that of a peer
/// with no more threads.
const HEATS: usize = 2;
const HOPELESS: f64 = 2.5;
/// Untimed frames at the start of each turn, which bring an entrant's data back into the caches.
const WARM_UP: usize = 3;

/// Times are microseconds a frame.
pub struct Standings {
    /// Each entrant's name, and the median of its rounds.
    pub medians: Vec<(String, f64)>,
    /// These two are from the round with the median ratio.
    pub ours: f64,
    pub peer: f64,
    pub peer_name: String,
    /// For a scene: the ratio with ours and the peers all on one thread.
    pub one_thread: Option<f64>,
    /// For a scene under churn.
    pub worst: Option<Worst>,
}

/// Our slowest frame and our full update. A frame counts by its median over the rounds.
pub struct Worst {
    pub frame: f64,
    pub full_update: f64,
}

struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
    /// What each frame of the prelude took.
    prelude: Vec<f64>,
}

impl Running {
    /// Returns once the entrant is set up, and through the prelude.
    fn start(entrant: &Entrant, programs: &Programs, file: &Path, work: Work) -> Result<Self> {
        let mut command = Command::new(&programs[&entrant.program]);
        command.arg(file).arg(entrant.threads.to_string()).arg(&entrant.option);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("no output")?);
        let mut running = Self { child, output, prelude: Vec::new() };
        running.prelude = running.ask(&format!("time 0 {}", work.prelude()))?;
        Ok(running)
    }

    fn ask(&mut self, question: &str) -> Result<Vec<f64>> {
        writeln!(self.child.stdin.as_mut().ok_or("no input")?, "{question}")?;
        let mut line = String::new();
        if self.output.read_line(&mut line)? == 0 {
            return Err(format!("a contender ended early: {}", self.child.wait()?).into());
        }
        Ok(line.split_whitespace().map(str::parse).collect::<std::result::Result<_, _>>()?)
    }
}

impl Drop for Running {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

pub fn median_by<T>(mut items: Vec<T>, key: impl Fn(&T) -> f64) -> T {
    items.sort_by(|a, b| key(a).total_cmp(&key(b)));
    items.swap_remove(items.len() / 2)
}

pub fn median(times: impl IntoIterator<Item = f64>) -> f64 {
    median_by(times.into_iter().collect(), |&time| time)
}

/// An entrant, and what it has done so far.
struct Lane<'a> {
    entrant: &'a Entrant,
    running: Running,
    /// By round: its frames, and its score.
    frames: Vec<Vec<f64>>,
    scores: Vec<f64>,
    is_out: bool,
}

impl Lane<'_> {
    fn is_peer(&self) -> bool {
        self.entrant.is_peer
    }

    fn best(&self) -> f64 {
        self.scores.iter().copied().fold(f64::MAX, f64::min)
    }

    fn median(&self) -> f64 {
        median(self.scores.clone())
    }
}

pub fn run(frames: &Frames, programs: &Programs) -> Result<Standings> {
    let Frames { work, score, ref entrants } = *frames;
    let (Score::Median(timed) | Score::Running(timed) | Score::Mean(timed)) = score;
    let (turn, restarts) = (WARM_UP + timed, matches!(score, Score::Mean(_)));
    let file = output_folder().join("workload");
    fs::write(&file, work.bytes(if restarts { 1 } else { ROUNDS }, turn))?;
    let mut lanes = Vec::new();
    for entrant in entrants {
        let running = Running::start(entrant, programs, &file, work)?;
        lanes.push(Lane { entrant, running, frames: vec![], scores: vec![], is_out: false });
    }

    let mut our_preludes = Vec::new();
    for round in 0..ROUNDS {
        if round == HEATS {
            let peers = lanes.iter().filter(|lane| lane.is_peer());
            let bests: Vec<_> = peers.map(|lane| (lane.entrant.threads, lane.best())).collect();
            let is_hopeless = |lane: &Lane| {
                let mut rivals =
                    bests.iter().filter(|(threads, _)| *threads <= lane.entrant.threads);
                lane.is_peer() && rivals.any(|(_, best)| lane.best() > HOPELESS * best)
            };
            retire(work, &mut lanes, is_hopeless)?;
        }
        for lane in lanes.iter_mut().filter(|lane| !lane.is_out) {
            // Long enough for the last entrant's threads to stop spinning.
            thread::sleep(Duration::from_millis(10));
            if restarts && round > 0 {
                lane.running = Running::start(lane.entrant, programs, &file, work)?;
            }
            let first = work.prelude() + if restarts { 0 } else { round * turn };
            let frames = lane.running.ask(&format!("time {first} {turn}"))?.split_off(WARM_UP);
            lane.scores.push(match score {
                Score::Median(_) => median(frames.clone()),
                Score::Running(_) | Score::Mean(_) => frames.iter().sum::<f64>() / timed as f64,
            });
            lane.frames.push(frames);
        }
        our_preludes.extend(lanes[0].running.prelude.iter().skip(WARM_UP));
    }
    retire(work, &mut lanes, |_| true)?;

    let (ours, peer, fastest) = median_round(&lanes, usize::MAX).ok_or("no peer")?;
    let one_thread = median_round(&lanes, 1).filter(|_| matches!(work, Work::Scene(..)));
    let one_thread = one_thread.map(|(ours, peer, _)| peer / ours);
    let worst = (restarts && !our_preludes.is_empty()).then(|| {
        let typical = |frame: usize| median(lanes[0].frames.iter().map(|round| round[frame]));
        let frame = (0..timed).map(typical).fold(0.0, f64::max);
        Worst { frame, full_update: median(our_preludes) }
    });
    let medians = lanes.iter().map(|lane| (lane.entrant.name.clone(), lane.median())).collect();
    Ok(Standings { medians, ours, peer, peer_name: fastest.name.clone(), one_thread, worst })
}

/// Of the entrants with at most so many threads: our time and the fastest peer's in the round with
/// the median ratio, and that peer.
fn median_round<'a>(lanes: &[Lane<'a>], threads: usize) -> Option<(f64, f64, &'a Entrant)> {
    let finalists =
        lanes.iter().filter(|lane| lane.entrant.threads <= threads && lane.scores.len() == ROUNDS);
    let ours = finalists.clone().find(|lane| !lane.is_peer())?;
    let peers = finalists.filter(|lane| lane.is_peer());
    let fastest = peers.min_by(|a, b| a.median().total_cmp(&b.median()))?;
    let rounds = ours.scores.iter().zip(&fastest.scores).collect();
    let (&ours, &peer) = median_by(rounds, |&(ours, peer)| peer / ours);
    Some((ours, peer, fastest.entrant))
}

/// Takes the chosen entrants out of the race, once their results are found to agree with ours.
fn retire(work: Work, lanes: &mut [Lane], is_chosen: impl Fn(&Lane) -> bool) -> Result<()> {
    let (ours, others) = lanes.split_first_mut().ok_or("no entrant")?;
    let expected = ours.running.ask("results")?;
    for lane in others.iter_mut().filter(|lane| !lane.is_out && is_chosen(lane)) {
        if let Some(difference) = first_difference(work, &expected, &lane.running.ask("results")?) {
            let name = &lane.entrant.name;
            return Err(format!("{name} disagrees with depgraph: {difference}").into());
        }
        lane.is_out = true;
    }
    Ok(())
}

/// Values must be equal. Worlds differ by rounding, since the peers fuse multiplies and adds.
fn first_difference(work: Work, ours: &[f64], theirs: &[f64]) -> Option<String> {
    if ours.is_empty() || ours.len() != theirs.len() {
        return Some(format!("{} numbers against {}", theirs.len(), ours.len()));
    }
    let size = if matches!(work, Work::Graph(..)) { 1 } else { 12 };
    let agree = |ours: &[f64], theirs: &[f64]| {
        let tolerance = match work {
            Work::Graph(..) => 0.0,
            Work::Scene(..) => {
                1e-3 * ours.iter().fold(0.0, |largest, number| number.abs().max(largest))
            }
            Work::Game => 0.05,
        };
        ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= tolerance)
    };
    // Rounding decides a look straight up or down, and a prop on the very edge of the view.
    let used = ours.chunks(size).filter(|row| row.iter().any(|&number| number != 0.0)).count();
    let excused = if matches!(work, Work::Game) { used / 500 } else { 0 };
    let rows = ours.chunks(size).zip(theirs.chunks(size)).enumerate();
    let (node, _) = rows.filter(|(_, (ours, theirs))| !agree(ours, theirs)).nth(excused)?;
    Some(format!(
        "node {node} is {:?}, not {:?}",
        &theirs[node * size..][..size],
        &ours[node * size..][..size]
    ))
}
