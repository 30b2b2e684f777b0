//! Giving a scene to a graph, and taking it back.

use std::{mem::MaybeUninit, ptr::NonNull};

use depgraph_core::{Attached, Graph};
use depgraph_scene::Scene;

use super::{access::Home, dg_scene, lending::Views};
use crate::boundary::*;
use crate::graph::{dg_graph, with_busy_graph};
use crate::types::*;

/// Attaches a scene, so that nodes can declare it. It then uses the graph's job system, and is busy
/// whenever the graph is. Destroying either of the two detaches it.
///
/// Its early writers run first and its late writers next, each alone and in creation order. Its
/// readers then get a clean scene. These phases carry no change and no failure.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_attach(
    graph: Option<&dg_graph>,
    name: dg_string,
    scene: Option<&dg_scene>,
    attached: Option<&mut MaybeUninit<dg_attached>>,
) -> dg_status {
    give_id(attached, |attached| {
        with_busy_graph(graph, |graph, host| {
            let scene = scene.ok_or_else(|| Failure::invalid("the scene is null"))?;
            let name = name.text("name")?;
            scene.kind.owner()?.enter(|home| {
                let Home::Own(own) = home else {
                    return Err(Failure::invalid("the scene is already attached; detach it first"));
                };
                // A placeholder goes first, so that a refusal cannot lose the scene.
                let handle = graph.attach(name, Scene::new())?;
                std::mem::swap(&mut *graph.get_mut(handle)?, own);
                *home = Home::Graph(host.share(), handle);
                host.attached.add(handle.to_bits(), NonNull::from(scene).cast(), detach);
                // SAFETY: this is inside the gate, and the graph has just shown that no frame is open.
                unsafe { host.workers.fit(graph.workers(), Some(Views::boxed)) };
                Ok(put(attached, handle.into()))
            })
        })
    })
}

fn detach(graph: &mut Graph, handle: u64, owner: Option<NonNull<()>>) -> Result<(), Failure> {
    let mut take = || graph.detach(Attached::<Scene>::from_bits(handle));
    let Some(owner) = owner else { return Ok(drop(take()?)) };
    // SAFETY: it is the scene that was attached, and the graph hears before that is destroyed.
    let scene = unsafe { owner.cast::<dg_scene>().as_ref() };
    scene.kind.owner()?.enter(|home| Ok(*home = Home::Own(Box::new(take()?))))
}

/// Gives a scene back, with no job system, and drops every declaration of it.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_detach(graph: Option<&dg_graph>, attached: dg_attached) -> dg_status {
    with_busy_graph(graph, |graph, host| {
        host.attached.detach(graph, Attached::<Scene>::from(attached).to_bits(), detach)
    })
}
