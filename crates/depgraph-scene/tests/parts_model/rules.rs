//! Who runs before whom, pair by pair and field by field, as docs/parts.md has it.

use crate::cast::{Mode, PARENT, Role, SUBTREE, Use};
use crate::naive::Naive;

/// A scene node, and one bit of its local.
type Field = (usize, u8);
type Turn = (i32, u8, usize);

/// One member of a group, as its siblings see it.
struct Member {
    id: usize,
    phase: Option<u8>,
    uses: Vec<Use>,
}

impl Naive {
    pub fn members(&self, group: Option<usize>) -> Vec<usize> {
        self.living().into_iter().filter(|&id| self.cast[id].group == group).collect()
    }

    fn member(&self, id: usize) -> Member {
        let (phase, uses) = match self.cast[id].role {
            Role::Early => (Some(0), Vec::new()),
            Role::Parts | Role::Constraint => (Some(1), self.cast[id].uses.clone()),
            Role::Late => (Some(2), Vec::new()),
            Role::Reader => (Some(3), Vec::new()),
            Role::Editor => (None, Vec::new()),
            Role::Loop | Role::Step => {
                let inner: Vec<_> =
                    self.members(Some(id)).into_iter().map(|id| self.member(id)).collect();
                if inner.iter().any(|it| it.phase.is_some_and(|phase| phase != 1)) {
                    return Member { id, phase: Some(0), uses: Vec::new() };
                }
                let plain = |used: Use| match used.mode {
                    Mode::Write(_) => used,
                    _ => Use { mode: Mode::Read, ..used },
                };
                let uses: Vec<_> = inner.into_iter().flat_map(|it| it.uses).map(plain).collect();
                ((!uses.is_empty()).then_some(1), uses)
            }
        };
        Member { id, phase, uses }
    }

    fn covers(&self, write: &Use, (node, bit): Field) -> bool {
        let reaches =
            write.node == node || write.part == SUBTREE && self.tree.is_within(node, write.node);
        write.priority().is_some() && write.part & bit != 0 && reaches
    }

    /// From the node up.
    fn needs(&self, read: &Use) -> Vec<Field> {
        let fields = self.tree.lineage(read.node).flat_map(|node| [1, 2, 4].map(|bit| (node, bit)));
        let is_needed =
            |&(node, bit): &Field| read.part & if node == read.node { bit } else { PARENT } != 0;
        fields.filter(is_needed).collect()
    }

    /// Whether a plain read takes in something that one of `uses` writes.
    pub fn is_moved_by(&self, read: &Use, uses: &[Use]) -> bool {
        self.highest_move(read, uses).is_some()
    }

    /// The highest node at which `uses` move what is read, and their last priority there.
    fn highest_move(&self, read: &Use, uses: &[Use]) -> Option<(usize, i32)> {
        let needs = if read.mode == Mode::Read { self.needs(read) } else { Vec::new() };
        let moving = uses.iter().filter(|it| needs.iter().any(|&field| self.covers(it, field)));
        let height = |node| std::cmp::Reverse(self.tree.lineage(node).count());
        let last = moving.max_by_key(|it| (height(it.node), it.priority()))?;
        Some((last.node, last.priority()?))
    }

    fn reads_own_world(&self, member: &Member) -> bool {
        member.uses.iter().any(|it| it.part & PARENT != 0 && self.is_moved_by(it, &member.uses))
    }

    pub fn anyone_reads_own_world(&self) -> bool {
        self.living().into_iter().any(|id| self.reads_own_world(&self.member(id)))
    }

    fn writing_turn(&self, member: &Member, field: Field) -> Option<Turn> {
        let writes = member.uses.iter().filter(|it| self.covers(it, field));
        let kind = |it: &Use| {
            if self.reads_own_world(member) { 3 } else { 2 - u8::from(it.part == SUBTREE) }
        };
        writes.filter_map(|it| Some((it.priority()?, kind(it), member.id))).max()
    }

    /// A member's turn at a field that it writes, or reads on the way to what it moves.
    fn turn(&self, member: &Member, field: Field) -> Option<Turn> {
        let visit = |read: &Use| {
            let (top, priority) = self.highest_move(read, &member.uses)?;
            let passes = self.needs(read).contains(&field) && self.tree.is_within(field.0, top);
            passes.then_some((priority, 3, member.id))
        };
        let worlds = member.uses.iter().filter(|it| it.part & PARENT != 0);
        self.writing_turn(member, field).or_else(|| worlds.filter_map(visit).max())
    }

    /// The fields that a member reads after all their writers.
    fn awaited(&self, member: &Member) -> Vec<Field> {
        let mut awaited = Vec::new();
        for read in member.uses.iter().filter(|it| matches!(it.mode, Mode::Read | Mode::Subject)) {
            let top = self.highest_move(read, &member.uses);
            awaited.extend(self.needs(read).into_iter().filter(|&field| match top {
                None => true,
                Some((top, _)) if read.part & PARENT != 0 => !self.tree.is_within(field.0, top),
                Some(_) => self.writing_turn(member, field).is_none(),
            }));
        }
        awaited
    }

    /// Each pair of a group's members of which the first must run before the second.
    pub fn edges(&self, group: Option<usize>) -> Vec<(usize, usize)> {
        let members: Vec<_> = self.members(group).into_iter().map(|id| self.member(id)).collect();
        let mut edges = Vec::new();
        for (a, b) in members.iter().flat_map(|a| members.iter().map(move |b| (a, b))) {
            let (Some(first), Some(second)) = (a.phase, b.phase) else { continue };
            if first < second || first == second && first % 2 == 0 && a.id < b.id {
                edges.push((a.id, b.id));
            }
        }
        let awaited: Vec<_> = members.iter().map(|it| self.awaited(it)).collect();
        // Bit 16 is any child that a node may yet get, which only subtrees cover.
        for field in (0..self.tree.0.len()).flat_map(|node| [1, 2, 4, 16].map(|bit| (node, bit))) {
            for writer in &members {
                let Some(turn) = self.writing_turn(writer, field) else { continue };
                for (other, awaited) in members.iter().zip(&awaited) {
                    let others = self.turn(other, field);
                    if awaited.contains(&field) || others.is_some_and(|it| turn < it) {
                        edges.push((writer.id, other.id));
                    }
                    if others.is_some_and(|it| it < turn) {
                        edges.push((other.id, writer.id));
                    }
                }
            }
        }
        edges
    }

    /// A group's members in an order that keeps the rules, and otherwise that of `wish`.
    pub fn sorted(&self, group: Option<usize>, wish: &[usize]) -> Option<Vec<usize>> {
        let (mut rest, mut sorted, edges) = (self.members(group), Vec::new(), self.edges(group));
        rest.sort_by_key(|id| wish.iter().position(|other| other == id));
        while !rest.is_empty() {
            let is_free = |id: &usize| !edges.iter().any(|(a, b)| b == id && rest.contains(a));
            sorted.push(rest.remove(rest.iter().position(is_free)?));
        }
        Some(sorted)
    }

    pub fn groups(&self) -> Vec<Option<usize>> {
        let is_group = |&id: &usize| matches!(self.cast[id].role, Role::Loop | Role::Step);
        self.living().into_iter().filter(is_group).map(Some).chain([None]).collect()
    }

    pub fn has_cycle(&self) -> bool {
        self.groups().into_iter().any(|group| self.sorted(group, &[]).is_none())
    }

    /// A member, and all the members of its group that must run before it.
    pub fn needed_by(&self, id: usize) -> Vec<usize> {
        let (edges, mut needed) = (self.edges(self.cast[id].group), vec![id]);
        while let Some(&(a, _)) =
            edges.iter().find(|(a, b)| needed.contains(b) && !needed.contains(a))
        {
            needed.push(a);
        }
        needed
    }
}
