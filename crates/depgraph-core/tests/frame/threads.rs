//! Which thread runs what.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use depgraph_core::{Graph, Job, JobSystem};

use crate::fixture::{COSTLY, Outcome, Rendezvous, graph_on, on_any_workers, threaded};

/// Counts offers, runs none, and has a clock that only the nodes move.
#[derive(Default)]
struct Meter {
    offers: AtomicUsize,
    nanoseconds: AtomicU64,
}

impl JobSystem for Meter {
    fn workers(&self) -> usize {
        8
    }

    fn offer(&self, _: Job) {
        self.offers.fetch_add(1, Relaxed);
    }

    fn now(&self) -> Option<u64> {
        Some(self.nanoseconds.load(Relaxed))
    }
}

#[test]
fn no_thread_is_used_unless_asked() -> Outcome {
    let (mut graph, threads) = (Graph::new(), Arc::new(Mutex::new(Vec::new())));
    for _ in 0..16 {
        let threads = Arc::clone(&threads);
        graph.node("costly").cost(COSTLY).add(move |f| {
            f.parallel_for(4, 1, |_, worker| {
                threads.lock().unwrap().push((thread::current().id(), worker))
            });
        })?;
    }
    graph.run()?;
    assert_eq!(graph.workers(), 1);
    assert_eq!(*threads.lock().unwrap(), [(thread::current().id(), 0); 64]);
    Ok(())
}

#[test]
fn small_work_stays_on_the_caller() -> Outcome {
    let meter = Arc::new(Meter::default());
    let mut graph = graph_on(Arc::clone(&meter));
    for _ in 0..100 {
        let meter = Arc::clone(&meter);
        graph.node("cheap").add(move |f| {
            f.parallel_for(8, 8, |_, _| _ = meter.nanoseconds.fetch_add(10, Relaxed));
        })?;
    }
    (0..50).try_for_each(|_| graph.run())?;
    assert_eq!((meter.nanoseconds.load(Relaxed), meter.offers.load(Relaxed)), (50_000, 0));
    Ok(())
}

#[test]
fn cost_is_learnt_from_the_clock_and_unlearnt() -> Outcome {
    let meter = Arc::new(Meter::default());
    let mut graph = graph_on(Arc::clone(&meter));
    let cost = graph.atom("cost", 0);
    for _ in 0..4 {
        let meter = Arc::clone(&meter);
        graph
            .node("unhinted")
            .reads(cost)
            .add(move |f| _ = meter.nanoseconds.fetch_add(*f.get(cost), Relaxed))?;
    }
    for (nanoseconds, is_shared) in [(1_000_000, true), (10, false), (1_000_000, true)] {
        graph.set(cost, nanoseconds)?;
        (0..64).try_for_each(|_| graph.run())?;
        meter.offers.store(0, Relaxed);
        graph.run()?;
        assert_eq!(meter.offers.load(Relaxed) > 0, is_shared, "at {nanoseconds} ns");
    }
    Ok(())
}

#[test]
fn costly_nodes_run_at_once() -> Outcome {
    for workers in [2, 8] {
        let mut graph = threaded(workers);
        let all = graph.atom("all", Rendezvous::of(0));
        for _ in 0..workers {
            graph.node("costly").cost(COSTLY).reads(all).add(move |f| f.get(all).meet())?;
        }
        for _ in 0..20 {
            graph.set(all, Rendezvous::of(workers))?;
            assert_eq!(graph.run(), Ok(()));
        }
    }
    Ok(())
}

#[test]
fn unrelated_chain_overtakes_a_blocked_costly_node() -> Outcome {
    for (workers, cost) in [(2, COSTLY), (2, Duration::ZERO), (8, COSTLY), (8, Duration::ZERO)] {
        let mut graph = threaded(workers);
        let (both, done) = (graph.atom("both", Rendezvous::of(0)), graph.atom("done", false));
        graph.node("blocked").cost(COSTLY).reads(both).writes(done).add(move |f| {
            f.get(both).meet();
            f.set(done, true);
        })?;
        graph.node("behind").reads(done).add(move |f| assert!(f.get(done)))?;
        let mut last = graph.node("head").cost(cost).add(|_| {})?;
        for _ in 0..10 {
            last = graph.node("link").cost(cost).depends_on(last).add(|_| {})?;
        }
        graph
            .node("tail")
            .cost(cost)
            .depends_on(last)
            .reads(both)
            .add(move |f| f.get(both).meet())?;
        for _ in 0..20 {
            graph.set(both, Rendezvous::of(2))?;
            graph.set(done, false)?;
            assert_eq!(graph.run(), Ok(()));
        }
    }
    Ok(())
}

#[test]
fn no_two_running_nodes_have_one_worker_index() {
    on_any_workers(|mut graph| {
        let busy: Arc<[_]> = (0..graph.workers()).map(|_| AtomicBool::new(false)).collect();
        for index in 0..200 {
            let (busy, cost) =
                (Arc::clone(&busy), if index % 4 == 0 { COSTLY } else { COSTLY / 500 });
            graph.node("node").cost(cost).add(move |f| {
                assert!(!busy[f.worker()].swap(true, Relaxed));
                thread::yield_now();
                busy[f.worker()].store(false, Relaxed);
            })?;
        }
        (0..3).try_for_each(|_| graph.run())
    });
}

#[test]
fn pinned_nodes_run_on_the_calling_thread() {
    on_any_workers(|mut graph| {
        let (caller, group) = (thread::current().id(), graph.add_loop("loop", 1)?);
        for index in 0..40 {
            let free = graph.node("free").cost(COSTLY).add(|_| thread::yield_now())?;
            let node = graph.node("pinned").pinned().depends_on(free).cost(COSTLY * (index % 2));
            let node = if index % 5 == 0 { node.group(group) } else { node };
            node.add(move |_| assert_eq!(thread::current().id(), caller))?;
        }
        (0..10).try_for_each(|_| graph.run())
    });
}

#[test]
fn more_costly_nodes_than_the_window_tracks_each_run_once_and_in_order() -> Outcome {
    let mut graph = threaded(4);
    let mut atoms = Vec::new();
    for (layer, width) in [1, 300, 2000, 3, 600, 2000].into_iter().enumerate() {
        let inputs = std::mem::take(&mut atoms);
        for index in 0..width {
            let (own, input) =
                (graph.atom("count", 0), inputs.get(index % inputs.len().max(1)).copied());
            let node = input
                .into_iter()
                .fold(graph.node("node").writes(own), |node, input| node.reads(input));
            let cost = if (index + layer) % 7 == 6 { COSTLY / 1000 } else { COSTLY };
            node.cost(cost).add(move |f| {
                *f.get_mut(own) += 1;
                assert!(input.is_none_or(|input| f.get(input) == f.get(own)));
            })?;
            atoms.push(own);
        }
    }
    (0..20).try_for_each(|_| graph.run())?;
    assert!(atoms.into_iter().all(|atom| graph.get(atom) == Ok(&20)));
    Ok(())
}
