//! The order as text.

use std::time::Duration;

use depgraph_core::{Edit, Graph};
use insta::assert_snapshot;

use crate::fixture::{Log, Outcome, idle};

const NAMES: [&str; 6] = ["render", "camera", "car", "audio", "input", "clock"];
const EDGES: [(usize, usize); 6] = [(0, 1), (1, 2), (2, 4), (2, 5), (3, 5), (0, 3)];

#[test]
fn compact_gives_one_text_whatever_the_history() -> Outcome {
    insta::allow_duplicates! {
        for history in 0..2 * EDGES.len() {
            let mut graph = Graph::new();
            // Freed slots and a dropped edge leave traces that the canonical order must not show.
            let gone: Vec<_> = (0..history).map(|_| idle(&mut graph, "gone")).collect();
            graph.apply(gone.into_iter().map(Edit::Remove))?;
            let nodes = NAMES.map(|name| idle(&mut graph, name));
            let (node, on) = (nodes[history % 6], nodes[(history + 1) % 6]);
            graph.depend(node, on)?;
            graph.undepend(node, on)?;

            let mut edges = EDGES.map(|(node, on)| Edit::Depend(nodes[node], nodes[on]));
            edges.rotate_left(history / 2);
            edges.chunks(1 + history % 2 * 5).try_for_each(|batch| graph.apply(batch.to_vec()))?;
            graph.compact()?;
            assert_snapshot!(graph.order(), @r"
            0 input
            0 clock
            1 car
            1 audio
            2 camera
            3 render
            ");
        }
        Ok(())
    }
}

#[test]
fn order_is_what_really_runs() -> Outcome {
    let (mut graph, log) = (Graph::new(), Log::default());
    let nodes = NAMES.map(|name| log.every_frame(&mut graph, name));
    for (node, on) in EDGES {
        graph.depend(nodes[node], nodes[on])?;
        let ran = log.frame(&mut graph);
        let order = graph.order();
        let listed: Vec<_> = order.nodes().iter().map(|&node| graph.name(node).unwrap()).collect();
        assert_eq!(ran, listed.join(" "));
    }
    Ok(())
}

#[test]
fn members_are_indented_under_their_group() -> Outcome {
    let mut graph = Graph::new();
    let clock = idle(&mut graph, "clock");
    let physics = graph.add_fixed_step("physics", Duration::from_millis(10), 4)?;
    let mover = graph.node("move").group(physics).depends_on(clock).add(|_| {})?;
    let joints = graph.add_loop("joints", 4)?;
    graph.join(joints, physics)?;
    let arm = graph.node("arm").group(joints).on_change().depends_on(mover).add(|_| {})?;
    graph.node("renderer").pinned().on_change().depends_on(arm).add(|_| {})?;
    assert_snapshot!(graph.order(), @r"
    0 clock
    1 physics [fixed step]
      0 move
      1 joints [loop]
        0 arm [on change]
    2 renderer [on change] [pinned]
    ");
    Ok(())
}

#[test]
fn hostile_names_cannot_forge_a_line_or_a_note() {
    let mut graph = Graph::new();
    let names = [
        "",
        " a",
        "a ",
        "a\n1 b",
        "a [pinned]",
        "\"a\"",
        "a\\n",
        "\u{1b}[2J",
        "a\u{2028}b",
        "größe",
    ];
    for name in names {
        let node = idle(&mut graph, name);
        assert_eq!(graph.name(node), Ok(name));
    }
    assert_snapshot!(graph.order(), @r#"
    0 ""
    0 " a"
    0 "a "
    0 "a\n1 b"
    0 "a [pinned]"
    0 "\"a\""
    0 a\n
    0 "\u{1b}[2J"
    0 "a\u{2028}b"
    0 größe
    "#);
}
