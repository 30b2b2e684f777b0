//! Holding the edges against the declarations, for the `checked` feature.

use alloc::{collections::BTreeSet, vec::Vec};

use super::wiring::AttachmentWiring;
use super::{PART, Transaction};
use crate::base::Mode;
use crate::order::{Kind, Way};
use crate::plan::{Edge, Flags};

impl Transaction<'_> {
    /// Panics unless the graph is sound. It runs after each transaction, refused ones too.
    pub(super) fn validate(&mut self) {
        let schedule = &self.model.schedule;
        schedule.validate();
        let vertices = schedule.layout.order.vertices().into_iter();
        let edges: Vec<_> = vertices.flat_map(|it| schedule.edges(it, Way::Forward)).collect();
        self.validate_declarations(&edges);
        self.validate_parts(&edges);
    }

    /// Each declaration points to a living value, and has the edges that keep its users apart.
    fn validate_declarations(&self, edges: &[Edge]) {
        let (model, order) = (&*self.model, &self.model.schedule.layout.order);
        let found = edges.iter().filter(|edge| edge.2.contains(Kind::DATA) && edge.2 != PART);
        let found: BTreeSet<_> = found.map(|edge| (edge.0, edge.1)).collect();
        for node in order.vertices() {
            for row in model.records[node].declared() {
                assert!(model.handles.get(row.data) == Some(row.datum), "a declared value is gone");
            }
            for used in model.lowered(node) {
                let (datum, home) =
                    (&model.records[used.datum], model.schedule.layout.groups.home(node));
                let phases = datum.attachment().map(|it| &it.phases[&home].writers);
                let chain = phases.or(datum.atom().map(|it| &it.writers)).expect("it is declared");
                let edge = match used.mode {
                    Mode::Write(_) => {
                        let mut later = chain.after(None).skip_while(|&writer| writer != node);
                        assert!(later.next().is_some(), "a writer is not in its chain");
                        (node, later.next().unwrap_or(chain.end))
                    }
                    Mode::Send => (node, chain.end),
                    Mode::Before => match chain.after(None).next() {
                        Some(first) => (node, first),
                        None => continue,
                    },
                    _ => (chain.end, node),
                };
                assert!(found.contains(&edge), "a declaration has lost its edge");
            }
        }
    }

    /// The edges of parts are just those that the tables call for.
    fn validate_parts(&mut self, edges: &[Edge]) {
        let mut wanted = Vec::new();
        for attachment in Vec::from_iter(self.model.attachments.iter()) {
            // This must not count as a use of the attachment, which would hide a missing one.
            let data = self.model.records[attachment].attachment_unmarked();
            let Some(parts) = data.and_then(|it| it.parts.take()) else { continue };
            let transaction = Transaction::new(self.model);
            let edges = parts.validate(&AttachmentWiring { transaction, attachment });
            if let Some(data) = self.model.records[attachment].attachment_unmarked() {
                data.parts = Some(parts);
            }
            let Some(edges) = edges else { return };
            wanted
                .extend(edges.into_iter().filter(|edge| !self.is_early_writer(attachment, edge.1)));
        }
        let mut found: Vec<_> =
            edges.iter().filter(|edge| edge.2 == PART).map(|edge| (edge.0, edge.1)).collect();
        for edges in [&mut wanted, &mut found] {
            edges.sort_unstable();
            edges.dedup_by(|a, b| {
                a == b && self.model.schedule.status.flags(a.1).intersects(Flags::GROUP)
            });
        }
        assert_eq!(found, wanted, "the edges of parts are not those of the declarations");
    }
}
