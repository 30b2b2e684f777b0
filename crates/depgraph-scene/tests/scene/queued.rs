//! Edits of an attached scene that wait for the end of the frame or tick.

use std::time::Duration;

use crate::fixture::{COSTLY, at, on_any_workers};

#[test]
fn edits_of_parallel_nodes_apply_in_the_order_of_their_callers() {
    on_any_workers(|mut graph, world| {
        let rack = graph.get_mut(world)?.spawn(None, at(0.0))?;
        for index in 0..32 {
            let old = graph.get_mut(world)?.spawn(Some(rack), at(-1.0))?;
            graph.node("swap").cost(COSTLY).add(move |f| {
                std::thread::yield_now();
                let queue = f.queue(world);
                queue.set_parent(queue.spawn(None, at(index as f32)).unwrap(), Some(rack));
                queue.despawn(old);
            })?;
        }
        graph.node("render").reads(world).add(move |f| assert_eq!(f.get(world).len(), 33))?;
        graph.run()?;
        let scene = graph.get_mut(world)?;
        let places =
            scene.children(Some(rack))?.map(|node| scene.local(node).unwrap().translation.x);
        assert_eq!(Vec::from_iter(places), Vec::from_iter((0..32).map(|index| index as f32)));
        Ok(())
    });
}

#[test]
fn each_queued_edit_is_refused_by_itself_and_names_its_caller() {
    on_any_workers(|mut graph, world| {
        let doomed = graph.get_mut(world)?.spawn(None, at(0.0))?;
        graph.get_mut(world)?.despawn(doomed)?;
        graph.node("second").cost(COSTLY).add(move |f| {
            for parent in [Some(doomed), None] {
                f.queue(world).spawn(parent, at(1.0)).unwrap();
            }
        })?;
        let error = graph.run().unwrap_err();
        assert!(error.message().starts_with("an edit by second was refused"), "{error}");
        assert_eq!((error.problems().len(), graph.get_mut(world)?.len()), (1, 1));
        Ok(())
    });
}

#[test]
fn writers_despawn_comes_after_the_other_writers_and_before_the_readers() {
    on_any_workers(|mut graph, world| {
        let node = graph.get_mut(world)?.spawn(None, at(0.0))?;
        for _ in 0..2 {
            graph.node("bullet").writes(world).try_add(move |f| {
                f.get_mut(world).spawn(Some(node), at(1.0))?;
                Ok(f.get_mut(world).despawn(node)?)
            })?;
        }
        graph.node("render").reads(world).add(move |f| assert!(f.get(world).is_empty()))?;
        graph.run()
    });
}

#[test]
fn spawn_queued_in_a_tick_is_there_for_the_next_and_for_readers_outside() {
    on_any_workers(|mut graph, world| {
        let step = graph.add_fixed_step("physics", Duration::from_millis(10), 4)?;
        let counts = graph.atom("counts", Vec::new());
        let count = move |f: &mut depgraph_core::Context<'_>| {
            let len = f.get(world).len();
            f.get_mut(counts).push(len);
            f.queue(world).spawn(None, at(0.0)).unwrap();
        };
        graph.node("inside").group(step).reads(world).writes(counts).add(count)?;
        graph.node("outside").reads(world).writes(counts).add(count)?;
        graph.replay(step, 3)?;
        graph.run()?;
        assert_eq!(graph.get(counts)?, &[0, 1, 2, 3]);
        Ok(())
    });
}
