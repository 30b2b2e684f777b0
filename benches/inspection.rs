//! What watching frames costs: the same graph with each kind of inspection on, timed in turns.

use std::{hint::black_box, time::Instant};

use depgraph_core::{Datum, Error, Graph, Node, Profiler};
use depgraph_scene::{Scene, Transform, glam::Vec3};

const ROUNDS: usize = 21;
const LAYERS: usize = 10;
const WIDTH: usize = 10_000;

struct Silent;

impl Profiler for Silent {
    fn begin(&self, node: Node, _: &str, _: usize) {
        black_box(node);
    }

    fn end(&self, node: Node, _: &str, _: usize) {
        black_box(node);
    }
}

/// Each node writes a field, and reads that of the node before it in its column.
fn columns() -> Result<Graph, Error> {
    let (mut graph, mut nodes) = (Graph::new(), Vec::new());
    for index in 0..LAYERS * WIDTH {
        let input = index.checked_sub(WIDTH);
        let builder =
            input.iter().fold(graph.node("node"), |it, &input| it.depends_on(nodes[input]));
        nodes.push(builder.add(move |f| {
            input.iter().for_each(|&input| f.note_read(Datum::field(input as u64, "value")));
            f.note_write(Datum::field(index as u64, "value"));
        })?);
    }
    Ok(graph)
}

/// One writer moves every node of a scene, and one reader has it cleaned.
fn crowd() -> Result<Graph, Error> {
    let (mut graph, mut scene, mut nodes) = (Graph::new(), Scene::new(), Vec::new());
    for index in 0..LAYERS * WIDTH {
        nodes.push(
            scene
                .spawn(nodes.last().copied().filter(|_| index % LAYERS > 0), Transform::IDENTITY)?,
        );
    }
    let scene = graph.attach("scene", scene)?;
    graph.node("render").reads(scene).add(|_| {})?;
    graph.node("animate").writes(scene).add(move |f| {
        let moves = nodes.iter().map(|&node| (node, Transform::from_translation(Vec3::X)));
        f.get_mut(scene).set_locals(moves).expect("the nodes are alive");
    })?;
    Ok(graph)
}

type Setting = fn(&mut Graph) -> Result<(), Error>;

fn main() -> Result<(), Error> {
    let settings: [(&str, Setting); 5] = [
        ("nothing", |_| Ok(())),
        ("profiler", |graph| graph.set_profiler(Some(Box::new(Silent)))),
        ("history", |graph| graph.set_history(2)),
        ("audit", |graph| graph.set_audit(true)),
        ("shuffle", |graph| graph.set_shuffle(Some(1))),
    ];
    let mut cases = Vec::new();
    for (_, setting) in settings {
        for mut graph in [columns()?, crowd()?] {
            setting(&mut graph)?;
            cases.push((graph, Vec::new()));
        }
    }
    for _ in 0..ROUNDS {
        for (graph, times) in &mut cases {
            // The first frame brings back what the other cases have pushed out of the cache.
            graph.run()?;
            let start = Instant::now();
            graph.run()?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
            assert!(graph.findings().is_empty());
        }
    }
    println!("ms a frame, with  100,000 graph nodes  100,000 scene nodes");
    for ((name, _), pair) in settings.iter().zip(cases.as_chunks_mut::<2>().0) {
        let [graph, scene] = pair
            .each_mut()
            .map(|(_, times)| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!("{name:<16}{graph:>21.2}{scene:>21.2}");
    }
    Ok(())
}
