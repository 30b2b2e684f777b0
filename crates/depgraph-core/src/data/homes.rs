//! Where to put a junction between two lots of nodes that may lie in different groups.

use alloc::collections::BTreeMap;

use crate::plan::{Group, GroupTree};

/// How many of some nodes each group holds directly.
#[derive(Clone, Default)]
pub(crate) struct Homes(BTreeMap<Group, usize>);

impl Homes {
    pub fn of_one(home: Group) -> Self {
        Self([(home, 1)].into())
    }

    pub fn count(&mut self, home: Group, is_added: bool) {
        let count = self.0.entry(home).or_default();
        *count = count.saturating_add_signed(if is_added { 1 } else { -1 });
        if *count == 0 {
            self.0.remove(&home);
        }
    }

    /// The innermost group around nodes of both lots. There, a junction orders them as an edge for
    /// each pair would.
    pub fn meeting(&self, other: &Self, groups: &GroupTree) -> Group {
        let around = |&home: &Group| {
            [home]
                .into_iter()
                .chain(groups.vertex(home).into_iter().flat_map(|it| groups.homes(it)))
        };
        let is_shared = |group: &Group| other.0.keys().flat_map(around).any(|it| it == *group);
        let shared = self.0.keys().flat_map(around).filter(is_shared);
        shared.max_by_key(|group| around(group).count()).unwrap_or_default()
    }
}
