//! A node reaches what it has declared, and nothing else.

use depgraph_core::{Atom, Attached, Data};
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{ErrorKind, Follow, Scene, SceneParts};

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
        let error = rig.graph.run().unwrap_err();
        assert!(error.message().starts_with("a call by nosy was refused: nosy reads the world of"));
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
        assert_eq!(rig.graph.run().unwrap_err().problems().len(), 2);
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

/// Each of these would leave a node with access to a part, and without the edges that guard it.
#[test]
fn forged_or_foreign_access_drops_no_declaration() {
    rigged(|rig, scene| {
        let [tank, camera] = rig.roots([0.0; 2]);
        let drive = rig.drive("drive", tank, 1.0)?;
        let chase = Follow::new(camera, tank).add(rig.node("chase"), scene)?;
        let (before, atom) = (rig.graph.order(), rig.graph.atom("atom", 0));
        let as_atom = Atom::<i32>::from_bits(scene.to_bits());
        let as_scene = Attached::<Scene>::from_bits(atom.to_bits());
        for node in [drive, chase] {
            let accesses = [as_atom.write(), as_atom.read(), as_scene.translation(tank).write()];
            for access in accesses.into_iter().chain([scene.translation(camera).write()]) {
                assert!(rig.graph.undeclare(node, access).is_err());
            }
        }
        assert!(rig.graph.declare(drive, as_scene.translation(tank).write()).is_err());
        assert_eq!(rig.graph.order(), before);
        rig.graph.run()?;
        assert_eq!(rig.x(camera), 1.0);
        Ok(())
    });
}
