//! Other valid orders.

use std::collections::BTreeSet;
use std::sync::Arc;

use depgraph_core::Graph;

use crate::fixture::{Log, Outcome, threaded};
use crate::program::Program;
use crate::random::Random;

/// `b` needs `a`, and `c` is free, so it can also come after `b`, a level above it.
fn orders(seed: Option<u64>) -> Vec<String> {
    let (mut graph, log) = (Graph::new(), Log::default());
    let [a, b, _] = ["a", "b", "c"].map(|name| log.every_frame(&mut graph, name));
    graph.depend(b, a).unwrap();
    graph.set_shuffle(seed).unwrap();
    (0..40).map(|_| log.frame(&mut graph)).collect()
}

#[test]
fn seeded_shuffle_gives_every_valid_order_repeatably() {
    let seen: BTreeSet<_> = orders(Some(7)).into_iter().collect();
    assert_eq!(seen, ["a b c", "a c b", "c a b"].map(String::from).into());
    assert_eq!(orders(Some(7)), orders(Some(7)));
    assert_ne!(orders(Some(7)), orders(Some(8)));
    assert!(orders(None).iter().all(|order| order == "a c b"));
}

#[test]
fn order_says_what_ran_and_is_canonical_once_the_shuffle_is_off() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    ["a", "b", "c", "d"].into_iter().for_each(|name| _ = log.every_frame(&mut graph, name));
    let canonical = graph.order();
    graph.set_shuffle(Some(3))?;
    let ran = log.frame(&mut graph);
    let listed: Vec<_> =
        graph.order().nodes().iter().map(|&node| graph.name(node).unwrap()).collect();
    assert_eq!(ran, listed.join(" "));
    graph.set_shuffle(None)?;
    assert_eq!(graph.order(), canonical);
    Ok(())
}

#[test]
fn shuffled_programs_run_the_same_nodes_and_keep_every_declared_order() {
    for seed in 0..300 {
        let mut random = Random::new(&[seed, 3]);
        let program = Program::random(&mut random);
        let [plain, shuffled] = [None, Some(seed)].map(|shuffle| {
            let (mut graph, log) = (threaded(1 + seed as usize % 3), Arc::default());
            let nodes = program.build(&mut graph, None, &log);
            graph.set_shuffle(shuffle).unwrap();
            let frame = |number: usize| {
                graph.mark_dirty(nodes[number % nodes.len()]).unwrap();
                graph.run().unwrap();
                let runs: Vec<usize> = std::mem::take(&mut *log.lock().unwrap());
                let order = program.order();
                assert!(
                    (0..runs.len())
                        .all(|at| runs[..at].iter().all(|&it| !order.contains(&(runs[at], it))))
                );
                runs.into_iter().collect::<BTreeSet<_>>()
            };
            (0..4).map(frame).collect::<Vec<_>>()
        });
        assert_eq!(plain, shuffled, "seed {seed}");
    }
}
