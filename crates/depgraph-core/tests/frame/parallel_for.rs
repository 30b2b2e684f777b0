//! Parallel work inside a node.

use std::sync::Mutex;

use depgraph_core::{Pool, internal::Workers};
use insta::assert_snapshot;

use crate::fixture::{Outcome, Rendezvous, on_any_workers, threaded};

#[test]
fn ranges_cover_every_index_once_and_are_the_same_for_any_worker_count() {
    let max = usize::MAX;
    let hundreds: Vec<_> = (0..100).map(|piece| (piece * 100, piece * 100 + 100)).collect();
    for (count, grain, expected) in [
        (0, 4, vec![]),
        (3, 0, vec![(0, 1), (1, 2), (2, 3)]),
        (3, max, vec![(0, 3)]),
        (10, 4, vec![(0, 4), (4, 8), (8, 10)]),
        (max, max - 1, vec![(0, max - 1), (max - 1, max)]),
        (10_000, 100, hundreds),
    ] {
        on_any_workers(|mut graph| {
            let ranges = graph.atom("ranges", Vec::new());
            graph.node("split").writes(ranges).add(move |f| {
                let seen = Mutex::new(Vec::new());
                f.parallel_for(count, grain, |range, _| {
                    seen.lock().unwrap().push((range.start, range.end))
                });
                f.set(ranges, seen.into_inner().unwrap());
            })?;
            graph.run()?;
            graph.get_mut(ranges)?.sort_unstable();
            assert_eq!(graph.get(ranges)?, &expected);
            Ok(())
        });
    }
}

#[test]
fn pieces_run_at_once_each_with_its_own_worker_index() -> Outcome {
    let mut graph = threaded(4);
    let indices = graph.atom("indices", Vec::new());
    graph.node("split").writes(indices).add(move |f| {
        let (all, seen) = (Rendezvous::of(4), Mutex::new(Vec::new()));
        f.parallel_for(4, 1, |_, worker| {
            seen.lock().unwrap().push(worker);
            all.meet();
        });
        f.set(indices, seen.into_inner().unwrap());
    })?;
    for _ in 0..10 {
        graph.run()?;
        graph.get_mut(indices)?.sort_unstable();
        assert_eq!(graph.get(indices)?, &[0, 1, 2, 3]);
    }
    Ok(())
}

#[test]
fn panic_in_a_piece_fails_its_node_and_the_next_frame_works() {
    on_any_workers(|mut graph| {
        let bad = graph.atom("bad", 17);
        graph.node("split").reads(bad).add(move |f| {
            let bad = *f.get(bad);
            f.parallel_for(64, 1, |range, _| assert!(range.start != bad, "piece {bad}"));
        })?;
        assert_snapshot!(graph.run().unwrap_err(), @"split failed: panic: piece 17");
        graph.set(bad, 64)?;
        graph.run()
    });
}

#[test]
fn of_several_panics_the_first_piece_is_reported_whatever_the_timing() -> Outcome {
    let mut graph = threaded(2);
    graph.node("split").add(|f| {
        // The third piece starts only after the second has been handed back.
        let third = Rendezvous::of(2);
        f.parallel_for(3, 1, |range, _| {
            if range.start != 1 {
                third.meet();
            }
            panic!("piece {}", range.start);
        });
    })?;
    assert_snapshot!(graph.run().unwrap_err(), @"split failed: panic: piece 0");
    Ok(())
}

#[test]
fn workers_split_work_outside_any_graph_and_inside_their_own_pieces() {
    let (workers, cells) = (Workers::new(Pool::new(4).unwrap()), Mutex::new([[0; 16]; 16]));
    workers.parallel_for(16, 1, |row| {
        workers.parallel_for(16, 1, |column| cells.lock().unwrap()[row.start][column.start] += 1);
    });
    assert_eq!(cells.into_inner().unwrap(), [[1; 16]; 16]);
}
