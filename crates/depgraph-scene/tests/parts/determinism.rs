//! Constraints have the same bits everywhere.

use depgraph_scene::glam::Vec3;
use depgraph_scene::{CopyFrom, Follow, InstructionSet, LookAt};

use crate::fixture::Random;
use crate::rig::rigged;

/// Lockstep games rely on these bits across machines and releases.
#[test]
fn constraint_hash_is_pinned() {
    InstructionSet::supported().for_each(assert_pinned_hash);
}

fn assert_pinned_hash(instruction_set: InstructionSet) {
    rigged(|rig, scene| {
        rig.edit().set_instruction_set(instruction_set)?;
        let (mut random, mut hash) = (Random(11), 0xcbf2_9ce4_8422_2325_u64);
        let roots = [(); 8].map(|()| rig.spawn(None, random.transform(0.2)));
        let mut nodes = roots.to_vec();
        for index in 0..210 {
            let node = rig.spawn(random.pick(&roots), random.transform(0.2));
            let subject = random.pick(&nodes);
            let (follow, builder) = (Follow::new(node, subject), rig.node("constraint"));
            match index % 7 {
                0 => follow.offset(Vec3::Y).half_life(0.1).add(builder, scene),
                1 => follow.local_offset(Vec3::Z).max_speed(9.0).add(builder, scene),
                2 => LookAt::new(node, subject).add(builder, scene),
                3 => CopyFrom::position(node, subject).add(builder, scene),
                4 => CopyFrom::rotation(node, subject).add(builder, scene),
                5 => CopyFrom::scale(node, subject).add(builder, scene),
                _ => CopyFrom::world(node, subject).add(builder, scene),
            }?;
            nodes.push(node);
        }
        for _ in 0..5 {
            rig.edit().set_locals(roots.map(|root| (root, random.transform(0.2))))?;
            rig.graph.run()?;
            for value in nodes.iter().flat_map(|&node| rig.world(node).to_cols_array()) {
                assert!(value.is_finite());
                hash = (hash ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3);
            }
        }
        assert_eq!(format!("{hash:016x}"), "e0c822b78def2f9f", "{instruction_set}");
        Ok(())
    });
}
