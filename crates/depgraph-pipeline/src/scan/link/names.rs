//! The uids, GUIDs and class names that files answer to.

use std::collections::hash_map::Entry as Slot;

use foldhash::HashMap;

use super::Owner;
use crate::scan::home::Home;
use crate::scan::listing::Entry;
use crate::{Code, Problem};

/// The files that define each name: the first, and any others.
type Table<'a> = HashMap<(&'a str, &'a str), (usize, Vec<usize>)>;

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
                let (first, others) = match table.entry((&entry.home.folder, &name.name)) {
                    Slot::Occupied(slot) => slot.into_mut(),
                    Slot::Vacant(slot) => {
                        slot.insert((file, Vec::new()));
                        continue;
                    }
                };
                let earlier = [*first].into_iter().chain(others.iter().copied()).find_map(asset);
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
                others.push(file);
            }
        }
        Self(table)
    }

    /// The files that define a name.
    pub fn get<'s>(&'s self, home: &'a Home, name: &'a str) -> impl Iterator<Item = usize> + 's {
        let files = self.0.get(&(&*home.folder, name)).into_iter();
        files.flat_map(|(first, others)| [*first].into_iter().chain(others.iter().copied()))
    }
}
