//! depgraph-scene, through its public API. Arguments: the workload, and the number of threads.

use contender::{POSES, SceneWorkload, pose_index, serve};
use depgraph_core::Pool;
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{Scene, SceneNode, Transform};

fn main() {
    let workload = SceneWorkload::from_arguments();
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

    let frame = |scene: &mut Scene, frame| {
        let poses = &poses;
        let posed = move |index, node| (node, poses[pose_index(index, frame)]);
        let written = match workload.picked(frame) {
            None => scene
                .set_locals(nodes.iter().enumerate().map(move |(index, &node)| posed(index, node))),
            Some(picked) => scene.set_locals(
                picked.iter().map(|&index| posed(index as usize, nodes[index as usize])),
            ),
        };
        written.expect("the nodes are alive");
        scene.checkpoint();
    };
    serve(scene, frame, |scene| {
        let scene = scene.as_clean().expect("each frame ends clean");
        nodes.iter().map(|&node| scene.world(node).expect("alive").to_cols_array()).collect()
    });
}
