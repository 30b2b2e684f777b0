//! The scenarios, and who enters each with which settings.

use std::path::Path;

use crate::build::Program;
use crate::generate::bake::{OPAQUE, SHADERS};
use crate::generate::{Work, graph, scene};
use crate::race::Standings;
use crate::{Result, bake, scan, stream};

pub struct Scenario {
    pub id: String,
    /// The least ratio of the peer's time to ours.
    pub required: f64,
    pub contest: Contest,
}

pub enum Contest {
    Frames(Frames),
    /// Whole processes, timed by [`crate::process::race`]. It is given the `depgraph` command.
    Processes(fn(&Path) -> Result<Standings>),
    /// Both sides run in this process.
    Here(fn() -> Result<Standings>),
}

/// Frames, which contenders run and time when asked.
pub struct Frames {
    pub work: Work,
    pub score: Score,
    /// The first is ours. Other settings of ours may follow: they are shown, and not scored.
    pub entrants: Vec<Entrant>,
}

impl Scenario {
    pub fn programs(&self) -> Vec<Program> {
        match &self.contest {
            Contest::Frames(frames) => {
                frames.entrants.iter().map(|entrant| entrant.program).collect()
            }
            Contest::Processes(_) => vec![Program::Command],
            Contest::Here(_) => Vec::new(),
        }
    }
}

/// What a round is, with its number of timed frames.
#[derive(Clone, Copy)]
pub enum Score {
    /// Each round goes on from the last, and counts by its median frame.
    Median(usize),
    /// Each round goes on from the last, and all its frames count, by their mean.
    Running(usize),
    /// Each round plays the same frames from a fresh start, and counts by their mean. So every
    /// round pays for the tidying that only some frames do.
    Mean(usize),
}

pub struct Entrant {
    pub name: String,
    pub program: Program,
    pub threads: usize,
    pub option: String,
    pub is_peer: bool,
}

fn entrant(name: &str, program: Program, threads: usize, option: &str) -> Entrant {
    let threads_text = if threads == 1 { "1 thread".into() } else { format!("{threads} threads") };
    let parts = [name, option, &threads_text].into_iter().filter(|part| !part.is_empty());
    let (is_peer, name) = (name != "depgraph", parts.collect::<Vec<_>>().join(", "));
    Entrant { name, program, threads, option: option.into(), is_peer }
}

fn schedulers(thread_counts: &[usize]) -> Vec<Entrant> {
    let settings = |&threads: &usize| {
        [
            entrant("depgraph", Program::OursCpp, threads, ""),
            entrant("Taskflow", Program::Taskflow, threads, ""),
            entrant("oneTBB", Program::Tbb, threads, "queueing"),
            entrant("oneTBB", Program::Tbb, threads, "lightweight"),
        ]
    };
    thread_counts.iter().flat_map(settings).collect()
}

/// Taskflow's `erase` searches all tasks, so it may also keep a removed task and use it again.
fn edited_schedulers(thread_counts: &[usize]) -> Vec<Entrant> {
    let reusing = |&threads: &usize| entrant("Taskflow", Program::Taskflow, threads, "reuse");
    schedulers(thread_counts).into_iter().chain(thread_counts.iter().map(reusing)).collect()
}

fn hierarchies(thread_counts: &[usize]) -> Vec<Entrant> {
    let mut entrants: Vec<_> = thread_counts
        .iter()
        .map(|&threads| entrant("depgraph", Program::OursRust, threads, ""))
        .collect();
    entrants.extend(
        ["walk", "list"].map(|option| entrant("C++ pointer tree", Program::Tree, 1, option)),
    );
    // Bevy's serial build has no static optimisation to gain from.
    entrants.push(entrant("Bevy serial", Program::BevySerial, 1, "dynamic"));
    for &threads in thread_counts {
        entrants.extend(
            ["static", "dynamic"]
                .map(|option| entrant("Bevy", Program::BevyThreaded, threads, option)),
        );
    }
    entrants
}

pub fn all() -> Vec<Scenario> {
    let mut thread_counts = vec![std::thread::available_parallelism().map_or(1, usize::from), 1];
    thread_counts.dedup();
    let bare_paths = graphs(&thread_counts).into_iter().chain(scenes(&thread_counts));
    let streaming =
        Scenario { id: "assets/stream".into(), required: 3.0, contest: Contest::Here(stream::run) };
    games().into_iter().chain(bare_paths).chain([streaming]).chain(processes()).collect()
}

fn games() -> Vec<Scenario> {
    use Program::{OursBattleRust as Rust, OursGameCpp as Cpp};

    // Each has the most that it may cost, our program, its threads, and the words of its game.
    let against_hand = [
        ("battle", 2.0, Cpp, 1, "battle"),
        ("battle-churn", 2.5, Cpp, 1, "battle churn"),
        ("battle-quiet", 1.5, Cpp, 1, "battle quiet"),
        ("battle-idle", 1.0, Cpp, 1, "battle idle"),
        ("battle-step", 2.0, Cpp, 1, "battle step"),
        ("battle-rust", 2.0, Rust, 1, "battle"),
        ("battle-workers", 2.0 / 1.3, Cpp, 2, "battle"),
        ("moving-root", 2.5, Cpp, 1, "battle root"),
        ("own-nodes", 2.5, Cpp, 1, "battle own"),
        ("own-on-change", 2.5, Cpp, 1, "battle own on-change"),
        ("own-quiet", 2.5, Cpp, 1, "battle own on-change quiet"),
        ("own-nodes-rust", 2.5, Rust, 1, "battle own"),
        ("own-on-change-rust", 2.5, Rust, 1, "battle own on-change"),
        ("own-quiet-rust", 2.5, Rust, 1, "battle own on-change quiet"),
        ("chains", 2.5, Cpp, 1, "chains"),
        ("characters", 1.5, Cpp, 1, "characters"),
        ("characters-shuffled", 1.5, Cpp, 1, "characters shuffled"),
        ("rates", 1.0, Cpp, 1, "rates"),
        ("rollback", 2.0, Cpp, 1, "battle rollback"),
        ("calls", 1.5, Cpp, 1, "calls"),
        ("cull", 0.2, Cpp, 1, "cull"),
        // This is what it cost in the first release, which tested every prop.
        ("cull-moving", 0.8, Cpp, 1, "cull moving"),
    ];
    let scenario = |name, required, ours, peer| Scenario {
        id: format!("game/{name}"),
        required,
        contest: Contest::Frames(Frames {
            work: Work::Game,
            score: Score::Running(8),
            entrants: vec![ours, peer],
        }),
    };
    let mut scenarios = Vec::from(against_hand.map(|(name, cost, program, threads, words)| {
        let hand = Entrant { name: "by hand".into(), ..entrant("", Program::HandGame, 1, words) };
        scenario(name, 1.0 / cost, entrant("depgraph", program, threads, words), hand)
    }));
    let [one, two] = [1, 2].map(|threads| entrant("depgraph", Cpp, threads, "battle"));
    scenarios.push(scenario("two-workers-vs-one", 1.3, two, Entrant { is_peer: true, ..one }));
    scenarios
}

fn processes() -> [Scenario; 6] {
    let scenario = |id: &str, required, run| Scenario {
        id: id.into(),
        required,
        contest: Contest::Processes(run),
    };
    [
        scenario("assets/scan", 0.4, scan::run),
        scenario("bake/noop", 2.5, |it| bake::noop(it, OPAQUE)),
        scenario("bake/noop-scanned", 2.0, |it| bake::noop(it, SHADERS)),
        scenario("bake/watch", 10.0, bake::watch),
        scenario("bake/one-change", 2.0, bake::one_change),
        scenario("bake/full", 1.0, bake::full),
    ]
}

fn graphs(thread_counts: &[usize]) -> Vec<Scenario> {
    use Score::{Mean, Median};
    use graph::Load::{Churn, Sparse, Steady};
    use graph::Shape::{Layers, Staggered};

    let bare = vec![
        entrant("depgraph", Program::OursCpp, 1, ""),
        entrant("bare loop", Program::Loop, 1, ""),
    ];
    let incremental = vec![
        entrant("depgraph", Program::OursCpp, 1, "on-change"),
        entrant("incremental", Program::Incremental, 1, "map"),
        entrant("incremental", Program::Incremental, 1, "fold"),
        entrant("salsa", Program::Salsa, 1, ""),
    ];
    let orders = vec![
        entrant("depgraph", Program::OursCpp, 1, "no-run"),
        entrant("petgraph Acyclic", Program::Petgraph, 1, "inputs-first"),
        entrant("petgraph Acyclic", Program::Petgraph, 1, "dependents-first"),
    ];
    let (light, heavy) = (Layers { node_ns: 0.0 }, Layers { node_ns: 2000.0 });
    let scenarios = [
        ("full", 20.0, light, Steady, Median(11), schedulers(thread_counts)),
        ("full-vs-loop", 0.85, light, Steady, Median(31), bare),
        ("sparse", 5.0, light, Sparse, Median(21), incremental),
        ("edits", 3.0, light, Churn, Mean(120), orders),
        ("churn", 12.0, light, Churn, Median(9), edited_schedulers(thread_counts)),
        ("heavy", 1.1, heavy, Steady, Median(3), schedulers(&[2])),
        ("staggered", 0.95, Staggered, Steady, Median(21), schedulers(&[2])),
    ];
    let scenario = |(name, required, shape, load, score, entrants)| {
        let (id, work) = (format!("core/{name}"), Work::Graph(shape, load));
        Scenario { id, required, contest: Contest::Frames(Frames { work, score, entrants }) }
    };
    scenarios.map(scenario).into()
}

fn scenes(thread_counts: &[usize]) -> Vec<Scenario> {
    use scene::Load::{Aged, All, Churn, Sparse};
    use scene::Shape::{Crowd, Deep, Flat, Wide};

    let scenarios = [
        ("crowd-all", 2.5, Crowd, All),
        ("crowd-sparse", 1.5, Crowd, Sparse),
        ("crowd-churn", 1.5, Crowd, Churn),
        ("crowd-aged", 2.5, Crowd, Aged),
        ("wide-all", 2.5, Wide, All),
        ("wide-sparse", 1.5, Wide, Sparse),
        ("wide-churn", 1.5, Wide, Churn),
        ("deep-all", 2.5, Deep, All),
        ("deep-sparse", 1.5, Deep, Sparse),
        ("deep-churn", 1.0, Deep, Churn),
        ("flat-all", 1.5, Flat, All),
        ("flat-sparse", 1.0, Flat, Sparse),
    ];
    let scenario = |(name, required, shape, load)| Scenario {
        id: format!("scene/{name}"),
        required,
        contest: Contest::Frames(Frames {
            work: Work::Scene(shape, load),
            score: match load {
                Churn => Score::Mean(120),
                // These frames vary with what is picked, and are short.
                Sparse => Score::Median(101),
                All | Aged => Score::Median(31),
            },
            entrants: hierarchies(thread_counts),
        }),
    };
    scenarios.map(scenario).into()
}
