//! Collision response owns no data: it reads all the cars and writes some back. As a modifier it
//! runs after their writers, and before their readers.
//!
//! ```text
//! the camera sees the follower at 6
//! the camera sees the follower at 10
//! ```

use depgraph_core::{Error, Graph, Mut};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let (leader, follower) = (graph.atom("leader", 10), graph.atom("follower", 0));

    graph.node("camera").reads(follower).add(move |f| {
        println!("the camera sees the follower at {}", f.get(follower));
    })?;
    graph.node("collision").reads(leader).modifies(follower).add(move |f| {
        let (leader, follower) = f.borrow((leader, Mut(follower)));
        *follower = (*follower).min(leader - 2);
    })?;
    for (car, speed) in [(leader, 1), (follower, 6)] {
        graph.node("drive").writes(car).add(move |f| *f.get_mut(car) += speed)?;
    }

    graph.run()?;
    graph.run()
}
