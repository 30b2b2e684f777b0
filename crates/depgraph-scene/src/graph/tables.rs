//! The tables of parts, and the graph's calls on them.

use alloc::{boxed::Box, collections::VecDeque, vec::Vec};
use core::{any::Any, cmp::Reverse, mem::take};

use depgraph_core::internal::{
    InParts, KernelRun, Lock, Mode, Parts, Report, UserRun, Vertex, Waker, Wiring, prefetch,
};
use depgraph_core::{Access, Error, ErrorKind, Item};

use super::anchors::{Anchor, Anchors};
use super::journal::{Id, Map, Slab, clear_log, put};
use super::kernels::{Kernel, NewKernel, RunKernels};
use super::rows::{GroupRow, Role, Row};
use super::sites::{Edge, Place, Scratch, Site};
use super::users::{Declaration, User, Users};
use super::{SharedScene, wake_lists::WakeLists, waking::Sleepers};
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::{Hierarchy, SceneNode};

/// A row, and how many share it.
type Counted = (Id<Row>, u32);

/// A frame reads the first six, which are flat. Only edits use the rest.
#[derive(Clone, Default)]
pub(super) struct Tables {
    pub anchors: Anchors,
    pub users: Users,
    pub rows: Slab<Row>,
    pub sleepers: Sleepers,
    pub wake_lists: WakeLists,
    /// By user.
    pub kernels: Vec<Kernel>,
    pub run_kernels: Option<RunKernels>,
    pub has_subtree_writers: bool,
    /// What others have moved, until the sleepers are woken.
    pub moved: Lock<Vec<(Id<Anchor>, Fields, u64)>>,

    pub group_sites: Map<(Id<Anchor>, Id<User>), Site>,
    pub group_rows: Map<GroupRow, Counted>,
    /// Each user's passage through an ancestor of what it reads.
    pub passages: Map<(Id<Anchor>, Id<User>), Counted>,
    /// Each junction for the sites below, with how many wait for it.
    pub junctions: Map<Place, (Vertex, u32)>,
    /// The edges of chains and junctions. Those of reads follow from their sites.
    pub site_edges: Map<(Place, Edge), ()>,
    /// The sites at which a group shares the chains with another user.
    pub contested: Map<Place, ()>,

    /// What the staged edits have left for `rewire`: reads, users and sites.
    pub unwired: Vec<Id<Row>>,
    pub reranked: Vec<Id<User>>,
    pub outdated: VecDeque<Place>,
    /// The rows that nodes have gained, with `true`, or lost.
    pub redeclared: Vec<(Id<User>, Id<Row>, bool)>,
    /// Whether a write of a subtree has come or gone.
    pub has_other_subtrees: bool,
    /// The anchors that nothing may need once the transaction is accepted.
    pub unused: Vec<Id<Anchor>>,
    /// These two are kept only for their memory.
    pub path: Vec<Id<Anchor>>,
    pub scratch: Scratch,
}

fn invalid(message: &str) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn scene_of(wiring: &dyn Wiring) -> Result<&Scene, Error> {
    wiring.value().downcast_ref().ok_or_else(|| invalid("the attachment is no scene"))
}

/// The node, the fields, the role and the priority.
fn unpack(access: Access) -> (SceneNode, Fields, Role, i32) {
    let (role, priority) = match access.mode {
        Mode::Write(Reverse(priority)) => (Role::Write, priority),
        // The others are for atoms alone.
        Mode::Read | Mode::Send | Mode::Need | Mode::Before => (Role::Read, 0),
        Mode::Subject => (Role::Subject, 0),
        Mode::Feedback => (Role::Feedback, 0),
    };
    (SceneNode::from_bits(access.item.0), Fields::from_bits_truncate(access.fields), role, priority)
}

impl Tables {
    /// The anchor of a node that lives or has gone in this frame. It is made along with its ancestors'
    /// if need be.
    fn anchor_of(
        &mut self,
        scene: &Scene,
        node: SceneNode,
        may_be_null: bool,
    ) -> Result<Id<Anchor>, Error> {
        let hierarchy = scene.hierarchy();
        let slot = hierarchy.slot_or_top(Some(node).filter(|&it| {
            !(may_be_null && it == SceneNode::default() || hierarchy.was_removed(it))
        }))?;
        if let Some(anchor) = self.anchors.find(node) {
            return Ok(anchor);
        }
        let ancestors = hierarchy.tree().ancestry(slot).skip(1).map(|slot| hierarchy.node(slot));
        let (mut parent, mut missing) = (None, Vec::new());
        for ancestor in ancestors {
            parent = self.anchors.find(ancestor);
            if parent.is_some() {
                break;
            }
            missing.push(ancestor);
        }
        let mut add = |parent, node| {
            let anchor = self.anchors.add(node, parent);
            self.sleepers.add_anchor(anchor);
            self.wake_lists.outdate(&self.anchors, anchor);
            parent.into_iter().for_each(|it| self.wake_lists.outdate(&self.anchors, it));
            anchor
        };
        let parent = missing.into_iter().rfold(parent, |parent, node| Some(add(parent, node)));
        Ok(add(parent, node))
    }

    fn add_declaration(
        &mut self,
        wiring: &mut dyn Wiring,
        user: Id<User>,
        (node, fields, role, priority): (SceneNode, Fields, Role, i32),
    ) -> Result<(), Error> {
        if role == Role::Write && fields.contains(Fields::INHERITED) {
            return Err(invalid("that part follows from others, so write one of those"));
        }
        if role != Role::Write && fields.contains(Fields::BELOW) {
            return Err(invalid("a subtree can only be written; read its parts one by one"));
        }
        let anchor = self.anchor_of(scene_of(wiring)?, node, role == Role::Subject)?;
        self.prefetch_lists(wiring, anchor);
        let row = self.new_row((user, anchor, fields, role, priority));
        self.set_declared(wiring, row, true);
        Ok(())
    }

    fn unpacked(&self, row: Id<Row>) -> (SceneNode, Fields, Role, i32) {
        let Row { anchor, fields, role, priority, .. } = self.rows[row];
        (self.anchors[anchor].node, fields, role, priority)
    }

    /// A node's rows or a group's.
    pub fn rows_of(&self, user: Id<User>) -> Vec<Id<Row>> {
        let all = (user, Id::FIRST, Fields::empty(), Role::Write, i32::MIN)
            ..=(user, Id::LAST, Fields::all(), Role::Read, i32::MAX);
        let declared = self.declared(user);
        declared.chain(self.group_rows.range(all).map(|(_, counted)| counted.0)).collect()
    }

    /// Stages other parents for scene nodes, and says whether any of those is declared.
    pub fn stage_parents(
        &mut self,
        wiring: &mut dyn Wiring,
        moves: impl Iterator<Item = (SceneNode, Option<SceneNode>)>,
    ) -> bool {
        let mut is_staged = false;
        for (node, parent) in moves {
            let Some(anchor) = self.anchors.find(node) else { continue };
            let parent = parent
                .and_then(|parent| self.anchor_of(scene_of(wiring).ok()?, parent, false).ok());
            if self.anchors[anchor].parent != parent {
                self.reparent(wiring, anchor, parent);
                is_staged = true;
            }
        }
        is_staged
    }

    /// Tells the scene which nodes to watch, and drops the anchors that nothing needs.
    fn accept(&mut self, scene: &mut Scene) {
        let (hierarchy, transforms) = scene.transforms_mut();
        if take(&mut self.has_other_subtrees) {
            transforms.forget_roots();
        }
        let mut watch = |node, is_watched| {
            hierarchy
                .find(node)
                .into_iter()
                .for_each(|slot| transforms.watch_mut().set(slot, is_watched));
        };
        self.anchors.slab.added().iter().for_each(|&anchor| watch(self.anchors[anchor].node, true));
        self.anchors
            .slab
            .touched()
            .for_each(|anchor| self.sleepers.update(anchor, &self.anchors[anchor]));
        self.reserve_wake_lists();
        while let Some(id) = self.unused.pop() {
            let Anchor { node, parent, children, .. } = self.anchors[id];
            if children.is_none()
                && self.places(id).next().is_none()
                && self.anchors.find(node) == Some(id)
            {
                watch(node, false);
                self.anchors.remove(id);
                self.unused.extend(parent);
            }
        }
        let mut redeclared = take(&mut self.redeclared);
        redeclared.sort_by_key(|it| it.0);
        redeclared.chunk_by(|a, b| a.0 == b.0).for_each(|alike| self.copy_rows(alike, hierarchy));
        self.redeclared = redeclared;
    }

    /// Brings what a running node reads of its rows up to date. An edit has made it due.
    fn copy_rows(&mut self, changes: &[(Id<User>, Id<Row>, bool)], hierarchy: &Hierarchy) {
        let user = changes[0].0;
        self.sleepers.add_user(user);
        let (rows, anchors) = (&self.rows, &self.anchors);
        let copy = |row: Id<Row>| Declaration::new(anchors[rows[row].anchor].node, &rows[row]);
        if self.users[user].is_kernel {
            let subject = self.declared(user).filter(|&it| rows[it].role == Role::Subject).last();
            let kernel = &mut self.kernels[user.index()];
            kernel.subject = subject.map(|row| copy(row).node).unwrap_or_default();
            kernel.anchor = kernel.anchor.or_else(|| anchors.find(kernel.node));
        } else if self.users.is_quicker_to_patch(user, changes.len()) {
            changes.iter().for_each(|&(_, row, add)| self.users.patch(user, copy(row), add));
        } else {
            let all = self.declared(user).map(copy).collect();
            self.users.set_declarations(user, all, hierarchy);
        }
    }
}

impl Parts for Tables {
    fn add_user(&mut self, vertex: Vertex, group: Option<u32>, is_on_change: bool) -> u32 {
        self.users
            .slab
            .add(User { vertex, group: group.map(Id::new), is_on_change, ..User::default() })
            .index() as u32
    }

    fn remove_user(&mut self, wiring: &mut dyn Wiring, user: u32) {
        let user = Id::new(user);
        self.prefetch_rows(wiring, user, None);
        // With no wired read left, a write that goes has none to outdate.
        let mut next = self.users[user].rows;
        while let Some(row) = next {
            self.unwire(wiring, row);
            next = self.next_declared(row);
        }
        while let Some(row) = self.users[user].rows {
            self.set_declared(wiring, row, false);
        }
        self.users.slab.remove(user);
    }

    fn move_user(&mut self, wiring: &mut dyn Wiring, user: u32, group: u32) {
        let rows = self.rows_of(Id::new(user));
        rows.iter().for_each(|&row| self.set_listed(wiring, row, false));
        self.users[Id::new(user)].group = Some(Id::new(group));
        rows.iter().for_each(|&row| self.set_listed(wiring, row, true));
    }

    fn set_kernel(&mut self, user: u32, kernel: Box<dyn Any + Send>) {
        if let Ok(NewKernel(kernel, run)) = kernel.downcast().map(|new| *new) {
            (self.users[Id::new(user)].is_kernel, self.run_kernels) = (true, Some(run));
            put(&mut self.kernels, user as usize, kernel);
        }
    }

    fn declare(
        &mut self,
        wiring: &mut dyn Wiring,
        user: u32,
        accesses: &[Access],
    ) -> Result<(), Error> {
        accesses.iter().for_each(|it| self.anchors.prefetch(SceneNode::from_bits(it.item.0)));
        accesses
            .iter()
            .try_for_each(|&access| self.add_declaration(wiring, Id::new(user), unpack(access)))
    }

    fn undeclare(
        &mut self,
        wiring: &mut dyn Wiring,
        user: u32,
        access: Access,
    ) -> Result<Option<bool>, Error> {
        let (user, wanted) = (Id::new(user), unpack(access));
        let (node, fields, role, priority) = wanted;
        let find = |anchor| self.find_row((user, anchor, fields, role, priority));
        let Some(row) = self.anchors.find(node).and_then(find) else { return Ok(None) };
        // A kernel checks no access, so it must keep all that it uses.
        if self.users[user].is_kernel
            && self.declared(user).filter(|&row| self.unpacked(row) == wanted).count() == 1
            && (node == self.kernels[user.index()].node || role == Role::Subject)
        {
            return Err(invalid(
                "a constraint needs that declaration; remove the constraint instead",
            ));
        }
        self.set_declared(wiring, row, false);
        Ok(Some(self.users[user].rows.is_some()))
    }

    fn set_subject(
        &mut self,
        wiring: &mut dyn Wiring,
        user: u32,
        subject: Item,
    ) -> Result<Option<bool>, Error> {
        let (user, subject) = (Id::new(user), SceneNode::from_bits(subject.0));
        prefetch(self.kernels.as_ptr().wrapping_add(user.index()));
        self.anchors.prefetch(subject);
        self.prefetch_rows(wiring, user, Some(Role::Subject));
        let (mut next, mut is_news) = (self.users[user].rows, None);
        while let Some(row) = next {
            let (node, fields, role, _) = self.unpacked(row);
            next = self.next_declared(row);
            if role == Role::Subject {
                is_news = is_news.max(Some(node != subject));
                if node != subject {
                    self.add_declaration(wiring, user, (subject, fields, role, 0))?;
                    self.set_declared(wiring, row, false);
                }
            }
        }
        Ok(is_news)
    }

    fn reads_feedback(&self, user: u32) -> bool {
        self.declared(Id::new(user)).any(|row| self.rows[row].role == Role::Feedback)
    }

    fn writes(&self, user: u32) -> bool {
        self.users[Id::new(user)].writes > 0
    }

    fn declarations(&self, user: u32) -> Vec<(Item, u8, Mode)> {
        let pack = |(node, fields, role, priority): (SceneNode, Fields, Role, i32)| {
            let mode = match role {
                Role::Write => Mode::Write(Reverse(priority)),
                Role::Subject => Mode::Subject,
                Role::Feedback => Mode::Feedback,
                _ => Mode::Read,
            };
            (node.into(), fields.bits(), mode)
        };
        self.declared(Id::new(user)).map(|row| pack(self.unpacked(row))).collect()
    }

    fn isolate(&mut self, wiring: &mut dyn Wiring, items: &[Item]) -> bool {
        self.stage_parents(wiring, items.iter().map(|item| (SceneNode::from_bits(item.0), None)))
    }

    fn edit_for_kernel(&self, value: &mut dyn Any, user: u32) -> Result<(), Error> {
        value.downcast_mut().map_or(Ok(()), |scene| self.kernels[user as usize].move_origin(scene))
    }

    fn duplicate(&self) -> Box<dyn Parts> {
        Box::new(self.clone())
    }

    fn save(&self, copy: &mut Option<Box<dyn Any + Send>>) {
        self.save_state(copy);
    }

    fn restore(&mut self, copy: &dyn Any) {
        self.restore_state(copy);
    }

    fn phase_changed(&mut self) {
        let places: Vec<_> = self.contested.range(..).map(|(&place, ())| place).collect();
        places.into_iter().for_each(|place| self.outdate(place));
    }

    fn rewire(&mut self, wiring: &mut dyn Wiring) {
        let mut unwired = take(&mut self.unwired);
        unwired.drain(..).for_each(|read| self.wire(wiring, read));
        self.unwired = unwired;
        while let Some(user) = self.reranked.pop() {
            self.rerank(user);
        }
        while let Some(place) = self.outdated.pop_front() {
            self.rewire_site(wiring, place);
        }
    }

    fn finish(&mut self, value: &mut dyn Any, is_accepted: bool) {
        if let Some(scene) = value.downcast_mut().filter(|_| is_accepted) {
            self.accept(scene);
        }
        self.anchors.finish(is_accepted);
        self.users.slab.finish(is_accepted);
        self.rows.finish(is_accepted);
        self.group_sites.finish(is_accepted);
        self.group_rows.finish(is_accepted);
        self.passages.finish(is_accepted);
        self.site_edges.finish(is_accepted);
        self.contested.finish(is_accepted);
        self.junctions.finish(is_accepted);
        clear_log(&mut self.redeclared);
        clear_log(&mut self.unwired);
        clear_log(&mut self.reranked);
        clear_log(&mut self.unused);
        self.outdated.clear();
        self.outdated.shrink_to(64);
    }

    fn open(&self, value: &mut dyn Any, mut affected: Option<&mut Vec<Vertex>>) {
        let Some(scene) = value.downcast_mut::<Scene>() else { return };
        scene.resolve_extras();
        scene.share_pasts();
        let (hierarchy, transforms) = scene.transforms_mut();
        transforms.share(hierarchy.tree(), self.has_subtree_writers);
        self.moved.with(|moved| {
            transforms.watch_mut().drain(hierarchy.nodes(), |node, fields, mover| {
                let Some(anchor) = self.anchors.find(node) else { return };
                moved.extend(
                    self.sleepers
                        .outside_may_wake(anchor, fields)
                        .then_some((anchor, fields, mover)),
                );
                if let Some(affected) =
                    affected.as_deref_mut().filter(|_| hierarchy.find(node).is_some())
                {
                    self.list_affected(anchor, affected);
                }
            });
        });
    }

    fn wake_for_outside_moves(&self, waker: &mut Waker<'_, '_>) {
        self.moved.with(|moved| {
            for (anchor, fields, mover) in moved.drain(..) {
                waker.set_mover(mover);
                self.wake(waker, anchor, fields);
            }
        });
    }

    fn ran(&self, waker: &mut Waker<'_, '_>, runs: &[UserRun]) {
        self.users_ran(waker, runs);
    }

    fn prefetch(&self, value: InParts<'_, dyn Any>, users: [&[u32]; 2]) {
        if let Some(scene) = value.downcast().map(SharedScene::new) {
            self.users.prefetch(scene, users);
        }
    }

    fn run_kernels(&self, run: &KernelRun<'_>, users: &[u32], reports: &mut [Report]) {
        if let Some(scene) = run.value.downcast() {
            self.run_all(SharedScene::new(scene), run, users, reports);
        }
    }

    #[cfg(feature = "checked")]
    fn validate(&self, wiring: &dyn Wiring) -> Option<Vec<Edge>> {
        Some(self.validate_all(wiring))
    }
}
