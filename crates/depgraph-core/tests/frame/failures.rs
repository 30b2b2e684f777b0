//! Nodes that fail or panic.

use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};

use depgraph_core::{Edit, ErrorKind, Graph};
use insta::assert_snapshot;

use crate::fixture::{COSTLY, Log, Outcome, on_any_workers};

#[test]
fn panic_skips_dependents_and_the_next_frame_works() {
    on_any_workers(|mut graph| {
        let (tries, log) = (graph.atom("tries", 0), Log::default());
        let flaky = graph.node("flaky").cost(COSTLY).on_change().writes(tries).add(move |f| {
            *f.get_mut(tries) += 1;
            assert!(*f.get(tries) > 1, "not yet");
        })?;
        let reader = graph.node("reader").reads(tries).add(log.body("reader"))?;
        graph.node("indirect").depends_on(reader).add(log.body("indirect"))?;
        log.every_frame(&mut graph, "unrelated");

        let error = graph.run().unwrap_err();
        assert_snapshot!(error, @"flaky failed: panic: not yet");
        assert_eq!((error.kind(), error.nodes()), (ErrorKind::Frame, &[flaky][..]));
        assert_eq!((log.sorted().as_str(), graph.get(tries)?), ("unrelated", &1));

        graph.run()?;
        assert_eq!(log.sorted(), "indirect reader unrelated");
        graph.run()?;
        assert_eq!(graph.get(tries)?, &2);
        Ok(())
    });
}

#[test]
fn every_failure_is_reported_in_the_order_of_the_nodes() {
    on_any_workers(|mut graph| {
        graph.node("a").cost(COSTLY).add(|f| f.fail("no fuel"))?;
        graph.node("b").cost(COSTLY).add(|_| panic_any(7))?;
        graph.node("c").pinned().add(|f| panic!("{} wheels", f.worker() + 3))?;
        for _ in 0..5 {
            assert_snapshot!(graph.run().unwrap_err(), @r"
            a failed: no fuel
            b failed: panic
            c failed: panic: 3 wheels
            ");
        }
        Ok(())
    });
}

#[test]
fn failure_holds_across_the_pulls_of_its_frame() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let broken = graph.node("broken").add(|f| f.fail("broken"))?;
    graph.node("dependent").depends_on(broken).add(log.body("dependent"))?;
    graph.begin()?;
    assert_eq!(graph.pull(&[broken]).unwrap_err().nodes(), [broken]);
    graph.pull_rest()?;
    graph.end()?;
    assert_eq!(log.sorted(), "");
    Ok(())
}

#[derive(Default)]
struct Unclonable(u32);

impl Clone for Unclonable {
    fn clone(&self) -> Self {
        assert!(self.0 != 1, "cannot copy");
        Self(self.0)
    }
}

#[test]
fn panic_while_copying_a_previous_value_is_reported() -> Outcome {
    let mut graph = Graph::new();
    let value = graph.atom("value", Unclonable::default());
    let old = graph.previous(value)?;
    graph.node("count").writes(value).add(move |f| f.get_mut(value).0 += 1)?;
    assert!(graph.run().unwrap_err().message().contains("cannot copy"));
    graph.run()?;
    assert_eq!(graph.get(old)?.0, 2);
    Ok(())
}

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("in a destructor");
    }
}

#[test]
fn panic_while_releasing_data_leaves_a_graph_that_works() -> Outcome {
    let (mut graph, log, bomb) = (Graph::new(), Log::default(), Bomb);
    let doomed = graph.node("doomed").add(move |f| {
        let _owned = &bomb;
        f.remove(f.this());
    })?;
    graph.node("survivor").depends_on(doomed).add(log.body("survivor"))?;
    let _ = catch_unwind(AssertUnwindSafe(|| graph.run()));
    assert!(!graph.contains(doomed));
    assert_eq!(log.frame(&mut graph), "survivor survivor");
    Ok(())
}

#[test]
fn panic_in_a_drop_does_not_tear_an_edit() -> Outcome {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    let mut graph = Graph::new();
    let (held, named, bomb) = (graph.atom("held", Bomb), graph.external_atom("named"), Bomb);
    graph.previous_with(named, move || _ = std::hint::black_box(&bomb))?;
    let node = graph.node("node").add(|f| f.fail("it still runs"))?;
    graph.apply([
        Edit::RemoveAtom(held.into()),
        Edit::RemoveAtom(named.into()),
        Edit::Remove(node),
    ])?;
    assert!(!graph.contains(node));
    graph.run()
}

#[test]
fn message_of_many_failures_merges_them_by_reason() -> Outcome {
    let mut graph = Graph::new();
    for index in 0..3000 {
        let reason = if index < 2000 { "no atlas".into() } else { format!("no file {index}") };
        graph.node(&format!("sprite: {index}")).add(move |f| f.fail(&reason))?;
    }
    let error = graph.run().unwrap_err();
    let lines: Vec<_> = error.message().lines().collect();
    assert_eq!(lines[0], "sprite: 0 failed: no atlas (and 1999 more for the same reason)");
    assert_eq!(lines[1], "sprite: 2000 failed: no file 2000");
    assert_eq!(lines[100..], ["and 901 more for other reasons"]);
    assert_eq!((error.problems().len(), error.nodes().len()), (3000, 3000));
    Ok(())
}
