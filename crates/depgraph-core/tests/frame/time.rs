//! Rates, paused steps, and wakes from other threads.

use std::time::Duration;

use depgraph_core::{ErrorKind, Graph};

use crate::fixture::*;

const TICK: Duration = Duration::from_millis(10);

#[test]
fn nodes_of_one_rate_are_spread_evenly() {
    on_any_workers(|mut graph| {
        let (by_count, by_time) = (Log::default(), Log::default());
        for _ in 0..64 {
            graph.node("a").every(4).add(by_count.body("a"))?;
            graph.node("b").every_period(TICK * 8).add(by_time.body("b"))?;
        }
        for _ in 0..20 {
            graph.advance_clock(TICK);
            graph.run()?;
            assert_eq!((by_count.take().len(), by_time.take().len()), (16, 8));
        }
        assert_eq!(kind(graph.node("never").every(0).add(|_| {})), ErrorKind::Invalid);
        Ok(())
    });
}

#[test]
fn crowds_that_come_and_go_keep_their_rates() -> Outcome {
    let (mut graph, mut nodes) = (Graph::new(), Vec::new());
    let frame = graph.atom("frame", 0);
    for now in 1..=60 {
        // The two rates give each other their emptied lists.
        for index in 0..[200, 0, 0, 3, 90, 0, 0][now as usize % 7] {
            let (rate, last) = (4 + index / 100, graph.atom("last", now - 1));
            let builder = graph.node("think").every(rate).reads(frame).writes(last);
            let node = builder.add(move |f| {
                assert_eq!(f.elapsed().unwrap().count, f.get(frame) - f.get(last));
                f.set(last, *f.get(frame));
            })?;
            nodes.push((node, u64::from(rate), last, None));
            if index % 5 == 0 || now == 14 && index < 100 {
                graph.remove(nodes.swap_remove((nodes.len() - 1) * index as usize / 200).0)?;
            }
        }
        graph.set(frame, now)?;
        graph.run()?;
        for (_, rate, last, previous) in &mut nodes {
            let last = *graph.get(*last)?;
            assert!(now - last < *rate);
            if last == now {
                assert!(previous.replace(now).is_none_or(|it| it + *rate == now));
            }
        }
    }
    Ok(())
}

#[test]
fn each_node_may_have_a_rate_of_its_own() -> Outcome {
    let (mut graph, mut nodes) = (Graph::new(), Vec::new());
    let frame = graph.atom("frame", 0);
    for now in 1..=600_u64 {
        // Rates come back after their last node has gone, and gain nodes between two turns.
        let (frames, last) = (1 + now * 7 % 97, graph.atom("last", (now - 1, None)));
        let builder = graph.node("think").reads(frame).writes(last);
        let builder = match now % 3 {
            0 => builder.every(frames as u32),
            _ => builder.every_period(TICK * frames as u32),
        };
        let node = builder.add(move |f| {
            let now = *f.get(frame);
            assert!(f.get(last).1.is_none_or(|run| run + frames == now));
            f.set(last, (now, Some(now)));
        })?;
        nodes.push((node, frames, last));
        if now % 2 == 0 {
            graph.remove(nodes.swap_remove((now * now / 5) as usize % nodes.len()).0)?;
        }
        graph.set(frame, now)?;
        graph.advance_clock(TICK);
        graph.run()?;
        for &(_, frames, last) in &nodes {
            assert!(now - graph.get(last)?.0 < frames, "a turn was missed");
        }
    }
    Ok(())
}

#[test]
fn why_names_a_rate() -> Outcome {
    let mut graph = Graph::new();
    graph.set_history(1)?;
    let think = graph.node("think").every(2).add(|_| {})?;
    let mut answer = || graph.run().and_then(|()| graph.why(think)).unwrap().to_string();
    assert!([answer(), answer()].iter().all(|text| text.contains("rate")));
    Ok(())
}

#[test]
fn time_does_not_pile_up_while_a_step_is_locked_or_paused() {
    on_any_workers(|mut graph| {
        let (log, step, game) =
            (Log::default(), graph.add_fixed_step("step", TICK, 8)?, graph.add_set("game")?);
        let is_paused = graph.atom("paused", false);
        graph.node("tick").group(step).add(log.body("tick"))?;
        graph.join(step, game)?;
        graph.run_if(game, is_paused, |is_paused| !is_paused)?;
        let frame = |graph: &mut Graph| graph.advance(step, TICK).map(|()| log.frame(graph));
        graph.lock(step)?;
        assert_eq!([frame(&mut graph)?, frame(&mut graph)?], ["", ""]);
        graph.unlock(step)?;
        assert_eq!(frame(&mut graph)?, "tick");
        graph.set(is_paused, true)?;
        assert_eq!([frame(&mut graph)?, frame(&mut graph)?], ["", ""]);
        graph.set(is_paused, false)?;
        assert_eq!(frame(&mut graph)?, "tick");
        Ok(())
    });
}

#[test]
fn another_thread_wakes_a_node_once() {
    on_any_workers(|mut graph| {
        let log = Log::default();
        let walk = log.on_change(&mut graph, "walk");
        let handle = graph.wake_handle(walk)?;
        assert_eq!([log.frame(&mut graph), log.frame(&mut graph)], ["walk", ""]);
        std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| handle.wake())));
        assert_eq!([log.frame(&mut graph), log.frame(&mut graph)], ["walk", ""]);
        graph.remove(walk)?;
        handle.wake();
        assert_eq!(
            (log.frame(&mut graph), kind(graph.wake_handle(walk))),
            (String::new(), ErrorKind::Stale)
        );
        Ok(())
    });
}
