//! An enemy steers at a target and shoots at it. Edges are counted, so when the shooting drops its
//! edge, the steering's is still there.
//!
//! ```text
//! cycle: target -> enemy -> target; drop an edge, make it feedback in a loop, or split the data into atoms
//! target
//! enemy
//! ```

use depgraph_core::{Error, Graph};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let enemy = graph.node("enemy").add(|_| println!("enemy"))?;
    let target = graph.node("target").add(|_| println!("target"))?;
    graph.depend(enemy, target)?; // to steer
    graph.depend(enemy, target)?; // to shoot
    graph.undepend(enemy, target)?; // it stops shooting

    if let Err(cycle) = graph.depend(target, enemy) {
        println!("{cycle}");
    }
    graph.run()
}
