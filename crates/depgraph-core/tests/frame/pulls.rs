//! Frames that are run in steps.

use depgraph_core::{ErrorKind, Graph, Pool};
use insta::assert_snapshot;

use crate::fixture::{Log, Outcome, idle, kind, on_any_workers};

#[test]
fn mark_on_an_idle_input_after_the_pull_counts_next_frame() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [a, b] = ["a", "b"].map(|name| log.on_change(&mut graph, name));
        graph.depend(b, a)?;
        log.frame(&mut graph);

        graph.begin()?;
        graph.pull(&[b])?;
        graph.mark_dirty(a)?;
        graph.pull(&[b])?;
        graph.pull_rest()?;
        graph.end()?;
        assert_eq!(log.sorted(), "");
        assert_eq!(log.frame(&mut graph), "a b");
        Ok(())
    });
}

#[test]
fn pull_runs_only_what_its_targets_need_and_the_rest_stays_due() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [input, body, sound] =
            ["input", "body", "sound"].map(|name| log.on_change(&mut graph, name));
        graph.depend(body, input)?;
        graph.depend(sound, input)?;
        assert_eq!(graph.unneeded(&[body])?, [sound]);

        graph.begin()?;
        graph.pull(&[])?;
        graph.pull(&[body, body])?;
        graph.end()?;
        assert_eq!(log.take(), ["input", "body"]);
        assert_eq!(log.frame(&mut graph), "sound");
        Ok(())
    });
}

#[test]
fn node_runs_once_however_often_it_is_pulled() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let [a, b, c] = ["a", "b", "c"].map(|name| log.every_frame(&mut graph, name));
        graph.depend(b, a)?;
        graph.depend(c, a)?;
        for _ in 0..2 {
            graph.begin()?;
            [b, a, b].into_iter().try_for_each(|target| graph.pull(&[target]))?;
            graph.pull_rest()?;
            graph.pull(&[c])?;
            graph.end()?;
            assert_eq!(log.take(), ["a", "b", "c"]);
        }
        Ok(())
    });
}

#[test]
fn edit_between_pulls_is_queued_and_the_next_pull_knows_of_it() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let [a, b] = ["a", "b"].map(|name| log.every_frame(&mut graph, name));
    graph.begin()?;
    graph.depend(b, a)?;
    graph.depend(a, b)?;
    graph.pull(&[b])?;
    assert_snapshot!(graph.end().unwrap_err(), @"a queued edit was refused: cycle: a -> b -> a; drop an edge, make it feedback in a loop, or split the data into atoms");
    assert_eq!(log.take(), ["b"]);

    graph.begin()?;
    graph.pull(&[b])?;
    assert_eq!(log.take(), ["a", "b"]);
    graph.end()
}

#[test]
fn calls_at_the_wrong_point_of_a_frame_are_refused() -> Outcome {
    let mut graph = Graph::new();
    let node = idle(&mut graph, "node");
    assert_snapshot!(graph.pull(&[node]).unwrap_err(), @"cannot pull: no frame is open; call `begin` first");
    assert_eq!([kind(graph.pull_rest()), kind(graph.end())], [ErrorKind::Invalid; 2]);

    graph.begin()?;
    assert_snapshot!(graph.begin().unwrap_err(), @"cannot begin a frame during a frame; call `end` first");
    let pool = Pool::new(1).unwrap();
    let kinds = [kind(graph.run()), kind(graph.compact()), kind(graph.set_job_system(pool))];
    assert_eq!(kinds, [ErrorKind::Invalid; 3]);
    assert!(graph.is_in_frame());
    graph.end()?;
    graph.run()
}
