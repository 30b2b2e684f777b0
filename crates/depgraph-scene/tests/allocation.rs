//! After warm-up, a frame allocates nothing, in the graph or in an attached scene.
//!
//! The counter sees every thread, so this binary runs without the test harness.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{hint::black_box, time::Duration};

use depgraph_core::{Error, Graph, Node, Pool};
use depgraph_scene::glam::{Affine3A, Vec3, Vec4};
use depgraph_scene::{
    Aabb, CopyFrom, Follow, LookAt, Representation, Scene, SceneParts, Transform,
};
use depgraph_scene::{Frustum, View, Viewer, Visibility};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes on to the system's allocator. The default `realloc` uses `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const TICK: Duration = Duration::from_millis(10);
const COSTLY: Duration = Duration::from_millis(1);

fn allocations(body: impl FnOnce() -> Result<(), Error>) -> usize {
    let before = ALLOCATIONS.load(Relaxed);
    body().unwrap();
    ALLOCATIONS.load(Relaxed) - before
}

/// Returns a node to pull.
fn add_scheduling(graph: &mut Graph) -> Result<Node, Error> {
    let (time, trail) = (graph.atom("time", 0_usize), graph.atom("trail", vec![0; 64]));
    let old = graph.previous(trail)?;
    let clock = graph.node("clock").writes(time).add(move |f| *f.get_mut(time) += 1)?;

    let mut wave = Vec::new();
    for index in 0..300 {
        let cost = if index % 30 == 0 { COSTLY } else { COSTLY / 500 };
        let input = wave.get(index / 4).copied().unwrap_or(clock);
        wave.push(graph.node("wave").on_change().cost(cost).depends_on(input).add(move |f| {
            if index % 7 == 6 {
                f.unchanged();
            }
        })?);
    }
    let (near, far, apart) = (wave[1], wave[299], graph.node("apart").on_change().add(|_| {})?);
    let marker = graph.node("marker").reads(time).add(move |f| {
        f.mark_dirty(far);
        f.mark_dirty(apart);
        if f.get(time) % 2 == 1 { f.lock(near) } else { f.unlock(near) }
    })?;
    graph.depend(wave[0], marker)?;

    let (solver, error) = (graph.add_loop("solver", 3)?, graph.atom("error", 0));
    graph.node("measure").group(solver).reads_feedback(error).add(|_| {})?;
    graph.node("relax").group(solver).writes(error).add(move |f| *f.get_mut(error) += 1)?;

    let step = graph.add_fixed_step("physics", TICK, 4)?;
    let advance = graph.node("advance").add(move |f| f.advance(step, TICK * 3 / 2))?;
    graph.depend(step, advance)?;
    graph.node("move").group(step).reads(old).writes(trail).add(move |f| {
        f.get_mut(trail)[0] = f.get(old)[0] + 1;
        f.mark_dirty(apart);
    })?;
    graph.node("split").cost(COSTLY).reads(trail).add(|f| {
        f.parallel_for(1000, 50, |range, _| _ = black_box(range));
    })?;
    graph.node("present").pinned().depends_on(far).add(|f| *f.world::<u32>().unwrap() += 1)?;
    Ok(near)
}

fn add_scene(graph: &mut Graph) -> Result<(), Error> {
    let (mut scene, mut nodes) = (Scene::new(), Vec::new());
    for index in 0..20_000 {
        let parent = (index % 20 != 0).then(|| nodes[index - 1]);
        nodes.push(scene.spawn(parent, Transform::IDENTITY)?);
    }
    let (mut tracker, mut matrices) = (scene.track(), vec![[0.0; 12]; nodes.len()]);
    let (world, body, mut x) = (graph.attach("world", scene)?, nodes[5], 0.0);
    graph.node("animate").writes(world).add(move |f| {
        x += 1.0;
        let mut scene = f.get_mut(world);
        scene.set_locals_with(&nodes, |_| Transform::IDENTITY).unwrap();
        scene.set_translations(nodes.iter().map(|&node| (node, Vec3::X * x))).unwrap();
        scene.clean_some(100);
    })?;
    graph.node("place").writes_late(world).add(move |f| {
        f.get_mut(world).set_worlds([(body, Affine3A::IDENTITY)]).unwrap();
    })?;
    let render = graph.node("render").on_change().reads(world).add(move |f| {
        let scene = f.get(world);
        let changed = scene.changes(&mut tracker).unwrap().changed;
        assert_eq!(changed.len(), matrices.len());
        scene.export_3x4(changed.iter().copied().zip(&mut matrices)).unwrap();
    });
    render.map(drop)
}

/// Ships move in a fixed step, constraints follow them, and a renderer culls between two ticks.
fn add_fleet(graph: &mut Graph) -> Result<(), Error> {
    let (world, step) =
        (graph.attach("fleet", Scene::new())?, graph.add_fixed_step("sea", TICK, 4)?);
    let advance = graph.node("advance").add(move |f| f.advance(step, TICK * 5 / 4))?;
    graph.depend(step, advance)?;
    graph.get_mut(world)?.set_fixed_step(Some(step))?;
    let mut flags = Vec::new();
    for _ in 0..40 {
        let mut scene = graph.get_mut(world)?;
        let [ship, gull] = [(); 2].map(|()| scene.spawn(None, Transform::IDENTITY).unwrap());
        let flag = scene.spawn(Some(ship), Transform::from_translation(Vec3::Y))?;
        scene.set_interpolated(ship, true)?;
        scene.set_bounds(flag, Some(Aabb::new(Vec3::ZERO, Vec3::ONE)))?;
        scene.set_representations(
            flag,
            [Representation::new(1).up_to(50.0), Representation::new(2)],
        )?;
        drop(scene);
        flags.push(flag);
        graph.node("sail").group(step).cost(COSTLY).writes(world.subtree(ship)).add(move |f| {
            let parts = f.parts(world);
            parts.set_translation(ship, parts.translation(ship).unwrap() + Vec3::X).unwrap();
        })?;
        Follow::new(gull, flag).half_life(0.5).add(graph.node("follow").cost(COSTLY), world)?;
        LookAt::new(gull, ship).add(graph.node("look"), world)?;
        CopyFrom::scale(gull, flag).add(graph.node("copy"), world)?;
    }
    graph.node("wind").writes_late(world).add(move |f| {
        let mut scene = f.get_mut(world);
        scene.set_scales(flags.iter().map(|&flag| (flag, Vec3::ONE))).unwrap();
        scene.set_visibility(flags[0], Visibility::Hidden).unwrap();
    })?;
    let (mut view, mut viewer) = (View::default(), Viewer::new());
    (view.frustum, view.hysteresis) = (Some(Frustum::from_planes([Vec4::X; 6])?), 0.1);
    let render = graph.node("cull").reads(world).add(move |f| {
        view.fraction = f.ticks(step).unwrap().fraction;
        assert_eq!(f.get(world).view(&view, &mut viewer).unwrap().cull().count(), 39);
    });
    render.map(drop)
}

#[cfg(feature = "gltf")]
fn add_animation(graph: &mut Graph) -> Result<(), Error> {
    // One node slides from x = 0 to x = 2 in a second.
    let file = br#"{
        "asset": {"version": "2.0"},
        "nodes": [{}],
        "buffers": [{"byteLength": 32, "uri":
            "data:application/octet-stream;base64,AAAAAAAAgD8AAAAAAAAAAAAAAAAAAABAAAAAAAAAAAA="}],
        "bufferViews": [{"buffer": 0, "byteLength": 32}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}
        ],
        "animations": [{
            "samplers": [{"input": 0, "output": 1}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]
        }]
    }"#;
    let model = depgraph_scene::gltf::Model::from_bytes(file, None).unwrap();
    let sample = graph.node("sample").add(move |_| {
        let mut locals = [Transform::IDENTITY];
        model.clips()[0].sample(0.5, &mut locals);
        assert_eq!(locals[0].translation.x, 1.0);
    });
    sample.map(drop)
}

fn frames_allocate_nothing(workers: usize) -> Result<(), Error> {
    let (mut graph, mut presented) = (Graph::new(), 0_u32);
    graph.set_job_system(Pool::new(workers).unwrap())?;
    let target = add_scheduling(&mut graph)?;
    add_scene(&mut graph)?;
    add_fleet(&mut graph)?;
    #[cfg(feature = "gltf")]
    add_animation(&mut graph)?;
    let mut two_frames = |_| {
        graph.run_with(&mut presented)?;
        graph.begin()?;
        graph.pull(&[target])?;
        graph.mark_dirty(target)?;
        graph.pull_rest_with(&mut presented)?;
        graph.end()
    };
    assert!(allocations(|| (0..4).try_for_each(&mut two_frames)) > 0, "the counter is dead");
    assert_eq!(allocations(|| (0..100).try_for_each(two_frames)), 0, "on {workers} workers");
    assert_eq!(presented, 208);
    Ok(())
}

fn main() -> Result<(), Error> {
    const NAME: &str = "warm_frames_allocate_nothing";
    let has_flag = |flag| std::env::args().any(|argument| argument == flag);
    // Test runners list a binary's tests first, and ask for the ignored ones apart.
    match (has_flag("--ignored"), has_flag("--list")) {
        (true, _) => {}
        (false, true) => println!("{NAME}: test"),
        (false, false) => {
            [1, 2, 8].into_iter().try_for_each(frames_allocate_nothing)?;
            println!("test {NAME} ... ok");
        }
    }
    Ok(())
}
