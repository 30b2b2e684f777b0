//! Short ways to place nodes, and seeded numbers that are the same on every target.

use std::time::Duration;

use depgraph_core::{Attached, Graph, Job, JobSystem, Pool};
use depgraph_scene::glam::{Quat, Vec3};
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

pub fn on_any_workers(test: impl Fn(Graph, Attached<Scene>) -> Outcome) {
    insta::allow_duplicates! {
        for workers in [1, 2, 8] {
            println!("on {workers} workers");
            let mut graph = Graph::new();
            graph.set_job_system(Clockless(Pool::new(workers).unwrap())).unwrap();
            let world = graph.attach("world", Scene::new()).unwrap();
            test(graph, world).unwrap();
        }
    }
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
