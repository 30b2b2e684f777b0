//! A node runs after its one caller. Switching the caller needs no memory of the old one.
//!
//! ```text
//! car, rider, boat,
//! car, boat, rider,
//! ```

use depgraph_core::{Error, Graph, Node};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let mut add = |name: &'static str| -> Result<Node, Error> {
        graph.node(name).pinned().add(move |f| {
            f.world::<Vec<&str>>().expect("the log is lent").push(name);
        })
    };
    let (rider, car, boat) = (add("rider")?, add("car")?, add("boat")?);
    graph.set_caller(boat, Some(car))?; // the car tows it

    for vehicle in [car, boat] {
        graph.set_caller(rider, Some(vehicle))?;
        graph.compact()?;
        let mut log = Vec::<&str>::new();
        graph.run_with(&mut log)?;
        println!("{},", log.join(", "));
    }
    Ok(())
}
