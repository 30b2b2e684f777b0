//! The tables of parts, and the graph's calls on them.

use alloc::{boxed::Box, collections::VecDeque, vec::Vec};
use core::{any::Any, cmp::Reverse, mem::take};

use depgraph_core::internal::{KernelRun, Mode, Parts, Report, Vertex, Waker, Wiring};
use depgraph_core::storage::Lock;
use depgraph_core::{Access, Error, ErrorKind, Item};

use super::anchors::{Anchor, Anchors};
use super::journal::{Id, Map, Slab, clear_log, put};
use super::kernels::{Kernel, NewKernel, RunKernels};
use super::rows::{GroupRow, Role, Row};
use super::sites::{Edge, Place, Scratch, Site};
use super::users::{Declaration, User, Users};
use super::{SharedScene, waking::Sleepers};
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::SceneNode;

/// A row, and how many share it.
type Counted = (Id<Row>, u32);

/// A frame reads the first five, which are flat. Only edits use the rest.
#[derive(Default)]
pub(super) struct Tables {
    pub anchors: Anchors,
    pub users: Users,
    pub rows: Slab<Row>,
    pub sleepers: Sleepers,
    /// By user.
    pub kernels: Vec<Kernel>,
    pub run_kernels: Option<RunKernels>,
    pub has_subtree_writers: bool,
    /// What others have moved, until the sleepers are woken.
    moved: Lock<Vec<(Id<Anchor>, Fields)>>,

    pub group_sites: Map<(Id<Anchor>, Id<User>), Site>,
    pub group_rows: Map<GroupRow, Counted>,
    /// Each user's passage through an ancestor of what it reads.
    pub passages: Map<(Id<Anchor>, Id<User>), Counted>,
    /// The edges of chains and junctions. Those of reads follow from their sites.
    pub site_edges: Map<(Place, Edge), ()>,
    /// The sites at which a group shares the chains with another user.
    pub contested: Map<Place, ()>,

    /// What the staged edits have left for `rewire`: reads, users and sites.
    pub unwired: Vec<Id<Row>>,
    pub reranked: Vec<Id<User>>,
    pub outdated: VecDeque<Place>,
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

fn scene_of<'a>(wiring: &'a Wiring<'_>) -> Result<&'a Scene, Error> {
    wiring.value().downcast_ref().ok_or_else(|| invalid("the attachment is no scene"))
}

/// The node, the fields, the role and the priority.
fn unpack(access: Access) -> (SceneNode, Fields, Role, i32) {
    let (role, priority) = match access.mode {
        Mode::Write(Reverse(priority)) => (Role::Write, priority),
        Mode::Read => (Role::Read, 0),
        Mode::Subject => (Role::Subject, 0),
        Mode::Feedback => (Role::Feedback, 0),
    };
    (SceneNode::from_bits(access.item.0), Fields::from_bits_truncate(access.fields), role, priority)
}

impl Tables {
    /// The anchor of a living node, which is made along with its ancestors' if need be.
    fn anchor_of(&mut self, scene: &Scene, node: SceneNode) -> Result<Id<Anchor>, Error> {
        let (hierarchy, slot) = (scene.hierarchy(), scene.slot(node)?);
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
            anchor
        };
        let parent = missing.into_iter().rfold(parent, |parent, node| Some(add(parent, node)));
        Ok(add(parent, node))
    }

    /// Adds the row of a declaration, which the caller must add to the user's own list.
    fn add_declaration(
        &mut self,
        wiring: &mut Wiring<'_>,
        user: Id<User>,
        (node, fields, role, priority): (SceneNode, Fields, Role, i32),
    ) -> Result<Declaration, Error> {
        if role == Role::Write && fields.contains(Fields::INHERITED) {
            return Err(invalid("that part follows from others, so write one of those"));
        }
        if role != Role::Write && fields.contains(Fields::BELOW) {
            return Err(invalid("a subtree can only be written; read its parts one by one"));
        }
        if role == Role::Subject && node == SceneNode::default() {
            return Ok(Declaration::new(None, None, fields, role));
        }
        let anchor = self.anchor_of(scene_of(wiring)?, node)?;
        let row = self.new_row((user, anchor, fields, role, priority));

        self.set_declared(wiring, row, true);
        Ok(Declaration::new(Some(anchor), Some(row), fields, role))
    }

    pub fn node_of(&self, declaration: &Declaration) -> SceneNode {
        declaration.anchor.map(|anchor| self.anchors[anchor].node).unwrap_or_default()
    }

    /// A node's rows or a group's, with the reads first.
    pub fn rows_of(&self, user: Id<User>) -> Vec<Id<Row>> {
        let all = (user, Id::FIRST, Fields::empty(), Role::Write, i32::MIN)
            ..=(user, Id::LAST, Fields::all(), Role::Read, i32::MAX);
        let declared = self.users.declarations(user).iter().filter_map(|it| it.row);
        let mut rows: Vec<_> =
            declared.chain(self.group_rows.range(all).map(|(_, counted)| counted.0)).collect();
        rows.sort_by_key(|&row| self.rows[row].role == Role::Write);
        rows
    }

    /// Stages other parents for scene nodes, and says whether any of those is declared.
    pub fn stage_parents(
        &mut self,
        wiring: &mut Wiring<'_>,
        moves: &[(SceneNode, Option<SceneNode>)],
    ) -> bool {
        let mut is_staged = false;
        for &(node, parent) in moves {
            let Some(anchor) = self.anchors.find(node) else { continue };
            let parent =
                parent.and_then(|parent| self.anchor_of(scene_of(wiring).ok()?, parent).ok());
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
        for user in self.users.edited().filter(|&user| self.users[user].is_kernel) {
            let subject = self.users.declarations(user).iter().find(|it| it.role == Role::Subject);
            self.kernels[user.index()].subject =
                subject.map(|it| self.node_of(it)).unwrap_or_default();
        }
    }
}

impl Parts for Tables {
    fn add_user(&mut self, vertex: Vertex, group: Option<u32>, is_on_change: bool) -> u32 {
        self.users.add(vertex, group.map(Id::new), is_on_change).index() as u32
    }

    fn remove_user(&mut self, wiring: &mut Wiring<'_>, user: u32) {
        let user = Id::new(user);
        self.rows_of(user).into_iter().for_each(|row| self.set_declared(wiring, row, false));
        self.users.edit_declarations(user, |_| false, Vec::new());
        self.users.slab.remove(user);
    }

    fn move_user(&mut self, wiring: &mut Wiring<'_>, user: u32, group: u32) {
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
        wiring: &mut Wiring<'_>,
        user: u32,
        accesses: &[Access],
    ) -> Result<(), Error> {
        let user = Id::new(user);
        let mut new = Vec::with_capacity(accesses.len() + self.users.declarations(user).len());
        for &access in accesses {
            new.push(self.add_declaration(wiring, user, unpack(access))?);
        }
        self.users.edit_declarations(user, |_| true, new);
        Ok(())
    }

    fn undeclare(
        &mut self,
        wiring: &mut Wiring<'_>,
        user: u32,
        access: Access,
    ) -> Result<Option<usize>, Error> {
        let (user, wanted) = (Id::new(user), unpack(access));
        let all = self.users.declarations(user);
        let unpacked = |it: &Declaration| {
            (self.node_of(it), it.fields, it.role, it.row.map_or(0, |row| self.rows[row].priority))
        };
        let Some(index) = all.iter().rposition(|it| unpacked(it) == wanted) else {
            return Ok(None);
        };
        let (row, left) = (all[index].row, all.len() - 1);
        // A kernel checks no access, so it must keep all that it uses.
        if self.users[user].is_kernel
            && all.iter().filter(|&it| unpacked(it) == wanted).count() == 1
        {
            let Kernel { node, subject, .. } = self.kernels[user.index()];
            if wanted.0 == node || wanted.2 == Role::Subject && wanted.0 == subject {
                return Err(invalid(
                    "a constraint needs that declaration; remove the constraint instead",
                ));
            }
        }
        row.into_iter().for_each(|row| self.set_declared(wiring, row, false));
        self.users.edit_declarations(user, |other| other != index, Vec::new());
        Ok(Some(left))
    }

    fn set_subject(
        &mut self,
        wiring: &mut Wiring<'_>,
        user: u32,
        subject: Item,
    ) -> Result<Option<bool>, Error> {
        let (user, subject) = (Id::new(user), SceneNode::from_bits(subject.0));
        let (mut has_subject, mut replaced, mut new) = (false, Vec::new(), Vec::new());
        for index in 0..self.users.declarations(user).len() {
            let old @ &Declaration { row, fields, role, .. } =
                &self.users.declarations(user)[index];
            has_subject |= role == Role::Subject;
            if role == Role::Subject && self.node_of(old) != subject {
                new.push(self.add_declaration(wiring, user, (subject, fields, role, 0))?);
                row.into_iter().for_each(|row| self.set_declared(wiring, row, false));
                replaced.push(index);
            }
        }
        if !new.is_empty() {
            self.users.edit_declarations(
                user,
                |index| replaced.binary_search(&index).is_err(),
                new,
            );
        }
        Ok(has_subject.then_some(!replaced.is_empty()))
    }

    fn reads_feedback(&self, user: u32) -> bool {
        self.users.declarations(Id::new(user)).iter().any(|it| it.role == Role::Feedback)
    }

    fn phase_changed(&mut self) {
        let places: Vec<_> = self.contested.range(..).map(|(&place, ())| place).collect();
        places.into_iter().for_each(|place| self.outdate(place));
    }

    fn rewire(&mut self, wiring: &mut Wiring<'_>) {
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
        self.users.finish(is_accepted);
        self.rows.finish(is_accepted);
        self.group_sites.finish(is_accepted);
        self.group_rows.finish(is_accepted);
        self.passages.finish(is_accepted);
        self.site_edges.finish(is_accepted);
        self.contested.finish(is_accepted);
        clear_log(&mut self.unwired);
        clear_log(&mut self.reranked);
        clear_log(&mut self.unused);
        self.outdated.clear();
        self.outdated.shrink_to(64);
    }

    fn open(&self, value: &mut dyn Any) {
        let Some(scene) = value.downcast_mut::<Scene>() else { return };
        scene.resolve_extras();
        let (hierarchy, transforms) = scene.transforms_mut();
        transforms.share(hierarchy.tree(), self.has_subtree_writers);
        self.moved.with(|moved| {
            transforms.watch_mut().drain(hierarchy.nodes(), |node, fields| {
                let anchor =
                    self.anchors.find(node).filter(|&it| self.sleepers.may_wake(it, fields));
                moved.extend(anchor.map(|anchor| (anchor, fields)));
            });
        });
    }

    fn wake_for_outside_moves(&self, waker: &mut Waker<'_, '_>) {
        self.moved.with(|moved| {
            moved.drain(..).for_each(|(anchor, fields)| self.wake(waker, anchor, fields))
        });
    }

    fn ran(&self, waker: &mut Waker<'_, '_>, user: u32, report: Report) {
        self.user_ran(waker, Id::new(user), report);
    }

    fn run_kernels(&self, run: &KernelRun<'_>, users: &[u32], reports: &mut [Report]) {
        if let Some(scene) = run.value.downcast() {
            self.run_all(SharedScene::new(scene), run, users, reports);
        }
    }

    #[cfg(feature = "checked")]
    fn validate(&self, wiring: &Wiring<'_>) -> Option<Vec<Edge>> {
        Some(self.validate_all(wiring))
    }
}
