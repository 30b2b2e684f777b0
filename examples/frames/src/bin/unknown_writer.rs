//! A node depends on a writer that it has never heard of. Both name the data, and not each other.
//!
//! ```text
//! 0 input
//! 1 car
//! the car steers 0.25
//! ```

use depgraph_core::{Error, Graph};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let steering = graph.atom("steering", 0.0);
    graph
        .node("car")
        .reads(steering)
        .add(move |f| println!("the car steers {}", f.get(steering)))?;
    graph.node("input").writes(steering).add(move |f| f.set(steering, 0.25))?;

    print!("{}", graph.order());
    graph.run()
}
