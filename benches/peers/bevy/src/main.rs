//! bevy_transform's own three systems, with no app around them.
//!
//! Arguments: the workload, the number of threads, and `static` or `dynamic`.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_math::{Quat, Vec3};
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_transform::prelude::*;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
    sync_simple_transforms,
};
use contender::scene::{POSES, Workload, pose_index};
use contender::serve;

#[derive(Component)]
struct Index(u32);

#[derive(Resource)]
struct Script {
    workload: Workload,
    poses: [Transform; POSES],
    entities: Vec<Entity>,
    frame: usize,
}

fn write(script: Res<Script>, mut all: Query<(&Index, &mut Transform)>) {
    let script = &*script;
    let pose = |index: u32| script.poses[pose_index(index as usize, script.frame)];
    let frame = &script.workload.frames[script.frame];
    if frame.writes_all {
        all.par_iter_mut().for_each(|(index, mut local)| *local = pose(index.0));
    }
    for &index in &frame.writes {
        *all.get_mut(script.entities[index as usize]).expect("alive").1 = pose(index);
    }
}

/// Straight on the world, which spares the queue of `Commands`.
fn restructure(world: &mut World, mut script: Mut<Script>) {
    let Script { workload, poses, entities, frame } = &mut *script;
    for &[node, parent] in &workload.frames[*frame].reparents {
        world.entity_mut(entities[node as usize]).insert(ChildOf(entities[parent as usize]));
    }
    for &[node, parent] in &workload.frames[*frame].respawns {
        world.despawn(entities[node as usize]);
        let own = (Index(node), poses[pose_index(node as usize, *frame)]);
        entities[node as usize] = world.spawn((own, ChildOf(entities[parent as usize]))).id();
    }
    for &root in &workload.frames[*frame].leaving {
        world.despawn(entities[root as usize]);
    }
    for node in workload.frames[*frame].coming.iter().flat_map(|&[first, size]| first..first + size)
    {
        let own = (Index(node), poses[pose_index(node as usize, *frame)]);
        entities[node as usize] = match entities.get(workload.parents[node as usize] as usize) {
            Some(&parent) => world.spawn((own, ChildOf(parent))).id(),
            None => world.spawn(own).id(),
        };
    }
}

fn main() {
    let workload = Workload::from_arguments();
    let arguments: Vec<_> = std::env::args().collect();
    let threads = arguments[2].parse().expect("threads");
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
    let poses: [_; POSES] = std::array::from_fn(|index| {
        let pose = &workload.poses[index];
        Transform {
            translation: Vec3::from_slice(pose),
            rotation: Quat::from_slice(&pose[3..]),
            scale: Vec3::from_slice(&pose[7..]),
        }
    });

    let mut world = World::new();
    world.insert_resource(match &*arguments[3] {
        "static" => StaticTransformOptimizations::Enabled,
        _ => StaticTransformOptimizations::Disabled,
    });
    let mut entities: Vec<Entity> = Vec::new();
    for (index, &parent) in workload.parents.iter().enumerate() {
        let own = (Index(index as u32), poses[pose_index(index, 0)]);
        entities.push(match entities.get(parent as usize) {
            Some(&parent) => world.spawn((own, ChildOf(parent))).id(),
            None => world.spawn(own).id(),
        });
    }
    world.insert_resource(Script { workload, poses, entities, frame: 0 });

    // The systems form one chain, so the threaded executor could only add to their time.
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems(
        (write, mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms).chain(),
    );

    let frame = |(world, schedule): &mut (World, Schedule), frame| {
        world.resource_mut::<Script>().frame = frame;
        world.resource_scope(restructure);
        if !world.resource::<Script>().workload.frames[frame].only_ages() {
            schedule.run(world);
        }
        world.clear_trackers();
    };
    serve((world, schedule), frame, |(world, _)| {
        let world_of =
            |&entity| world.get::<GlobalTransform>(entity).expect("alive").affine().to_cols_array();
        world.resource::<Script>().entities.iter().flat_map(world_of).collect()
    });
}
