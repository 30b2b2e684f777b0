//! Shapes that would not finish if an edit or a frame were quadratic.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use depgraph_core::{Edit, ErrorKind, Graph, Node};

use crate::fixture::{Outcome, idle, kind};

/// Nodes that fail unless they run in the order of their indices.
fn in_sequence(graph: &mut Graph, count: usize) -> (Vec<Node>, Arc<AtomicUsize>) {
    let next = Arc::new(AtomicUsize::new(0));
    let nodes = (0..count).map(|index| {
        let next = Arc::clone(&next);
        graph.node("link").add(move |_| assert_eq!(next.fetch_add(1, Relaxed), index)).unwrap()
    });
    (nodes.collect(), next)
}

#[test]
fn chain_of_a_million_builds_runs_and_drops_on_a_small_stack() -> Outcome {
    let test = || {
        let mut graph = Graph::new();
        let (nodes, ran) = in_sequence(&mut graph, 1_000_000);
        nodes.windows(2).try_for_each(|pair| graph.depend(pair[1], pair[0]))?;
        graph.run()?;
        assert_eq!(ran.swap(0, Relaxed), 1_000_000);

        assert_eq!(graph.depend(nodes[0], nodes[999_999]).unwrap_err().nodes().len(), 1_000_000);
        graph.compact()?;
        graph.begin()?;
        graph.pull(&nodes[999_999..])?;
        assert_eq!(ran.load(Relaxed), 1_000_000);
        graph.end()
    };
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap()
}

#[test]
fn chain_is_wired_tail_first() -> Outcome {
    let mut graph = Graph::new();
    let (nodes, ran) = in_sequence(&mut graph, 200_000);
    nodes.windows(2).rev().try_for_each(|pair| graph.depend(pair[1], pair[0]))?;
    graph.run()?;
    assert_eq!(ran.load(Relaxed), 200_000);
    Ok(())
}

#[test]
fn dependents_of_a_clock_are_removed_one_by_one() -> Outcome {
    let mut graph = Graph::new();
    let clock = idle(&mut graph, "clock");
    for newest_first in [false, true] {
        let dependent = |_| graph.node("dependent").depends_on(clock).add(|_| {});
        let mut nodes = (0..100_000).map(dependent).collect::<Result<Vec<_>, _>>()?;
        graph.run()?;
        if newest_first {
            nodes.reverse();
        }
        nodes.into_iter().try_for_each(|node| graph.remove(node))?;
        assert_eq!(graph.order().nodes(), [clock]);
    }
    Ok(())
}

#[test]
fn one_renderer_depends_on_a_hundred_thousand() -> Outcome {
    let mut graph = Graph::new();
    let renderer = idle(&mut graph, "renderer");
    let nodes: Vec<_> = (0..100_000).map(|_| idle(&mut graph, "mesh")).collect();
    nodes.iter().try_for_each(|&node| graph.depend(renderer, node))?;
    graph.run()?;
    assert_eq!(graph.order().nodes().last(), Some(&renderer));
    nodes.iter().try_for_each(|&node| graph.undepend(renderer, node))?;
    assert_eq!(graph.unneeded(&[renderer])?.len(), 100_000);
    Ok(())
}

fn crowd_one_atom(is_writer: impl Fn(usize) -> bool) -> Outcome {
    let mut graph = Graph::new();
    let (sum, mut nodes) = (graph.atom("sum", 0), Vec::new());
    for index in 0..100_000 {
        let node = graph.node("user").on_change();
        nodes.push(match is_writer(index) {
            true => node.writes(sum).add(move |f| *f.get_mut(sum) += 1)?,
            false => node.reads(sum).add(move |f| assert_eq!(f.get(sum), &50_000))?,
        });
    }
    graph.run()?;
    assert_eq!(graph.get(sum)?, &50_000);
    nodes.into_iter().try_for_each(|node| graph.remove(node))?;
    graph.remove_atom(sum)
}

#[test]
fn one_atom_takes_many_writers_then_many_readers() -> Outcome {
    crowd_one_atom(|index| index < 50_000)
}

#[test]
fn one_atom_takes_many_readers_then_many_writers() -> Outcome {
    crowd_one_atom(|index| index >= 50_000)
}

#[test]
fn one_atom_takes_many_readers_and_writers_by_turns() -> Outcome {
    crowd_one_atom(|index| index % 2 == 0)
}

#[test]
fn large_batch_turns_a_whole_chain_round() -> Outcome {
    let mut graph = Graph::new();
    let (nodes, ran) = in_sequence(&mut graph, 200_000);
    // A stride that is prime to the count scatters the edges, which is worst for single edits.
    let links = || (0..199_999).map(|i| i * 7919 % 199_999).map(|i| (nodes[i], nodes[i + 1]));
    graph.apply(links().map(|(a, b)| Edit::Depend(a, b)))?;
    let turn = || links().flat_map(|(a, b)| [Edit::Depend(b, a), Edit::Undepend(a, b)]);
    let closing = Edit::Depend(nodes[0], nodes[199_999]);
    assert_eq!(kind(graph.apply(turn().chain([closing]))), ErrorKind::Cycle);
    graph.apply(turn())?;
    graph.run()?;
    assert_eq!(ran.load(Relaxed), 200_000);
    Ok(())
}

#[test]
fn idle_nodes_cost_a_frame_nothing() -> Outcome {
    let mut graph = Graph::new();
    let (frames, mut last) = (graph.atom("frames", 0), idle(&mut graph, "head"));
    graph.lock(last)?;
    for _ in 0..200_000 {
        last = graph.node("idle").on_change().depends_on(last).add(|_| {})?;
    }
    graph.node("count").depends_on(last).writes(frames).add(move |f| *f.get_mut(frames) += 1)?;
    (0..200_000).try_for_each(|_| graph.run())?;
    assert_eq!(graph.get(frames)?, &200_000);
    Ok(())
}

#[test]
fn empty_event_queues_cost_a_frame_nothing() -> Outcome {
    let mut graph = Graph::new();
    let (sum, inboxes) =
        (graph.atom("sum", 0), Vec::from_iter((0..100_000).map(|_| graph.events("inbox"))));
    for &inbox in &inboxes {
        let received = graph.atom("received", 0);
        let reader = graph.node("reader").on_change().reads(inbox).writes(received);
        reader.add(move |f| f.set(received, f.receive(inbox).sum::<u32>()))?;
    }
    let last = inboxes[inboxes.len() - 1];
    graph
        .node("add")
        .reads(last)
        .writes(sum)
        .add(move |f| *f.get_mut(sum) += f.receive(last).sum::<u32>())?;
    for inbox in inboxes {
        graph.send(inbox, 7)?;
        graph.run()?;
    }
    assert_eq!(graph.get(sum)?, &7);
    Ok(())
}

#[test]
fn one_node_marks_each_of_a_long_chain_behind_it() -> Outcome {
    let (mut graph, count) = (Graph::new(), 100_000);
    let (nodes, ran) = in_sequence(&mut graph, count);
    nodes.windows(2).try_for_each(|pair| graph.depend(pair[1], pair[0]))?;
    let head = nodes[0];
    let twice: Vec<_> = nodes.iter().chain(nodes.iter().rev()).copied().collect();
    let marker =
        graph.node("marker").add(move |f| twice.iter().for_each(|&node| f.mark_dirty(node)))?;
    graph.depend(head, marker)?;
    graph.run()?;
    assert_eq!(ran.load(Relaxed), count);
    Ok(())
}

/// `count` nodes that count their runs in `ran`, each after `input`.
fn counters(graph: &mut Graph, count: usize, input: Node, ran: &Arc<AtomicUsize>) -> Vec<Node> {
    let add = |_| {
        let ran = Arc::clone(ran);
        graph
            .node("counter")
            .on_change()
            .depends_on(input)
            .add(move |_| _ = ran.fetch_add(1, Relaxed))
            .unwrap()
    };
    (0..count).map(add).collect()
}

#[test]
fn many_nodes_mark_and_are_pulled_through_one_hub() -> Outcome {
    let (mut graph, ran) = (Graph::new(), Arc::default());
    let hub = graph.node("hub").add(|f| f.unchanged())?;
    let targets = counters(&mut graph, 100_000, hub, &ran);
    for &target in &targets {
        let marker = graph.node("marker").add(move |f| f.mark_dirty(target))?;
        graph.depend(hub, marker)?;
    }
    for frame in 1..=2 {
        graph.begin()?;
        graph.pull(&targets[frame - 1..])?;
        graph.end()?;
    }
    assert_eq!(ran.load(Relaxed), 199_999);
    Ok(())
}

#[test]
fn writers_and_modifiers_of_one_atom_are_added_by_turns_and_run_in_a_loop() -> Outcome {
    let mut graph = Graph::new();
    let (total, solver) = (graph.atom("total", 0), graph.add_loop("solver", 2)?);
    for priority in [0, 1].repeat(50_000) {
        let writer = graph.node("writer").group(solver).declare(total.write_at(priority));
        writer.add(move |f| *f.get_mut(total) += 1)?;
    }
    graph.run()?;
    assert_eq!(graph.get(total)?, &100_000);
    Ok(())
}

#[test]
fn atom_with_many_readers_is_set_many_times_between_frames() -> Outcome {
    let mut graph = Graph::new();
    let (events, seen) = (graph.atom("events", 0), Arc::new(AtomicUsize::new(0)));
    for seen in vec![Arc::clone(&seen); 100_000] {
        graph
            .node("reader")
            .on_change()
            .reads(events)
            .add(move |_| _ = seen.fetch_add(1, Relaxed))?;
    }
    for _ in 0..2 {
        (0..100_000).try_for_each(|value| graph.set(events, value))?;
        graph.run()?;
    }
    assert_eq!(seen.load(Relaxed), 200_000);
    Ok(())
}
