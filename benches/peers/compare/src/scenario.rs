//! The scenarios, and who enters each with which settings.

use crate::build::Program;
use crate::generate::{Shape, Work};

pub struct Scenario {
    pub id: String,
    pub required: f64,
    pub work: Work,
    /// Timed frames in a round.
    pub frames: usize,
    /// The first is ours. Other settings of ours may follow: they are shown, and never scored.
    pub entrants: Vec<Entrant>,
}

pub struct Entrant {
    pub name: String,
    pub program: Program,
    pub arguments: Vec<String>,
}

fn entrant(name: &str, program: Program, threads: usize, option: &str) -> Entrant {
    let threads_text = if threads == 1 { "1 thread".into() } else { format!("{threads} threads") };
    let name = [name, option, &threads_text].into_iter().filter(|part| !part.is_empty());
    Entrant {
        name: name.collect::<Vec<_>>().join(", "),
        program,
        arguments: vec![threads.to_string(), option.into()],
    }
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

fn hierarchies(thread_counts: &[usize]) -> Vec<Entrant> {
    let mut entrants: Vec<_> = thread_counts
        .iter()
        .map(|&threads| entrant("depgraph", Program::OursRust, threads, ""))
        .collect();
    entrants.push(entrant("C++ pointer tree", Program::Tree, 1, ""));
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
    let scenario = |id: &str, required, work, frames, entrants| Scenario {
        id: id.into(),
        required,
        work,
        frames,
        entrants,
    };
    let against_loop = vec![
        entrant("depgraph", Program::OursCpp, 1, ""),
        entrant("bare loop", Program::Loop, 1, ""),
    ];
    let mut scenarios = vec![
        scenario("core/full", 10.0, Work::Layers { node_ns: 0.0 }, 11, schedulers(&thread_counts)),
        scenario("core/full-vs-loop", 0.85, Work::Layers { node_ns: 0.0 }, 31, against_loop),
        scenario("core/heavy", 1.0, Work::Layers { node_ns: 2000.0 }, 3, schedulers(&[2])),
        scenario("core/staggered", 0.95, Work::Staggered, 21, schedulers(&[2])),
    ];
    for (name, shape, all, sparse) in [
        ("crowd", Shape::Crowd, 2.5, 4.0),
        ("wide", Shape::Wide, 2.5, 4.0),
        ("deep", Shape::Deep, 2.5, 2.0),
        ("flat", Shape::Flat, 0.8, 4.0),
    ] {
        for (load, required, is_sparse) in [("all", all, false), ("sparse", sparse, true)] {
            let id = format!("scene/{name}-{load}");
            scenarios.push(scenario(
                &id,
                required,
                Work::Scene { shape, is_sparse },
                31,
                hierarchies(&thread_counts),
            ));
        }
    }
    scenarios
}
