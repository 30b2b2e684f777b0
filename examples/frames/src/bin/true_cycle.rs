//! Three points keep their distances, so each depends on the others. A loop settles them.
//!
//! ```text
//! sides of 1.00, 1.00 and 1.00, with the first point at x = -2
//! ```

use depgraph_core::{Error, Graph};
use depgraph_scene::glam::Vec2;

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let a = graph.atom("a", Vec2::ZERO);
    let b = graph.atom("b", Vec2::X);
    let c = graph.atom("c", Vec2::new(0.5, 0.87));
    graph.node("drag").writes(a).add(move |f| f.get_mut(a).x -= 2.0)?;

    let triangle = graph.add_loop("triangle", 100)?;
    for (name, own, other) in [("b", b, c), ("c", c, b)] {
        let point = graph.node(name).group(triangle).on_change();
        point.reads(a).reads_feedback(other).writes(own).add(move |f| {
            let at_one_from = |anchor: Vec2, point: Vec2| anchor + (point - anchor).normalize();
            let place = at_one_from(*f.get(a), at_one_from(*f.get(other), *f.get(own)));
            // Leaving a point alone once it is close enough is what ends the loop.
            if place.distance(*f.get(own)) > 1e-4 {
                f.set(own, place);
            }
        })?;
    }

    graph.node("renderer").reads(a).reads(b).reads(c).add(move |f| {
        let [a, b, c] = [a, b, c].map(|point| *f.get(point));
        let [ab, bc, ca] = [a.distance(b), b.distance(c), c.distance(a)];
        println!("sides of {ab:.2}, {bc:.2} and {ca:.2}, with the first point at x = {}", a.x);
    })?;
    graph.run()
}
