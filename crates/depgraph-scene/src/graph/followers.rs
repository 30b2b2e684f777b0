//! Finding who must hear of a jump, of a stop's edits, or of the time since the last tick.

use alloc::{collections::BTreeSet, vec, vec::Vec};
use core::iter::successors;

use depgraph_core::internal::Vertex;

use super::rows::{IN_SLEEPERS, Role, Row};
use super::{Tables, anchors::Anchor, journal::Id};
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::SceneNode;

impl Tables {
    /// The declarations that on-change kernels have at or below an anchor.
    fn kernel_rows(&self, top: Id<Anchor>) -> impl Iterator<Item = &Row> {
        let anchors = successors(Some(top), move |&anchor| self.anchors.after(anchor, top, true));
        let rows =
            anchors.flat_map(|anchor| self.rows.list(self.anchors[anchor].sleepers, IN_SLEEPERS));
        rows.map(|row| &self.rows[row]).filter(|row| self.users[row.user].is_kernel)
    }

    pub(super) fn list_affected(&self, moved: Id<Anchor>, affected: &mut Vec<Vertex>) {
        affected.extend(self.kernel_rows(moved).map(|row| row.vertex));
    }

    /// Has all that follows a teleported node rigidly in a group drawn with no streak.
    pub(super) fn pass_on_teleport(&self, scene: &mut Scene, node: SceneNode) {
        let Some(root) = self.anchors.of_living(node) else { return };
        let (mut jumped, mut followers) = (vec![root], BTreeSet::new());
        while let Some(anchor) = jumped.pop() {
            let follows =
                |row: &&Row| row.role == Role::Subject && self.users[row.user].group.is_some();
            for row in self.kernel_rows(anchor).filter(follows) {
                let kernel = &self.kernels[row.user.index()];
                if scene.contains(kernel.node) && scene.contains(kernel.subject) {
                    scene.cut_fields(kernel.node, kernel.written);
                    jumped.extend(kernel.anchor.filter(|&anchor| followers.insert(anchor)));
                }
            }
        }
        // It may have jumped before this tick, and must stay in step with them.
        if !followers.is_empty() {
            let _ = scene.cut_pasts(node);
        }
    }

    /// Notes the nodes that are drawn elsewhere now, for their readers outside fixed steps.
    pub(super) fn note_redrawn(&self, scene: &mut Scene) {
        scene.share_pasts();
        self.moved.with(|moved| {
            scene.visit_redrawn(|node| {
                let anchor =
                    self.anchors.of_living(node).filter(|&it| self.sleepers.is_read_as_drawn(it));
                moved.extend(anchor.map(|anchor| (anchor, Fields::INHERITED, 0)));
            });
        });
    }
}
