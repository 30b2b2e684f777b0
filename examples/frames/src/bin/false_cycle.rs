//! The ship turns with the viewport, and the viewport scrolls with the ship. Between the two
//! objects that is a cycle. Between their fields it is none.
//!
//! ```text
//! 0 viewport turns
//! 0 ship moves
//! 1 ship turns [on change]
//! 1 viewport scrolls [on change]
//! ship angle 15, viewport x 8
//! ```

use depgraph_core::{Error, Graph};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let [ship_x, ship_angle, view_x, view_angle] =
        ["ship x", "ship angle", "view x", "view angle"].map(|name| graph.atom(name, 0));

    graph.node("viewport turns").writes(view_angle).add(move |f| *f.get_mut(view_angle) += 15)?;
    graph.node("ship moves").writes(ship_x).add(move |f| *f.get_mut(ship_x) += 8)?;
    for (name, from, to) in
        [("ship turns", view_angle, ship_angle), ("viewport scrolls", ship_x, view_x)]
    {
        graph
            .node(name)
            .reads(from)
            .writes(to)
            .on_change()
            .add(move |f| f.set(to, *f.get(from)))?;
    }

    graph.run()?;
    print!("{}", graph.order());
    println!("ship angle {}, viewport x {}", graph.get(ship_angle)?, graph.get(view_x)?);
    Ok(())
}
