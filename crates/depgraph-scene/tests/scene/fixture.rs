//! Short ways to place nodes, and seeded numbers that are the same on every target.

use std::time::Duration;

use depgraph_core::{Attached, Graph, Job, JobSystem, Pool};
use depgraph_scene::glam::{Affine3A, Quat, Vec3};
use depgraph_scene::{Error, Scene, Transform};

pub type Outcome = Result<(), Error>;

/// A hint that makes a node worth a thread.
pub const COSTLY: Duration = Duration::from_millis(1);

pub fn at(x: f32) -> Transform {
    Transform::from_translation(Vec3::X * x)
}

/// Hides the pool's clock, which would find out that the tests' nodes are cheap.
struct Clockless(Pool);

impl JobSystem for Clockless {
    fn workers(&self) -> usize {
        self.0.workers()
    }

    fn offer(&self, job: Job) {
        self.0.offer(job);
    }
}

pub fn graph_on(workers: usize) -> Graph {
    let mut graph = Graph::new();
    graph.set_job_system(Clockless(Pool::new(workers).unwrap())).unwrap();
    graph
}

pub fn on_any_workers(test: impl Fn(Graph, Attached<Scene>) -> Outcome) {
    insta::allow_duplicates! {
        for workers in [1, 2, 8] {
            println!("on {workers} workers");
            let mut graph = graph_on(workers);
            let world = graph.attach("world", Scene::new()).unwrap();
            test(graph, world).unwrap();
        }
    }
}

/// The product of a world and a local, in the one order of operations that the scene promises.
pub fn times(parent: Affine3A, local: Transform) -> Affine3A {
    let (Transform { translation, scale, .. }, [x, y, z, w]) = (local, local.rotation.to_array());
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let axes = [
        Vec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2) * scale.x,
        Vec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2) * scale.y,
        Vec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)) * scale.z,
    ];
    let column = |v: Vec3, offset| {
        (parent.x_axis * v.x + parent.y_axis * v.y) + (parent.z_axis * v.z + offset)
    };
    let [x, y, z] = axes.map(|axis| column(axis, Vec3::ZERO.into()));
    Affine3A::from_cols(x, y, z, column(translation, parent.translation))
}

/// The seeds that `DEPGRAPH_SEED` and `DEPGRAPH_CASES` ask for. A seed alone is one case.
pub fn seeds(default_cases: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (first, cases) = (number("DEPGRAPH_SEED"), number("DEPGRAPH_CASES"));
    let start = first.unwrap_or(0);
    start..start + cases.unwrap_or(if first.is_some() { 1 } else { default_cases })
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ z >> 31) % bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn signed(&mut self) -> f32 {
        self.below(2001) as f32 / 1000.0 - 1.0
    }

    /// Uses only operations that IEEE 754 defines exactly. `stretch` bounds the scale's deviation.
    pub fn transform(&mut self, stretch: f32) -> Transform {
        let translation = Vec3::new(self.signed(), self.signed(), self.signed());
        let q = [self.signed(), self.signed(), self.signed(), self.signed() + 0.0005];
        let length = q.iter().map(|c| c * c).sum::<f32>().sqrt();
        let mut scale = [(); 3].map(|()| 1.0 + self.signed() * stretch);
        scale[0] *= if self.below(8) == 0 { -1.0 } else { 1.0 };
        Transform::new(translation, Quat::from_array(q.map(|c| c / length)), scale.into())
    }
}
