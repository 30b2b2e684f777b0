//! Takes one declaration from a correct program, and holds the findings against a naive oracle.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use depgraph_core::Graph;
use depgraph_core::capture::FindingKind::{self, *};

use crate::fixture::threaded;
use crate::program::{Declaration, Program};
use crate::random::Random;

const TICK: Duration = Duration::from_millis(10);

/// The kind, the datum, and the nodes. For an atom only the one to mend counts, since one
/// declaration mends all its pairs.
type Found = BTreeSet<(FindingKind, usize, BTreeSet<usize>)>;

fn cases() -> u64 {
    std::env::var("DEPGRAPH_CASES").map_or(1500, |cases| cases.parse().unwrap())
}

/// Plays a few frames, and returns the findings with each frame's or tick's runs. It also checks
/// that their fixes mend the program.
fn play(
    program: &Program,
    workers: usize,
    most_ticks: usize,
    random: &mut Random,
) -> (Found, Vec<Vec<usize>>) {
    let (mut graph, log) = (threaded(workers), Arc::default());
    graph.set_audit(true).unwrap();
    graph.set_history(random.below(3)).unwrap();
    graph.set_shuffle(random.percent(50).then(|| random.below(1000) as u64)).unwrap();
    let step = random.percent(30).then(|| graph.add_fixed_step("step", TICK, 8).unwrap());
    let nodes = program.build(&mut graph, step, &log);
    let mut frame = |graph: &mut Graph| {
        nodes
            .iter()
            .filter(|_| random.percent(25))
            .for_each(|&node| graph.mark_dirty(node).unwrap());
        let ticks = 1 + random.below(most_ticks) as u32;
        step.into_iter().for_each(|step| graph.advance(step, ticks * TICK).unwrap());
        graph.run().unwrap();
        std::mem::take(&mut *log.lock().unwrap())
    };
    let frames = (0..5).map(|_| frame(&mut graph)).collect();
    let mut found = Found::new();
    for finding in graph.findings() {
        let datum: usize = finding.data().parse().unwrap();
        let numbers =
            finding.nodes().iter().flat_map(|node| nodes.iter().position(|it| it == node));
        let named = numbers.take(if program.data[datum].is_atom { 1 } else { 2 }).collect();
        let kind = if finding.kind() == Luck { Lag } else { finding.kind() };
        assert_eq!(finding.nodes().len(), 2, "{finding:?}");
        assert!(found.insert((kind, datum, named)), "{finding:?} came twice");
    }
    let mut mended = Vec::new();
    while let Some(finding) = graph.findings().iter().find(|it| !it.edits().is_empty()).cloned() {
        assert!(!mended.contains(&finding.to_string()), "{finding:?} outlives its fix");
        mended.push(finding.to_string());
        graph.apply(finding.edits()).unwrap();
        [false, true].into_iter().for_each(|is_on| graph.set_audit(is_on).unwrap());
        (0..5).for_each(|_| _ = frame(&mut graph));
    }
    assert!(graph.findings().is_empty(), "{:?} is left by {mended:?}", graph.findings());
    (found, frames)
}

/// Every pair of uses that ran in one frame with no order, and every write that a sleeper missed.
fn expected(program: &Program, missing: Declaration, frames: &[Vec<usize>]) -> Found {
    let (order, mut found) = (program.order(), Found::new());
    for (datum, shared) in program.data.iter().enumerate() {
        let mut expect = |kind, pair: [usize; 2]| {
            let named = match missing {
                Declaration::Reads { node, .. } | Declaration::Writes { node, .. }
                    if shared.is_atom =>
                {
                    [node].into()
                }
                _ => pair.into(),
            };
            found.insert((kind, datum, named));
        };
        for (number, runs) in frames.iter().enumerate() {
            let turn = |node: usize| runs.iter().position(|&it| it == node);
            for &writer in shared.writers.iter().filter(|&&it| turn(it).is_some()) {
                for &other in shared.writers.iter().filter(|&&it| it > writer && turn(it).is_some())
                {
                    if !order.contains(&(writer, other)) {
                        expect(UnorderedWriters, [writer, other]);
                    }
                }
                for &reader in &shared.readers {
                    if turn(reader).is_some() && !order.contains(&(writer, reader)) {
                        expect(Lag, [reader, writer]);
                    }
                    let has_read = frames[..=number].iter().any(|runs| runs.contains(&reader));
                    if program.on_change[reader] && has_read && turn(reader) < turn(writer) {
                        expect(CannotWake, [reader, writer]);
                    }
                }
            }
        }
    }
    found
}

#[test]
fn correct_program_has_no_finding_on_any_workers() {
    for seed in 0..cases() / 3 {
        let mut random = Random::new(&[seed, 1]);
        let (program, workers) = (Program::random(&mut random), random.one_of([1, 2, 8]));
        assert_eq!(
            play(&program, workers, 3, &mut random).0,
            Found::new(),
            "seed {seed}: {program:#?}"
        );
    }
}

#[test]
fn every_use_that_a_missing_declaration_leaves_unprotected_is_reported_and_no_other() {
    let (mut kinds, mut harmless) = (BTreeSet::new(), 0);
    for seed in 0..cases() {
        let mut random = Random::new(&[seed, 2]);
        let mut program = Program::random(&mut random);
        if program.declarations.is_empty() {
            continue;
        }
        let missing = program.declarations.remove(random.below(program.declarations.len()));
        let (found, frames) = play(&program, 1, 1, &mut random);
        assert_eq!(
            found,
            expected(&program, missing, &frames),
            "seed {seed}, without {missing:?}: {program:?}, {frames:?}"
        );
        harmless += usize::from(found.is_empty());
        kinds.extend(found.into_iter().map(|found| found.0));
    }
    assert_eq!(kinds, [Lag, UnorderedWriters, CannotWake].into());
    assert!(harmless > 0, "some declarations are implied by others");
}
