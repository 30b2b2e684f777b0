//! One node uses another's result. The camera is made first, and one edge puts it second.
//!
//! ```text
//! the car is at 33.3
//! the camera looks at 33.3
//! ```

use depgraph_core::{Error, Graph};

fn main() -> Result<(), Error> {
    let mut graph = Graph::new();
    let camera = graph.node("camera").pinned().add(|f| {
        println!("the camera looks at {}", f.world::<f32>().expect("the car's place is lent"));
    })?;
    let car = graph.node("car").pinned().add(|f| {
        let place = f.world::<f32>().expect("the car's place is lent");
        *place += 33.3;
        println!("the car is at {place}");
    })?;
    graph.depend(camera, car)?;

    graph.run_with(&mut 0f32)
}
