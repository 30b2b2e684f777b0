//! What can make a vertex due.

use crate::edit::{Model, PART};
use crate::order::{Kind, Way};
use crate::storage::Vertex;

/// The vertices whose change can make this one due, or be passed on by it.
pub(super) fn wakers(model: &Model, vertex: Vertex) -> impl Iterator<Item = Vertex> {
    let layout = &model.schedule.layout;
    let links =
        layout.groups.lineage(vertex).flat_map(|outer| layout.order.links(outer, Way::Backward));
    let inputs = links.filter(|link| link.carries(Kind::CHANGE) || link.carries(PART));
    let behind = |input: Vertex| {
        let atom = model.records[input].atom();
        let writers = atom.into_iter().flat_map(|atom| atom.writers.after(None).chain(atom.source));
        writers.chain([input])
    };
    let members =
        layout.groups.owned(vertex).into_iter().flat_map(|group| layout.groups.members(group));
    let own_writers =
        model.records[vertex].atom().into_iter().flat_map(|atom| atom.writers.after(None));
    inputs.map(|link| link.other()).flat_map(behind).chain(members).chain(own_writers)
}
