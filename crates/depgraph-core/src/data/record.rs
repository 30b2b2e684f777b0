//! What each vertex is to the user, and finding it by handle.

use alloc::{boxed::Box, format};
use core::any::{Any, TypeId};

use thin_vec::ThinVec;

use super::{AtomData, AttachmentData, Body, Declared, Pointer};
use crate::base::{Error, ErrorKind, Handles, Issuer, Label, Node, Ticks};
use crate::storage::{Table, Vertex};

#[derive(Default)]
pub(crate) struct Record {
    /// Zero for a hidden vertex.
    pub handle: u64,
    pub name: Box<str>,
    pub role: Role,
}

#[derive(Default)]
pub(crate) enum Role {
    #[default]
    Free,
    /// `declared` is sorted, with the strongest use of each datum first.
    Node {
        body: Body,
        /// One pointer wide, which keeps a record to 64 bytes.
        declared: ThinVec<Declared>,
        pinned: bool,
    },
    Loop,
    Set,
    /// It only joins the edges between the members of sets.
    Junction,
    Step(Box<Ticks>),
    Atom(Box<AtomData>),
    Attachment(Box<AttachmentData>),
    /// One of the library's own vertices for this attachment.
    Hidden(Gate, Vertex),
}

/// The kinds of an attachment's hidden vertices. Each group has its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gate {
    /// It runs between the early writers and the users of parts.
    Open,
    /// It only joins edges, between those and the late writers.
    Close,
    /// It runs between the writers and the readers.
    Settle,
    /// It only joins the edges between users of parts.
    Junction,
}

impl Record {
    /// A copy that owns no body and no value. Its declarations point to the values of this graph as it
    /// is now, so they must be pointed anew before it runs.
    pub fn duplicate(&self) -> Self {
        let role = match &self.role {
            Role::Free => Role::Free,
            Role::Node { body, declared, pinned } => Role::Node {
                body: body.borrowed(),
                declared: declared.iter().map(|row| row.with_count(row.count)).collect(),
                pinned: *pinned,
            },
            Role::Loop => Role::Loop,
            Role::Set => Role::Set,
            Role::Junction => Role::Junction,
            Role::Step(ticks) => Role::Step(ticks.clone()),
            Role::Atom(atom) => Role::Atom(Box::new(atom.duplicate())),
            Role::Attachment(attachment) => Role::Attachment(Box::new(attachment.duplicate())),
            Role::Hidden(gate, attachment) => Role::Hidden(*gate, *attachment),
        };
        Self { handle: self.handle, name: self.name.clone(), role }
    }

    pub fn is_node_or_group(&self) -> bool {
        matches!(self.role, Role::Node { .. } | Role::Loop | Role::Step(_))
    }

    pub fn is_pinned(&self) -> bool {
        matches!(self.role, Role::Node { pinned: true, .. })
    }

    #[inline]
    pub fn declared(&self) -> &[Declared] {
        if let Role::Node { declared, .. } = &self.role { declared } else { &[] }
    }

    /// The declaration of `data` that counts: a write before a read, a read before feedback.
    #[inline]
    pub fn declaration(&self, data: u64) -> Option<&Declared> {
        self.declarations(data).next()
    }

    /// All its declarations of `data`, the strongest first.
    #[inline]
    pub fn declarations(&self, data: u64) -> impl Iterator<Item = &Declared> {
        let declared = self.declared();
        let rest =
            declared.get(declared.partition_point(|row| row.data < data)..).unwrap_or_default();
        rest.iter().take_while(move |row| row.data == data)
    }

    pub fn atom(&self) -> Option<&AtomData> {
        if let Role::Atom(atom) = &self.role { Some(atom) } else { None }
    }

    pub fn atom_mut(&mut self) -> Option<&mut AtomData> {
        if let Role::Atom(atom) = &mut self.role { Some(atom) } else { None }
    }

    #[inline]
    pub fn attachment(&self) -> Option<&AttachmentData> {
        if let Role::Attachment(attachment) = &self.role { Some(attachment) } else { None }
    }

    /// This counts as a use of the attachment.
    pub fn attachment_mut(&mut self) -> Option<&mut AttachmentData> {
        self.attachment_unmarked().inspect(|it| it.note_use())
    }

    /// The same for the graph's own upkeep and checks, which must not count as a use.
    pub fn attachment_unmarked(&mut self) -> Option<&mut AttachmentData> {
        if let Role::Attachment(attachment) = &mut self.role { Some(attachment) } else { None }
    }

    /// Not for use during a sweep, when a writer may have it.
    pub fn value(&self) -> Option<&dyn Any> {
        match &self.role {
            Role::Atom(atom) => Some(atom.value.get()),
            Role::Attachment(attachment) => Some(attachment.value.get()),
            _ => None,
        }
    }

    pub fn value_mut(&mut self) -> Option<&mut dyn Any> {
        if self.atom().is_some() {
            return Some(self.atom_mut()?.value.get_mut());
        }
        Some(self.attachment_mut()?.value.get_mut())
    }
}

/// The records by handle. Every worker may read them during a sweep.
#[derive(Clone, Copy)]
pub(crate) struct Catalog<'a> {
    pub handles: &'a Handles<Vertex>,
    pub records: &'a Table<Record>,
}

impl<'a> Catalog<'a> {
    #[inline]
    fn find<T>(
        self,
        handle: u64,
        wanted: &str,
        pick: impl Fn(&'a Record) -> Option<T>,
    ) -> Result<(Vertex, T), Error> {
        let vertex = self
            .handles
            .get(handle)
            .ok_or_else(|| self.handles.refusal(handle, wanted, "graph"))?;
        let wrong =
            || Error::invalid(format!("{} is no {wanted}", Label(&self.records[vertex].name)));
        Ok((vertex, pick(&self.records[vertex]).ok_or_else(wrong)?))
    }

    #[inline]
    pub fn node(self, node: Node) -> Result<Vertex, Error> {
        Ok(self.find(node.0, "node", |record| record.is_node_or_group().then_some(()))?.0)
    }

    pub fn set(self, set: Node) -> Result<Vertex, Error> {
        Ok(self.find(set.0, "set", |record| matches!(record.role, Role::Set).then_some(()))?.0)
    }

    /// The record of a node, a group or a set.
    pub fn named(self, node: Node) -> Result<&'a Record, Error> {
        Ok(&self.records[self.node(node).or_else(|error| self.set(node).or(Err(error)))?])
    }

    pub fn atom(self, handle: u64) -> Result<(Vertex, &'a AtomData), Error> {
        self.find(handle, "atom", Record::atom)
    }

    pub fn attachment(self, handle: u64) -> Result<(Vertex, &'a AttachmentData), Error> {
        self.find(handle, "attachment", Record::attachment)
    }

    pub fn pointer(self, handle: u64) -> Result<(Vertex, Pointer), Error> {
        self.find(handle, "atom or attachment", |record| {
            record
                .atom()
                .map(|it| it.value.erased())
                .or(record.attachment().map(|it| it.value.erased()))
        })
    }

    pub fn datum(self, handle: u64) -> Result<Vertex, Error> {
        Ok(self.pointer(handle)?.0)
    }

    pub fn step(self, step: Node) -> Result<(Vertex, Ticks), Error> {
        self.find(step.0, "fixed step", |record| {
            if let Role::Step(ticks) = &record.role { Some(**ticks) } else { None }
        })
    }

    pub fn ticks(self, step: Node) -> Result<Ticks, Error> {
        Ok(self.step(step)?.1)
    }

    /// The source of an attachment's handles, if the attachment is an `E`.
    pub fn issuer<E: Any>(self, handle: u64) -> Result<Option<&'a Issuer>, Error> {
        let (vertex, attachment) = self.attachment(handle)?;
        let is_right = attachment.value.is(TypeId::of::<E>());
        is_right.then_some(attachment.issuer.as_ref()).ok_or_else(|| self.unreadable(vertex))
    }

    /// Why a value that exists could not be lent as asked.
    #[cold]
    pub fn unreadable(self, datum: Vertex) -> Error {
        let record = &self.records[datum];
        let cause = match record.role {
            Role::Atom(_) => "holds another type than the handle says",
            _ => {
                "has unsettled changes, or is of another type than the handle says; a writer reads it through `get_mut`"
            }
        };
        Error::new(ErrorKind::Access, format!("{} {cause}", Label(&record.name)))
    }
}
