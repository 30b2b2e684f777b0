//! What a scene's features cost: unused, as constraints, as culling, and by way to clean and grain
//! of dirty tracking. The cases of a table are timed in turns, on one worker, and each is checked.

use std::{hint::black_box, ops::Range, time::Instant};

use depgraph_core::{Attached, Graph};
use depgraph_scene::glam::{DVec3, Vec3, Vec4};
use depgraph_scene::{
    Aabb, Error, Follow, Frustum, Representation, Scene, SceneNode, SceneParts, Template,
    Transform, View, Viewer,
};

const ROUNDS: usize = 51;
const FIGURES: usize = 2000;
const JOINTS: usize = 50;
const WHOLE: Range<usize> = 0..JOINTS;
/// Parents come first, so no other joint hangs from these.
const LIMBS: Range<usize> = 40..JOINTS;
const UNIT: Aabb = Aabb::new(Vec3::NEG_ONE, Vec3::ONE);

type Figure = Vec<SceneNode>;
/// Runs and checks a frame that moves things to this x, and gives its microseconds.
type Case = Box<dyn FnMut(f32) -> Result<f64, Error>>;

fn timed(work: impl FnOnce() -> Result<(), Error>) -> Result<f64, Error> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e6)
}

fn table<R: Copy, C: Copy>(
    title: &str,
    rows: &[(&str, R)],
    columns: &[(&str, C)],
    case: impl Fn(R, C) -> Result<Case, Error>,
) -> Result<(), Error> {
    let cells = rows.iter().flat_map(|row| columns.iter().map(|column| case(row.1, column.1)));
    let mut cases = cells.collect::<Result<Vec<_>, _>>()?;
    let mut times = vec![Vec::new(); cases.len()];
    for round in 0..ROUNDS {
        for index in (0..times.len()).map(|turn| (turn + round) % (rows.len() * columns.len())) {
            // The first frame brings back what the other cases have pushed out of the cache.
            cases[index](-1.0)?;
            times[index].push(cases[index](round as f32)?);
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    print!("\n{title:<44}");
    columns.iter().for_each(|(name, _)| print!("{name:>12}"));
    for ((name, _), times) in rows.iter().zip(times.chunks(columns.len())) {
        print!("\n  {name:<42}");
        times.iter().for_each(|times| print!("{:>12.1}", times[ROUNDS / 2]));
    }
    println!();
    Ok(())
}

fn at(x: f32) -> Transform {
    Transform::from_translation(Vec3::X * x)
}

fn spawn_figures(scene: &mut Scene, count: usize) -> Result<Vec<Figure>, Error> {
    let parent =
        |joint: usize| joint.checked_sub(if joint % 4 == 1 { joint.div_ceil(2) } else { 1 });
    let figure = Template::new(WHOLE.map(|joint| (parent(joint), at(1.0)))).expect("it is a tree");
    (0..count).map(|_| scene.instantiate(&figure, None)).collect()
}

/// Its reader makes each frame end with a checkpoint.
fn attach(scene: Scene) -> Result<(Graph, Attached<Scene>), Error> {
    let mut graph = Graph::new();
    let scene = graph.attach("scene", scene)?;
    graph.node("render").reads(scene).add(|_| {})?;
    Ok((graph, scene))
}

/// No node here turns or scales, so a world is a sum of whole numbers.
fn check(scene: &mut Scene, node: SceneNode, x: f32) -> Result<(), Error> {
    let (mut sum, mut next) = (x, scene.parent(node)?);
    while let Some(ancestor) = next {
        sum += scene.local(ancestor)?.translation.x;
        next = scene.parent(ancestor)?;
    }
    assert_eq!(scene.world(node)?.translation.x, sum);
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Checkpoint,
    /// A checkpoint, in a scene with 1,000 more nodes that use every feature of drawing.
    BesideFeatures,
    ReadAll,
    Read100,
    Background,
    OneWriter,
    WriterEach,
}

fn use_features(scene: &mut Scene) -> Result<(), Error> {
    for index in 0..1000 {
        let node = scene.spawn(None, at(1.0))?;
        scene.set_user_state(node, Some(index))?;
        scene.set_bounds(node, Some(UNIT))?;
        scene.set_representations(node, [Representation::new(index)])?;
        scene.set_origin(node, DVec3::X * 1e7)?;
        scene.set_interpolated(node, true)?;
    }
    scene.begin_tick();
    Ok(())
}

/// Each frame writes these joints of every `step`th figure, and cleans.
fn animated(way: Way, joints: Range<usize>, step: usize) -> Result<Case, Error> {
    let mut scene = Scene::new();
    let figures = spawn_figures(&mut scene, FIGURES)?;
    let written: Vec<_> =
        figures.iter().step_by(step).flat_map(|it| &it[joints.clone()]).copied().collect();
    if way == Way::BesideFeatures {
        use_features(&mut scene)?;
    }
    scene.checkpoint();
    if matches!(way, Way::OneWriter | Way::WriterEach) {
        let each = (way == Way::WriterEach).then_some((&figures[..], joints, step));
        return animated_in_graph(scene, written, each);
    }
    let read: Vec<_> = written
        .iter()
        .copied()
        .step_by(if way == Way::Read100 { written.len() / 100 } else { 1 })
        .collect();
    Ok(Box::new(move |x| {
        let before = scene.worlds_computed();
        let time = timed(|| {
            scene.set_locals(written.iter().map(|&node| (node, at(x))))?;
            match way {
                Way::ReadAll | Way::Read100 => {
                    for &node in &read {
                        black_box(scene.world(node)?);
                    }
                }
                Way::Background => while !scene.clean_some(1000) {},
                _ => _ = scene.checkpoint(),
            }
            Ok(())
        })?;
        let computed = (scene.worlds_computed() - before) as usize;
        assert!((read.len()..=written.len()).contains(&computed));
        check(&mut scene, read[read.len() - 1], x).map(|()| time)
    }))
}

/// With `each`, every figure has an on-change writer of its subtree, which wakes if the figure moves.
fn animated_in_graph(
    scene: Scene,
    written: Vec<SceneNode>,
    each: Option<(&[Figure], Range<usize>, usize)>,
) -> Result<Case, Error> {
    let (mut graph, scene) = attach(scene)?;
    let (count, last) = (written.len() as u64, written[written.len() - 1]);
    let pose = graph.atom("pose of those that move", at(0.0));
    if let Some((figures, joints, step)) = each {
        let rest = graph.atom("pose of the rest", at(0.0));
        for (index, figure) in figures.iter().enumerate() {
            let (own, pose) =
                (figure[joints.clone()].to_vec(), if index % step == 0 { pose } else { rest });
            let node = graph.node("animate").on_change().reads(pose);
            node.writes(scene.subtree(figure[0])).add(move |f| {
                let local = *f.get(pose);
                f.parts(scene).set_locals(own.iter().map(|&node| (node, local))).unwrap();
            })?;
        }
    } else {
        graph.node("animate").reads(pose).writes(scene).add(move |f| {
            let local = *f.get(pose);
            f.get_mut(scene).set_locals(written.iter().map(|&node| (node, local))).unwrap();
        })?;
    }
    graph.run()?;
    Ok(Box::new(move |x| {
        let before = graph.get_mut(scene)?.worlds_computed();
        let time = timed(|| graph.set(pose, at(x)).and_then(|()| graph.run()))?;
        let mut scene = graph.get_mut(scene)?;
        assert_eq!(scene.worlds_computed() - before, count);
        check(&mut scene, last, x).map(|()| time)
    }))
}

/// Pairs of a subject and its follower, spread evenly among figures that stand still.
fn constrained((nodes, moves): (usize, bool), count: usize) -> Result<Case, Error> {
    let (mut scene, mut pairs) = (Scene::new(), Vec::new());
    for index in 1..=count {
        let missing = (nodes * index / count).saturating_sub(scene.len() + 2);
        if missing >= JOINTS {
            spawn_figures(&mut scene, missing / JOINTS)?;
        }
        pairs.push((scene.spawn(None, at(0.0))?, scene.spawn(None, at(0.0))?));
    }
    let ((mut graph, scene), last) = (attach(scene)?, pairs[count - 1].1);
    for &(subject, follower) in &pairs {
        Follow::new(follower, subject).offset(Vec3::X).add(graph.node("follow"), scene)?;
    }
    let place = graph.atom("place", Vec3::ZERO);
    graph.node("move").on_change().reads(place).writes(scene).add(move |f| {
        let place = *f.get(place);
        f.get_mut(scene).set_translations(pairs.iter().map(|pair| (pair.0, place))).unwrap();
    })?;
    graph.run()?;
    Ok(Box::new(move |x| {
        let before = graph.get_mut(scene)?.worlds_computed();
        if moves {
            graph.set(place, Vec3::X * x)?;
        }
        let time = timed(|| graph.run())?;
        let mut scene = graph.get_mut(scene)?;
        assert_eq!(scene.worlds_computed() - before, if moves { 2 * count as u64 } else { 0 });
        check(&mut scene, last, if moves { x + 1.0 } else { 1.0 }).map(|()| time)
    }))
}

/// Figures in a row, with `drawables` joints of each to draw, and the first `seen` in view.
fn culled(drawables: usize, seen: usize) -> Result<Case, Error> {
    let (mut scene, mut viewer, mut view) = (Scene::new(), Viewer::new(), View::default());
    for (index, figure) in spawn_figures(&mut scene, FIGURES)?.iter().enumerate() {
        scene.set_translation(figure[0], Vec3::Z * 4.0 * index as f32)?;
        for &joint in &figure[..drawables] {
            scene.set_bounds(joint, Some(UNIT))?;
            scene.set_representations(
                joint,
                [Representation::new(0).up_to(100.0), Representation::new(1)],
            )?;
        }
    }
    let [a, b, c, d, e] =
        [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z].map(|it| it.extend(100.0));
    let far = Vec4::new(0.0, 0.0, -1.0, 4.0 * seen as f32 - 2.0);
    view.frustum = Some(Frustum::from_planes([a, b, c, d, e, far])?);
    let mut draws = Vec::new();
    Ok(Box::new(move |_| {
        draws.clear();
        let time = timed(|| {
            scene.checkpoint().view(&view, &mut viewer).map(|mut it| draws.extend(it.cull()))
        })?;
        assert_eq!(black_box(&draws).len(), seen * drawables);
        Ok(time)
    }))
}

fn main() -> Result<(), Error> {
    println!(
        "Median microseconds a frame, of {ROUNDS} rounds, for {FIGURES} figures of {JOINTS} nodes"
    );
    let rows = [
        ("alone", Way::Checkpoint),
        ("attached to a graph", Way::OneWriter),
        ("beside nodes that use the features", Way::BesideFeatures),
    ];
    table(
        "Unused features, by figures written",
        &rows,
        &[("1%", 100), ("100%", 1)],
        |way, step| animated(way, WHOLE, step),
    )?;

    let rows = [
        ("100,000 nodes, subjects move", (100_000, true)),
        ("1,000,000 nodes, subjects move", (1_000_000, true)),
        ("100,000 nodes, idle", (100_000, false)),
        ("1,000,000 nodes, idle", (1_000_000, false)),
    ];
    table("Constraints", &rows, &[("100", 100), ("1,000", 1000), ("10,000", 10_000)], constrained)?;

    let rows = [("2,000 nodes to draw", 1), ("100,000 nodes to draw", JOINTS)];
    table("Culling, by share in view", &rows, &[("10%", FIGURES / 10), ("100%", FIGURES)], culled)?;

    // With no joints given, every joint of every figure is written, whichever have moved.
    let rows = [
        ("moved joints, checkpoint", (Way::Checkpoint, Some(&LIMBS))),
        ("moved joints, each read", (Way::ReadAll, Some(&LIMBS))),
        ("moved joints, 100 of them read", (Way::Read100, Some(&LIMBS))),
        ("moved joints, background by 1,000", (Way::Background, Some(&LIMBS))),
        ("moved figures, checkpoint", (Way::Checkpoint, Some(&WHOLE))),
        ("everything, checkpoint", (Way::Checkpoint, None)),
        ("moved joints, one whole-scene writer", (Way::OneWriter, Some(&LIMBS))),
        ("moved joints, a subtree writer a figure", (Way::WriterEach, Some(&LIMBS))),
    ];
    let shares = [("1%", 100), ("10%", 10), ("100%", 1)];
    table("Cleaning, by figures that move 10 joints", &rows, &shares, |(way, joints), step| {
        match joints {
            Some(joints) => animated(way, joints.clone(), step),
            None => animated(way, WHOLE, 1),
        }
    })
}
