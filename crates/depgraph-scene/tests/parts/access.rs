//! A node reaches what it has declared, and nothing else.

use depgraph_core::Data;
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{ErrorKind, SceneParts};

use crate::fixture::at;
use crate::rig::rigged;

#[test]
fn undeclared_parts_are_refused() {
    rigged(|rig, scene| {
        let [parent] = rig.roots([1.0]);
        let node = rig.spawn(parent, at(2.0));
        let child = rig.spawn(node, at(3.0));
        rig.node("nosy").reads(scene.position(node)).writes(scene.scale(node)).add(move |f| {
            let parts = f.parts(scene);
            assert_eq!(
                (parts.position(node), parts.scale(node)),
                (Ok(Vec3::X * 3.0), Ok(Vec3::ONE))
            );
            let refusals = [
                parts.world(node).err(),
                parts.orientation(node).err(),
                parts.rotation(node).err(),
                parts.local(parent).err(),
                parts.parent_world(child).err(),
                parts.set_translation(node, Vec3::ZERO).err(),
                parts.set_rotation(node, Quat::IDENTITY).err(),
                parts.set_local(node, at(0.0)).err(),
                parts.set_scale(child, Vec3::ZERO).err(),
            ];
            assert_eq!(refusals.map(|it| it.map(|it| it.kind())), [Some(ErrorKind::Access); 9]);
        })?;
        rig.node("idle").add(move |f| assert!(f.try_parts(scene).is_err()))?;
        rig.graph.run()?;
        assert_eq!(rig.x(child), 6.0);
        Ok(())
    });
}

#[test]
fn subtree_writer_reads_worlds_only_with_its_parents_world_and_stays_inside() {
    rigged(|rig, scene| {
        let [parent] = rig.roots([1.0]);
        let (root, beside) = (rig.spawn(parent, at(2.0)), rig.spawn(parent, at(0.0)));
        let leaf = rig.spawn(root, at(0.0));
        for sees in [false, true] {
            let writer = rig.node("animate").writes(scene.subtree(root));
            let writer = if sees { writer.reads(scene.parent_world(root)) } else { writer };
            writer.add(move |f| {
                let parts = f.parts(scene);
                assert!(parts.set_locals([beside, leaf, parent].map(|it| (it, at(4.0)))).is_err());
                assert_eq!(parts.position(leaf).ok(), sees.then_some(Vec3::X * 7.0));
            })?;
        }
        rig.graph.run()?;
        assert_eq!([beside, leaf].map(|node| rig.x(node)), [1.0, 7.0]);
        Ok(())
    });
}

#[test]
fn declarations_that_make_no_sense_are_refused() {
    rigged(|rig, scene| {
        let [node] = rig.roots([0.0]);
        for access in [scene.world(node).write(), scene.subtree(node).read()] {
            let error = rig.node("odd").declare(access).add(|_| {}).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Invalid);
        }
        for whole in [scene.read(), scene.write(), scene.write_late()] {
            assert!(rig.node("both").declare(whole).reads(scene.local(node)).add(|_| {}).is_err());
        }
        assert!(rig.graph.order().nodes().is_empty());
        Ok(())
    });
}
