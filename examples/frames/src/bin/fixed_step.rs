//! Physics ticks every 10 ms whatever the frame rate, and the renderer draws between two ticks.
//!
//! ```text
//! 2 ticks; drawn at 1.5
//! 3 ticks; drawn at 4.0
//! ```

use std::time::Duration;

use depgraph_core::{Error, Graph};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let physics = graph.add_fixed_step("physics", Duration::from_millis(10), 8)?;
    let ball = graph.atom("ball", 0.0);
    let before = graph.previous(ball)?;

    let clock = graph.node("clock").add(move |f| f.advance(physics, Duration::from_millis(25)))?;
    graph.depend(physics, clock)?;
    graph.node("roll").group(physics).writes(ball).add(move |f| *f.get_mut(ball) += 1.0)?;
    graph.node("renderer").reads(ball).reads(before).add(move |f| {
        let ticks = f.ticks(physics).expect("the step is alive");
        let drawn = f.get(before) + (f.get(ball) - f.get(before)) * ticks.fraction;
        println!("{} ticks; drawn at {drawn:.1}", ticks.in_frame);
    })?;

    graph.run()?;
    graph.run()
}
