//! JSON, TOML, YAML and XML as one kind of tree, in which every value has its line.
//!
//! A list is no node: each of its items has the list's key, as repeated XML elements do. An XML
//! attribute is a child of its element.

mod json;
mod toml;
mod xml;
mod yaml;

use std::borrow::Cow;
use std::iter;

use crate::scanner::Refusal;

pub(crate) use json::Numbers;

/// The most tables and lists that may be open at once. It is also `serde_json`'s limit.
const MOST_DEPTH: usize = 127;

type Text<'a> = Cow<'a, str>;

/// Nodes in the order of the text. Those at the top have no parent.
#[derive(Default)]
pub(crate) struct Document<'a> {
    entries: Vec<Entry<'a>>,
    /// The tables that are not closed yet, outermost first.
    open: Vec<usize>,
}

#[derive(Clone)]
struct Entry<'a> {
    key: Text<'a>,
    text: Option<Text<'a>>,
    line: u32,
    parent: Option<usize>,
    /// The first entry that is not below this one.
    end: usize,
}

impl<'a> Document<'a> {
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.entries.len()).map(|index| Node { entries: &self.entries, index })
    }

    /// The outermost table or element, if there is one.
    pub fn root(&self) -> Option<Node<'_>> {
        self.nodes().next().filter(|root| root.entry().end == self.entries.len())
    }

    fn value(&mut self, key: Text<'a>, text: Option<Text<'a>>, line: u32) {
        let (parent, end) = (self.open.last().copied(), self.entries.len() + 1);
        self.entries.push(Entry { key, text, line, parent, end });
    }

    fn begin(&mut self, key: Text<'a>, line: u32) -> Result<(), Refusal> {
        if self.open.len() == MOST_DEPTH {
            return Err(too_deep(line, MOST_DEPTH));
        }
        self.value(key, None, line);
        self.open.push(self.entries.len() - 1);
        Ok(())
    }

    fn end(&mut self) {
        if let Some(index) = self.open.pop() {
            self.entries[index].end = self.entries.len();
        }
    }
}

fn too_deep(line: u32, limit: usize) -> Refusal {
    Refusal::at(line, format!("it nests more than {limit} deep, which is the limit"))
}

/// A table, an element or a value.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    entries: &'a [Entry<'a>],
    index: usize,
}

impl<'a> Node<'a> {
    /// Empty for the outermost table.
    pub fn key(self) -> &'a str {
        &self.entry().key
    }

    /// None for a table, and for an element with no text.
    pub fn text(self) -> Option<&'a str> {
        self.entry().text.as_deref()
    }

    pub fn line(self) -> u32 {
        self.entry().line
    }

    /// Its parent, then that one's, up to the top.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        let parent = |node: &Self| node.entry().parent.map(|index| Self { index, ..*node });
        iter::successors(parent(&self), parent)
    }

    /// Whether its parent has one of these keys.
    pub fn is_in(self, keys: &[&str]) -> bool {
        self.ancestors().next().is_some_and(|parent| keys.contains(&parent.key()))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.entry().end).then_some(Self { index, ..self });
        iter::successors(at(self.index + 1), move |child| at(child.entry().end))
    }

    /// All that is below it, at any depth.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().end).map(move |index| Self { index, ..self })
    }

    /// Its children with a key: one, or the items of a list.
    pub fn all(self, key: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.key() == key)
    }

    /// The text of its first child with a key.
    pub fn get(self, key: &str) -> Option<&'a str> {
        self.all(key).next()?.text()
    }

    fn entry(self) -> &'a Entry<'a> {
        &self.entries[self.index]
    }
}
