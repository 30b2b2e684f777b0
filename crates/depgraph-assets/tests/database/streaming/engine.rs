//! A naive picture of the mounted packages, and an engine that checks each task against it.

use std::collections::{BTreeMap, BTreeSet};

use depgraph_assets::{Database, DatabaseBuilder, EdgeKind, Task, TaskKind, Ticket};

use crate::game::Random;

pub const IDS: usize = 9;
pub const BYTES: u64 = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub digest: u64,
    pub needs: BTreeSet<usize>,
}

pub type Package = BTreeMap<usize, Content>;

pub fn random_content(id: usize, random: &mut Random) -> Content {
    let chance = |other: usize| if other < id { 4 } else { 25 };
    Content {
        digest: 1 + random.below(3) as u64,
        needs: (0..IDS).filter(|&it| it != id && random.below(chance(it)) == 0).collect(),
    }
}

pub fn build(package: &Package) -> Database {
    let mut builder = DatabaseBuilder::new();
    for (id, content) in package {
        builder.asset(&id.to_string()).bytes(BYTES).digest(content.digest);
        for need in &content.needs {
            builder.edge(&id.to_string(), &need.to_string(), EdgeKind::Hard);
            if !package.contains_key(need) {
                builder.asset(&need.to_string()).elsewhere("other");
            }
        }
    }
    builder.build().unwrap()
}

/// All that some ids lead to, themselves included.
pub fn closure(
    roots: impl IntoIterator<Item = usize>,
    needs: impl Fn(usize) -> BTreeSet<usize>,
) -> BTreeSet<usize> {
    let mut all = BTreeSet::from_iter(roots);
    (0..IDS).for_each(|_| all.extend(Vec::from_iter(all.iter().flat_map(|&it| needs(it)))));
    all
}

#[derive(Clone, Debug)]
pub struct Copy {
    pub content: Content,
    pub began: usize,
    pub ended: usize,
}

#[derive(Default)]
pub struct Engine {
    /// In the order of mounting.
    pub mounts: Vec<(usize, Package)>,
    pub memory: BTreeMap<usize, Copy>,
    pub flights: Vec<(Ticket, usize, Copy)>,
    /// What has been in a cycle with what, in any version.
    pub cycles: BTreeSet<(usize, usize)>,
    pub clock: usize,
}

impl Engine {
    pub fn wanted(&self, id: usize) -> Option<&Content> {
        self.mounts.iter().rev().find_map(|it| it.1.get(&id))
    }

    pub fn needed_by(&self, roots: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        closure(roots, |id| self.wanted(id).map(|it| it.needs.clone()).unwrap_or_default())
    }

    pub fn is_in_cycle(&self, user: usize, need: usize) -> bool {
        self.needed_by([need]).contains(&user)
    }

    fn uses(&self, id: usize) -> BTreeSet<usize> {
        self.memory.get(&id).map(|it| it.content.needs.clone()).unwrap_or_default()
    }

    /// `held` is all that handles need.
    pub fn take(&mut self, task: &Task, held: &BTreeSet<usize>) {
        let id: usize = task.id().parse().unwrap();
        let is_in_flight = self.flights.iter().any(|it| it.1 == id);
        assert_eq!(is_in_flight, task.kind == TaskKind::Cancel, "{task:?}");
        assert_eq!(
            held.contains(&id),
            !matches!(task.kind, TaskKind::Cancel | TaskKind::Unload),
            "{task:?}"
        );
        match task.kind {
            TaskKind::Cancel => {}
            TaskKind::Unload => {
                // Copies of several versions may be in a cycle, which the first of them to leave breaks.
                for user in self.memory.keys().copied() {
                    for need in self.uses(user) {
                        if closure([need], |it| self.uses(it)).contains(&user) {
                            self.cycles.insert((user, need));
                        }
                        assert!(
                            need != id || self.cycles.contains(&(user, id)),
                            "{user} still uses {id}"
                        );
                    }
                }
                assert!(
                    self.flights.iter().all(|it| !it.2.content.needs.contains(&id)),
                    "a load still uses {id}"
                );
                self.memory.remove(&id).unwrap();
            }
            kind => {
                let (content, old) = (self.wanted(id).unwrap().clone(), self.memory.get(&id));
                let expected = old.map_or(TaskKind::Load, |old| {
                    if old.content.digest == content.digest {
                        TaskKind::Relink
                    } else {
                        TaskKind::Reload
                    }
                });
                assert_eq!(kind, expected, "{task:?}");
                for &need in &content.needs {
                    if self.is_in_cycle(id, need) {
                        self.cycles.insert((id, need));
                    } else {
                        assert!(
                            self.memory.contains_key(&need)
                                && self.flights.iter().all(|it| it.1 != need),
                            "{task:?} before {need}"
                        );
                    }
                }
                self.clock += 1;
                self.flights.push((task.ticket, id, Copy { content, began: self.clock, ended: 0 }));
            }
        }
    }

    pub fn finish(&mut self, flight: usize, has_succeeded: bool) -> Ticket {
        let (ticket, id, copy) = self.flights.swap_remove(flight);
        self.clock += 1;
        if has_succeeded {
            self.memory.insert(id, Copy { ended: self.clock, ..copy });
        }
        ticket
    }
}
