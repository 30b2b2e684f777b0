//! Giving a scene to a graph, and taking it back.

use std::mem::MaybeUninit;

use super::{Links, dg_scene};
use crate::boundary::*;
use crate::graph::{dg_graph, with_graph};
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
    with_graph(graph, |graph, host| {
        let scene = scene.ok_or_else(|| Failure::invalid("the scene is null"))?;
        Links::attach(host, graph, scene, name.text("name")?)
            .map(|handle| put(attached, handle.into()))
    })
}

/// Gives a scene back, with no job system, and drops every declaration of it.
#[unsafe(no_mangle)]
pub extern "C" fn dg_graph_detach(graph: Option<&dg_graph>, attached: dg_attached) -> dg_status {
    with_graph(graph, |graph, host| host.links.detach(graph, attached.into()))
}
