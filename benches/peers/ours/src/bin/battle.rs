//! The battle of `cpp/game/ours.cpp`, in Rust. It knows the words `own`, `on-change` and `quiet`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use contender::game::{TANKS, TURNS, Workload};
use contender::serve;
use depgraph_core::{Attached, Error, Graph, Node, NodeBuilder};
use depgraph_scene::glam::{Mat3, Quat, Vec3};
use depgraph_scene::{Follow, LookAt, Scene, SceneNode, SceneParts, Transform};

const ROCKET_OFFSET: Vec3 = Vec3::new(3.0, 2.0, 1.0);
const ROCKET_SPEED: f32 = 30.0;

static FRAME: AtomicUsize = AtomicUsize::new(0);

struct Battle {
    graph: Graph,
    world: Attached<Scene>,
    has_own_nodes: bool,
    own_are_on_change: bool,
    is_quiet: bool,
}

/// The rotation that points -Z along `way`.
fn facing(way: Vec3) -> Quat {
    let back = -way.normalize();
    let right = Vec3::Y.cross(back).normalize();
    Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back))
}

impl Battle {
    fn node(&mut self, name: &str, is_on_change: bool) -> NodeBuilder<'_> {
        let builder = self.graph.node(name);
        if is_on_change { builder.on_change() } else { builder }
    }

    fn add_driver(
        &mut self,
        hull: SceneNode,
        tank: usize,
        script: &'static Workload,
    ) -> Result<Node, Error> {
        let world = self.world;
        self.node("drive", self.is_quiet).writes(world.local(hull)).try_add(move |f| {
            let frame = FRAME.load(Relaxed);
            let place = Vec3::from(script.points[tank]) + Vec3::X * (0.1 * frame as f32);
            let turn = Quat::from_array(script.turns[(tank + frame) % TURNS]);
            Ok(f.parts(world).set_local(hull, Transform::new(place, turn, Vec3::ONE))?)
        })
    }

    fn add_look_at(
        &mut self,
        own: SceneNode,
        subject: SceneNode,
        has_parent: bool,
    ) -> Result<Node, Error> {
        let (world, is_built_in) = (self.world, !self.has_own_nodes);
        let mut builder = self.node("aim", self.own_are_on_change);
        if is_built_in {
            return LookAt::new(own, subject).add(builder, world);
        }
        builder = builder.reads(world.position(subject)).reads(world.position(own));
        if has_parent {
            builder = builder.reads(world.parent_world(own));
        }
        builder.writes(world.rotation(own)).try_add(move |f| {
            let parts = f.parts(world);
            let mut turn = facing(parts.position(subject)? - parts.position(own)?);
            if has_parent {
                turn = Quat::from_mat3a(&parts.parent_world(own)?.matrix3).conjugate() * turn;
            }
            Ok(parts.set_rotation(own, turn)?)
        })
    }

    fn add_follow(&mut self, own: SceneNode, subject: SceneNode) -> Result<Node, Error> {
        let (world, is_built_in, is_quiet) = (self.world, !self.has_own_nodes, self.is_quiet);
        let builder = self.node("chase", self.own_are_on_change);
        if is_built_in {
            let follow = Follow::new(own, subject).offset(ROCKET_OFFSET);
            let follow = if is_quiet { follow } else { follow.max_speed(ROCKET_SPEED) };
            return follow.add(builder, world);
        }
        builder.reads(world.position(subject)).writes(world.translation(own)).try_add(move |f| {
            let parts = f.parts(world);
            let mut place = parts.position(subject)? + ROCKET_OFFSET;
            if !is_quiet {
                place = parts.translation(own)?.move_towards(place, ROCKET_SPEED / 60.0);
            }
            Ok(parts.set_translation(own, place)?)
        })
    }
}

fn main() -> Result<(), Error> {
    let script: &Workload = Box::leak(Box::new(Workload::from_arguments()));
    let words = std::env::args().nth(3).unwrap_or_default();
    let [has_own_nodes, own_are_on_change, is_quiet] =
        ["own", "on-change", "quiet"].map(|wanted| words.split(' ').any(|word| word == wanted));

    let mut scene = Scene::new();
    let mut spawn = |parent, place| scene.spawn(parent, Transform::from_translation(place));
    let [mut hulls, mut turrets, mut barrels, mut rockets] = [const { Vec::new() }; 4];
    for tank in 0..TANKS {
        hulls.push(spawn(None, script.points[tank].into())?);
        turrets.push(spawn(Some(hulls[tank]), Vec3::Y)?);
        barrels.push(spawn(Some(turrets[tank]), Vec3::NEG_Z)?);
    }
    for &point in &script.points[TANKS..2 * TANKS] {
        rockets.push(spawn(None, point.into())?);
    }

    let mut graph = Graph::new();
    let world = graph.attach("world", scene)?;
    graph.node("render").reads(world).add(|_| {})?;
    let mut battle = Battle { graph, world, has_own_nodes, own_are_on_change, is_quiet };
    let mut drivers = Vec::new();
    for index in 0..TANKS {
        battle.add_look_at(turrets[index], hulls[script.tank_targets[index] as usize], true)?;
        drivers.push(battle.add_driver(hulls[index], index, script)?);
        let target = turrets[script.rocket_targets[index] as usize];
        battle.add_follow(rockets[index], target)?;
        battle.add_look_at(rockets[index], target, false)?;
    }

    let frame = |graph: &mut Graph, frame| {
        FRAME.store(frame, Relaxed);
        if is_quiet {
            for &driver in drivers.iter().skip(frame % 100).step_by(100) {
                graph.mark_dirty(driver).expect("the driver is alive");
            }
        }
        graph.run().expect("no node fails");
    };
    serve(battle.graph, frame, |graph| {
        let mut scene = graph.get_mut(world).expect("the scene is attached");
        let nodes = barrels.iter().chain(&rockets);
        nodes.flat_map(|&node| scene.world(node).expect("alive").to_cols_array()).collect()
    });
    Ok(())
}
