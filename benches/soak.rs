//! A million frames in which figures come, go and change parents. It fails if the last tenth takes
//! a tenth more memory than the second, or if the last three each take twice its time.

use std::alloc::System;
use std::time::{Duration, Instant};

use depgraph_core::{Atom, Attached, Error, Graph, Node, Pool};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{Follow, Scene, SceneNode, SceneParts, Transform};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const FIGURES: usize = 200;
const FRAMES: usize = 1_000_000;

struct Figure {
    root: SceneNode,
    tip: SceneNode,
    pet: SceneNode,
    pace: Atom<f32>,
    nodes: [Node; 3],
}

struct Game {
    graph: Graph,
    scene: Attached<Scene>,
    step: Node,
    figures: Vec<Figure>,
    seed: u64,
}

impl Game {
    fn pick(&mut self) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.seed >> 33) as usize % FIGURES
    }

    fn figure(&mut self) -> Result<Figure, Error> {
        let (length, Self { graph, scene, step, .. }) = (self.pick() % 16 + 1, self);
        let (scene, local) = (*scene, Transform::from_translation(Vec3::Y));
        let mut nodes = graph.get_mut(scene)?;
        let (root, pet) = (nodes.spawn(None, local)?, nodes.spawn(None, local)?);
        let tip = (0..length).try_fold(root, |parent, _| nodes.spawn(Some(parent), local))?;
        nodes.set_name(root, "figure")?;
        nodes.set_interpolated(root, true)?;
        drop(nodes);
        let pace = graph.atom("pace", 0.0_f32);
        let think = graph.node("think").group(*step).writes(pace).on_change();
        let think = think.add(move |f| *f.get_mut(pace) += 1.0)?;
        let walk = graph.node("walk").reads(pace).writes(scene.translation(root)).on_change();
        let walk = walk.try_add(move |f| {
            Ok(f.parts(scene).set_translation(root, Vec3::X * *f.get(pace))?)
        })?;
        let follow = Follow::new(pet, tip).add(graph.node("follow"), scene)?;
        Ok(Figure { root, tip, pet, pace, nodes: [think, walk, follow] })
    }

    fn frame(&mut self) -> Result<(), Error> {
        let (dying, new) = (self.pick(), self.figure()?);
        let old = std::mem::replace(&mut self.figures[dying], new);
        old.nodes.into_iter().try_for_each(|node| self.graph.remove(node))?;
        self.graph.remove_atom(old.pace)?;
        let [thrower, catcher, thinker] = [(); 3].map(|()| self.pick());
        let mut nodes = self.graph.get_mut(self.scene)?;
        [old.root, old.pet].into_iter().try_for_each(|node| nodes.despawn(node))?;
        let ball = nodes.spawn(Some(self.figures[thrower].tip), Transform::IDENTITY)?;
        nodes.set_parent(ball, Some(self.figures[catcher].tip))?;
        drop(nodes);
        self.graph.mark_dirty(self.figures[thinker].nodes[0])?;
        self.graph.advance(self.step, Duration::from_millis(16))?;
        self.graph.run()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut graph = Graph::new();
    graph.set_job_system(Pool::new(2)?)?;
    let step = graph.add_fixed_step("step", Duration::from_millis(20), 4)?;
    let scene = graph.attach("scene", Scene::new())?;
    graph.get_mut(scene)?.set_fixed_step(Some(step))?;
    let mut tracker = graph.get_mut(scene)?.track();
    graph
        .node("draw")
        .reads(scene)
        .try_add(move |f| Ok(f.get(scene).changes(&mut tracker).map(drop)?))?;
    let mut game = Game { graph, scene, step, figures: Vec::new(), seed: 1 };
    game.figures = (0..FIGURES).map(|_| game.figure()).collect::<Result<_, _>>()?;

    let mut tenths = Vec::with_capacity(10);
    for tenth in 1..=10 {
        let start = Instant::now();
        (0..FRAMES / 10).try_for_each(|_| game.frame())?;
        let (time, stats) = (start.elapsed() / (FRAMES / 10) as u32, ALLOCATOR.stats());
        let bytes = stats.bytes_allocated - stats.bytes_deallocated;
        println!("{:>9} frames  {:>5} kB  {time:.1?} a frame", tenth * FRAMES / 10, bytes / 1000);
        tenths.push((bytes, time));
    }
    let is_flat =
        tenths[9].0 * 10 <= tenths[1].0 * 11 && tenths[7..].iter().any(|it| it.1 < 2 * tenths[1].1);
    if is_flat { Ok(()) } else { Err("memory or frame time has grown".into()) }
}
