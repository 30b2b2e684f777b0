//! A change pushes a wave through on-change nodes. An equal value stops the wave, and a lock turns
//! many changes into one run.
//!
//! ```text
//! level 0
//! the score goes up by 5
//! the score goes up by 500 three times, under a lock
//! level 15
//! ```

use depgraph_core::{Error, Graph};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let (score, level) = (graph.atom("score", 0), graph.atom("level", 0));
    let rank = graph.node("rank").reads(score).writes(level).on_change().add(move |f| {
        f.set_if_changed(level, *f.get(score) / 100);
    })?;
    graph
        .node("badge")
        .reads(level)
        .on_change()
        .add(move |f| println!("level {}", f.get(level)))?;
    graph.run()?;

    println!("the score goes up by 5");
    *graph.get_mut(score)? += 5;
    graph.run()?;

    println!("the score goes up by 500 three times, under a lock");
    graph.lock(rank)?;
    for _ in 0..3 {
        *graph.get_mut(score)? += 500;
        graph.run()?;
    }
    graph.unlock(rank)?;
    graph.run()
}
