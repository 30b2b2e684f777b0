//! The uids, GUIDs and class names that files answer to.

use std::collections::hash_map::Entry as Slot;

use depgraph_assets::EdgeKind;
use foldhash::HashMap;

use super::Owner;
use crate::base::{Code, Problem};
use crate::scan::home::Home;
use crate::scan::listing::Entry;

/// By the engine's folder and the name.
type Table<'a> = HashMap<(&'a str, &'a str), Holders>;

/// The files that define one name.
pub(super) struct Holders {
    first: usize,
    others: Vec<usize>,
    recast: Option<[EdgeKind; 2]>,
}

impl Holders {
    pub fn files(&self) -> impl Iterator<Item = usize> {
        [self.first].into_iter().chain(self.others.iter().copied())
    }

    /// What a reference to them that is written as this kind means.
    pub fn kind(&self, written: EdgeKind) -> EdgeKind {
        self.recast.filter(|[from, _]| *from == written).map_or(written, |[_, meant]| meant)
    }
}

pub(super) struct Names<'a>(Table<'a>);

impl<'a> Names<'a> {
    /// Reports each name that two assets have, though only one may.
    pub fn new(entries: &'a [Entry], owners: &[Owner], problems: &mut Vec<Problem>) -> Self {
        let asset = |file: usize| match owners[file] {
            Owner::Asset(asset) => Some(entries[asset].path.as_str()),
            Owner::Folder(path) => Some(path),
            Owner::Gone(_) => None,
        };
        let mut table = Table::default();
        for (file, entry) in entries.iter().enumerate() {
            for name in &entry.facts.names {
                let holders = match table.entry((&entry.home.folder, &name.name)) {
                    Slot::Occupied(slot) => slot.into_mut(),
                    Slot::Vacant(slot) => {
                        let recast = name.recast.map(|kinds| kinds.map(|kind| kind.0));
                        slot.insert(Holders { first: file, others: Vec::new(), recast });
                        continue;
                    }
                };
                let earlier = holders.files().find_map(asset);
                if let (Some(earlier), Some(this)) = (earlier, asset(file))
                    && name.is_unique
                    && earlier != this
                {
                    let message = format!("{this} and {earlier} both have the id {}", name.name);
                    problems.push(Problem::error(
                        Code::DuplicateId,
                        &entry.path,
                        name.line,
                        earlier,
                        message,
                    ));
                }
                holders.others.push(file);
            }
        }
        Self(table)
    }

    pub fn get(&self, home: &'a Home, name: &'a str) -> Option<&Holders> {
        self.0.get(&(&*home.folder, name))
    }
}
