//! Loops and fixed steps.

use std::time::Duration;

use depgraph_core::{ErrorKind, Graph};
use insta::assert_snapshot;

use crate::fixture::{COSTLY, Log, Outcome, idle, kind, on_any_workers};

const TICK: Duration = Duration::from_millis(10);

#[test]
fn three_points_keep_their_distances_when_one_is_dragged() {
    on_any_workers(|mut graph| {
        let (log, shape) = (Log::default(), graph.add_loop("shape", 500)?);
        let [a, b, c] =
            [[0.0, 0.0], [1.0, 0.0], [0.5, 0.75_f64.sqrt()]].map(|at| graph.atom("point", at));
        let distance = |p: [f64; 2], q: [f64; 2]| (p[0] - q[0]).hypot(p[1] - q[1]);
        for (name, own, other) in [("b", b, c), ("c", c, b)] {
            let node = graph.node(name).group(shape).on_change().reads(a).writes(own);
            let node = if own == b { node.reads_feedback(other) } else { node.reads(other) };
            node.add(move |f| {
                let mut at = *f.get(own);
                for anchor in [*f.get(a), *f.get(other)] {
                    at = [0, 1].map(|i| anchor[i] + (at[i] - anchor[i]) / distance(at, anchor));
                }
                if distance(at, *f.get(own)) > 1e-9 {
                    f.set(own, at);
                }
            })?;
        }
        graph.node("render").reads(a).reads(b).reads(c).add(log.body("render"))?;
        log.frame(&mut graph);

        graph.set(a, [-0.6, 0.2])?;
        assert_eq!(log.frame(&mut graph), "render");
        assert_eq!(graph.unsettled().count(), 0);
        for (p, q) in [(a, b), (b, c), (c, a)] {
            assert!((distance(*graph.get(p)?, *graph.get(q)?) - 1.0).abs() < 1e-6);
        }
        assert_snapshot!(graph.order(), @r"
        0 shape [loop]
          0 b [on change]
          1 c [on change]
        1 render
        ");
        Ok(())
    });
}

#[test]
fn loop_at_its_limit_is_reported_and_goes_on_next_frame() {
    on_any_workers(|mut graph| {
        let (climb, height) = (graph.add_loop("climb", 4)?, graph.atom("height", 0));
        let step = graph.node("step").group(climb).on_change().writes(height).add(move |f| {
            if !f.set_if_changed(height, 10.min(f.get(height) + 1)) {
                f.unchanged();
            }
        })?;
        graph.depend_feedback(step, step)?;
        for (reached, unsettled) in [(4, vec![climb]), (8, vec![climb]), (10, vec![])] {
            graph.run()?;
            assert_eq!((*graph.get(height)?, graph.unsettled().collect()), (reached, unsettled));
        }
        Ok(())
    });
}

#[test]
fn refused_edge_becomes_a_loop_of_every_node_between_its_ends() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let [before, top, left, right, bottom, after] =
        ["before", "top", "left", "right", "bottom", "after"]
            .map(|name| log.every_frame(&mut graph, name));
    for (node, on) in
        [(top, before), (left, top), (right, top), (bottom, left), (bottom, right), (after, left)]
    {
        graph.depend(node, on)?;
    }
    assert_eq!(kind(graph.depend(top, bottom)), ErrorKind::Cycle);
    graph.close_loop("knot", top, bottom, 2)?;
    assert_snapshot!(graph.order(), @r"
    0 before
    1 knot [loop]
      0 top
      1 left
      1 right
      2 bottom
    2 after
    ");
    assert_eq!(log.frame(&mut graph), "before top left right bottom top left right bottom after");
    Ok(())
}

#[test]
fn bullet_spawned_in_a_tick_ends_at_the_same_place_at_any_frame_rate() {
    for frames in [1, 2, 4] {
        on_any_workers(|mut graph| {
            let (step, place) = (graph.add_fixed_step("physics", TICK, 8)?, graph.atom("place", 0));
            graph.node("cannon").cost(COSTLY).group(step).add(move |f| {
                if f.ticks(step).unwrap().total == 0 {
                    f.node("bullet").writes(place).add(move |f| *f.get_mut(place) += 5).unwrap();
                }
            })?;
            for _ in 0..frames {
                graph.advance(step, TICK * 4 / frames)?;
                graph.run()?;
            }
            assert_eq!(graph.get(place)?, &15);
            assert_snapshot!(graph.order(), @r"
            0 physics [fixed step]
              0 cannon
              0 bullet
            ");
            Ok(())
        });
    }
}

#[test]
fn fixed_step_accumulates_caps_and_replays() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let step = graph.add_fixed_step("physics", TICK, 3)?;
    graph.node("tick").group(step).add(log.body("tick"))?;
    for (ms, extra, ticks, fraction) in
        [(5, 0, 0, 0.5), (20, 0, 2, 0.5), (1000, 0, 3, 0.5), (5, 4, 5, 0.0)]
    {
        graph.advance(step, Duration::from_millis(ms))?;
        graph.replay(step, extra)?;
        graph.run()?;
        let done = graph.ticks(step)?;
        assert_eq!(
            (log.take().len() as u32, done.in_frame, done.fraction),
            (ticks, ticks, fraction)
        );
    }
    assert_eq!(graph.ticks(step)?.total, 10);
    graph.advance(step, Duration::MAX)?;
    graph.advance(step, Duration::MAX)?;
    assert_eq!(log.frame(&mut graph), "tick tick tick");
    assert_eq!(kind(graph.add_fixed_step("never", Duration::ZERO, 1)), ErrorKind::Invalid);
    Ok(())
}

#[test]
fn clock_node_advances_a_step_that_depends_on_it_in_the_same_frame() {
    on_any_workers(|mut graph| {
        let (log, step) = (Log::default(), graph.add_fixed_step("physics", TICK, 8)?);
        graph.node("tick").group(step).add(log.body("tick"))?;
        let clock = graph.node("clock").add(move |f| f.advance(step, TICK * 2))?;
        graph.depend(step, clock)?;
        graph.node("draw").depends_on(step).add(log.body("draw"))?;
        assert_eq!(log.frame(&mut graph), "tick tick draw");
        Ok(())
    });
}

#[test]
fn previous_value_of_a_ticking_atom_is_one_tick_old() {
    on_any_workers(|mut graph| {
        let (step, place) = (graph.add_fixed_step("physics", TICK, 8)?, graph.atom("place", 0));
        let (old, drawn) = (graph.previous(place)?, graph.atom("drawn", (0, 0)));
        graph.node("move").group(step).writes(place).add(move |f| *f.get_mut(place) += 1)?;
        let draw = graph.node("draw").reads(old).reads(place).writes(drawn);
        draw.add(move |f| f.set(drawn, (*f.get(old), *f.get(place))))?;
        for (ticks, expected) in [(3, (2, 3)), (0, (2, 3)), (1, (3, 4))] {
            graph.advance(step, TICK * ticks)?;
            graph.run()?;
            assert_eq!(graph.get(drawn)?, &expected);
        }
        Ok(())
    });
}

#[test]
fn removing_a_group_removes_its_members() -> Outcome {
    let mut graph = Graph::new();
    let (group, member) = (graph.add_loop("group", 2)?, idle(&mut graph, "member"));
    graph.join(member, group)?;
    let outside = graph.node("outside").depends_on(member).add(|_| {})?;
    graph.remove(group)?;
    assert!(!graph.contains(member));
    assert_eq!(graph.order().nodes(), [outside]);
    graph.run()
}
