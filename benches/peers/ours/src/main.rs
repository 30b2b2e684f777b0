//! depgraph-scene, through its public API. Arguments: the workload, and the number of threads.

use contender::scene::{POSES, Workload, pose_index};
use contender::serve;
use depgraph_core::Pool;
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{Scene, SceneNode, Template, Transform};

fn main() {
    let workload = Workload::from_arguments();
    let threads = std::env::args().nth(2).and_then(|word| word.parse().ok()).expect("threads");
    let poses: [_; POSES] = std::array::from_fn(|index| {
        let pose = &workload.poses[index];
        Transform::new(
            Vec3::from_slice(pose),
            Quat::from_slice(&pose[3..]),
            Vec3::from_slice(&pose[7..]),
        )
    });

    let mut scene = Scene::new();
    scene.set_job_system(Pool::new(threads).expect("threads start"));
    let mut nodes: Vec<SceneNode> = Vec::new();
    for (index, &parent) in workload.parents.iter().enumerate() {
        let node = scene.spawn(nodes.get(parent as usize).copied(), poses[pose_index(index, 0)]);
        nodes.push(node.expect("the parent is alive"));
    }

    let frame = |(scene, nodes): &mut (Scene, Vec<SceneNode>), frame: usize| {
        let (script, poses) = (&workload.frames[frame], &poses);
        let pose = move |index| poses[pose_index(index, frame)];
        for &[node, parent] in &script.reparents {
            scene.set_parent(nodes[node as usize], Some(nodes[parent as usize])).expect("no cycle");
        }
        for &[node, parent] in &script.respawns {
            let (node, parent) = (node as usize, nodes[parent as usize]);
            scene.despawn(nodes[node]).expect("the node is alive");
            nodes[node] = scene.spawn(Some(parent), pose(node)).expect("the parent is alive");
        }
        for &root in &script.leaving {
            scene.despawn(nodes[root as usize]).expect("the node is alive");
        }
        for &[first, size] in &script.coming {
            let range = first as usize..(first + size) as usize;
            let parent = nodes.get(workload.parents[range.start] as usize).copied();
            let prefab = Template::new(range.clone().map(|index| {
                let parent =
                    (index > range.start).then(|| workload.parents[index] as usize - range.start);
                (parent, pose(index))
            }));
            let spawned = scene.instantiate(&prefab.expect("it is a tree"), parent);
            nodes[range].copy_from_slice(&spawned.expect("the parent is alive"));
        }
        let written = if script.writes_all {
            scene.set_locals_with(nodes, pose)
        } else {
            let picked = script.writes.iter().map(|&index| index as usize);
            scene.set_locals(picked.map(|index| (nodes[index], pose(index))))
        };
        written.expect("the nodes are alive");
        scene.checkpoint();
    };
    serve((scene, nodes), frame, |(scene, nodes)| {
        let scene = scene.as_clean().expect("each frame ends clean");
        nodes.iter().flat_map(|&node| scene.world(node).expect("alive").to_cols_array()).collect()
    });
}
