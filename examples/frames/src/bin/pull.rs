//! Targets pull what they need, in steps, and the engine does its own work in between. What no
//! target needs never runs.
//!
//! ```text
//! input
//! forces
//! (the engine's physics)
//! camera
//! renderer
//! no target needs the minimap
//! ```

use depgraph_core::{Error, Graph};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let mut add = |name: &'static str| graph.node(name).add(move |_| println!("{name}"));
    let (input, forces, minimap) = (add("input")?, add("forces")?, add("minimap")?);
    let (camera, renderer) = (add("camera")?, add("renderer")?);
    for (node, on) in [(forces, input), (minimap, input), (camera, input), (renderer, camera)] {
        graph.depend(node, on)?;
    }

    graph.begin()?;
    graph.pull(&[forces])?;
    println!("(the engine's physics)");
    graph.pull(&[renderer])?;
    graph.end()?;

    for node in graph.unneeded(&[forces, renderer])? {
        println!("no target needs the {}", graph.name(node)?);
    }
    Ok(())
}
