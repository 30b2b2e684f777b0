//! Nodes that run at a rate. Each lies in one slot of a wheel, and is woken when its slot comes round.

use alloc::{collections::BTreeMap, vec::Vec};
use core::mem::{replace, take};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::plan::{Group, Propagation};
use crate::storage::{Table, Vertex};

/// Into how many slots a period of time is cut.
const SLOTS: u32 = 1 << 10;
/// How many new nodes a slot must get on average for them to be gathered.
const CROWD: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rate {
    /// In frames, or inside a fixed step in ticks.
    Count(u32),
    Nanoseconds(u64),
}

/// A number of frames or ticks, and of nanoseconds.
pub(crate) type Moment = [u64; 2];

#[derive(Clone, Default)]
struct Wheel {
    /// The number of each slot's list.
    slots: BTreeMap<u32, u32>,
    /// How many slots it had passed at its last turn.
    passed: u128,
    /// How many places it has given out, and the slots of those that are free again.
    given: u32,
    vacant: Vec<u32>,
    /// The lists that have gained nodes since its last turn, each with how many it had before.
    grown: BTreeMap<u32, usize>,
}

/// The wheels of one fixed step, or those outside. Games give many nodes a period of their own, so a
/// turn looks only at the wheels that have something to do.
#[derive(Default)]
struct Wheels {
    all: Vec<(Rate, Wheel)>,
    indices: BTreeMap<Rate, usize>,
    /// For each, the count and the time at which it must turn. One of the two is never reached.
    next: Vec<Moment>,
    turned: Moment,
}

crate::storage::clone_by_fields!(Wheels: all, indices, next, turned);

/// The nodes of one slot, which lie together because they are woken together.
struct List {
    key: (Group, Rate),
    slot: u32,
    /// Those of the slot itself.
    runs: Runs,
    vertices: Vec<Vertex>,
    /// Each node's own, as of the last turn at which it differed or asked. An ordinary turn leaves these alone.
    own: Vec<SharedRuns>,
}

crate::storage::clone_by_fields!(List: key, slot, runs, vertices, own);

/// The run before the latest one, and the latest, after some number of a slot's turns.
#[derive(Clone, Copy, Default)]
struct Runs {
    turns: u64,
    before: Moment,
    latest: Moment,
}

impl Runs {
    /// What a node's own have become, after ordinary turns of its slot.
    fn follow(self, slot: Self) -> Self {
        match slot.turns - self.turns {
            0 => self,
            1 => Self { before: self.latest, ..slot },
            _ => slot,
        }
    }
}

/// [`Runs`] that their own node may set while it runs.
#[derive(Default)]
struct SharedRuns([AtomicU64; 5]);

impl SharedRuns {
    fn get(&self) -> Runs {
        let [turns, a, b, c, d] = self.0.each_ref().map(|it| it.load(Relaxed));
        Runs { turns, before: [a, b], latest: [c, d] }
    }

    fn set(&self, Runs { turns, before: [a, b], latest: [c, d] }: Runs) {
        self.0.iter().zip([turns, a, b, c, d]).for_each(|(to, value)| to.store(value, Relaxed));
    }
}

impl Clone for SharedRuns {
    fn clone(&self) -> Self {
        Self(self.0.each_ref().map(|it| it.load(Relaxed).into()))
    }
}

#[derive(Default)]
pub(crate) struct Rates {
    /// That of the nodes outside fixed steps.
    pub now: Moment,
    wheels: BTreeMap<Group, Wheels>,
    lists: Vec<List>,
    free: Vec<u32>,
    places: Places,
}

/// One more than each vertex's list, and its place there.
type Places = Table<(u32, u32), 1024>;

crate::storage::clone_by_fields!(Rates: now, wheels, lists, free, places);

impl Rate {
    /// How many slots a wheel has, and how many it has passed.
    fn slots(self, [count, time]: Moment) -> (u32, u128) {
        match self {
            Self::Count(period) => (period, count.into()),
            Self::Nanoseconds(period) => {
                (SLOTS, u128::from(time) * u128::from(SLOTS) / u128::from(period))
            }
        }
    }

    /// The first moment at which a wheel has passed so many slots.
    fn moment(self, passed: u128) -> Moment {
        let limited = |value: u128| value.try_into().unwrap_or(u64::MAX);
        match self {
            Self::Count(_) => [limited(passed), u64::MAX],
            Self::Nanoseconds(period) => {
                [u64::MAX, limited((passed * u128::from(period)).div_ceil(SLOTS.into()))]
            }
        }
    }
}

impl Wheels {
    /// The wheel for a rate, which the next turn looks at.
    fn edit(&mut self, rate: Rate, now: Moment) -> &mut Wheel {
        let index = *self.indices.entry(rate).or_insert_with(|| {
            self.all.push((rate, Wheel { passed: rate.slots(now).1, ..Wheel::default() }));
            self.next.push([0; 2]);
            self.all.len() - 1
        });
        if take(&mut self.next[index]) != [0; 2] {
            self.all[index].1.passed = rate.slots(self.turned).1;
        }
        &mut self.all[index].1
    }

    fn remove(&mut self, rate: Rate) {
        let Some(index) = self.indices.remove(&rate) else { return };
        self.all.swap_remove(index);
        self.next.swap_remove(index);
        self.indices.extend(self.all.get(index).map(|moved| (moved.0, index)));
    }
}

impl Rates {
    fn place(&self, vertex: Vertex) -> Option<(usize, usize)> {
        let (list, place) = self.places.get_or_default(vertex);
        Some((list.checked_sub(1)? as usize, place as usize))
    }

    pub fn of(&self, vertex: Vertex) -> Option<Rate> {
        Some(self.lists[self.place(vertex)?.0].key.1)
    }

    pub fn add(&mut self, vertex: Vertex, key: (Group, Rate), now: Moment) {
        let wheel = self.wheels.entry(key.0).or_default().edit(key.1, now);
        let slot = wheel.vacant.pop().unwrap_or_else(|| {
            wheel.given = wheel.given.wrapping_add(1);
            match key.1 {
                Rate::Count(period) => wheel.given % period,
                // Any number of these in a row are spread evenly.
                Rate::Nanoseconds(_) => (wheel.given - 1).reverse_bits() >> (32 - SLOTS.ilog2()),
            }
        });
        let number = *wheel.slots.entry(slot).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                let (vertices, own) = Default::default();
                self.lists.push(List { key, slot, runs: Runs::default(), vertices, own });
                self.lists.len() as u32 - 1
            })
        });
        let list = &mut self.lists[number as usize];
        wheel.grown.entry(number).or_insert(list.vertices.len());
        (list.key, list.slot) = (key, slot);
        self.places.put(vertex, (number + 1, list.vertices.len() as u32));
        let own = SharedRuns::default();
        own.set(Runs { before: now, latest: now, ..list.runs });
        list.vertices.push(vertex);
        list.own.push(own);
    }

    pub fn remove(&mut self, vertex: Vertex) {
        let Some((list, place)) = self.place(vertex) else { return };
        let List { key, slot, vertices, own, .. } = &mut self.lists[list];
        vertices.swap_remove(place);
        own.swap_remove(place);
        vertices.get(place).into_iter().for_each(|&moved| self.places[moved].1 = place as u32);
        self.places[vertex] = (0, 0);
        let Some(wheels) = self.wheels.get_mut(&key.0) else { return };
        let wheel = wheels.edit(key.1, wheels.turned);
        wheel.vacant.push(*slot);
        wheel.grown.entry(list as u32).and_modify(|old| *old = vertices.len().min(*old));
        if vertices.is_empty() {
            self.free.extend(wheel.slots.remove(slot));
            wheel.grown.remove(&(list as u32));
        }
        if wheel.slots.is_empty() {
            wheels.remove(key.1);
        }
        if wheels.all.is_empty() {
            self.wheels.remove(&key.0);
        }
    }

    /// Wakes the nodes of a fixed step, or those outside, whose turn has come.
    pub fn turn(&mut self, propagation: &mut Propagation<'_>, group: Group, now: Moment) {
        let Some(Wheels { all, next, turned, .. }) = self.wheels.get_mut(&group) else { return };
        *turned = now;
        let is_due = |next: &Moment| (now[0] >= next[0]) | (now[1] >= next[1]);
        for (next, (rate, wheel)) in next.iter_mut().zip(all).filter(|it| is_due(it.0)) {
            if !wheel.grown.is_empty() {
                wheel.gather(&mut self.lists, &mut self.places, propagation);
            }
            let (count, passed) = rate.slots(now);
            let steps =
                passed.saturating_sub(replace(&mut wheel.passed, passed)).min(count.into()) as u32;
            let end = (passed % u128::from(count)) as u32 + 1;
            let ranges = [end.saturating_sub(steps)..end, count - steps.saturating_sub(end)..count];
            for (_, &list) in ranges.into_iter().flat_map(|it| wheel.slots.range(it)) {
                self.lists[list as usize].turn(propagation, now);
            }
            let later = wheel.slots.range(end..).next().map(|it| u128::from(*it.0));
            let wrapped =
                || wheel.slots.keys().next().map(|&slot| u128::from(slot) + u128::from(count));
            *next = rate.moment(
                passed + 1 + later.or_else(wrapped).unwrap_or(end.into()) - u128::from(end),
            );
        }
    }

    /// Gives a node a run out of turn, if it has a rate.
    pub fn mark(&mut self, propagation: &mut Propagation<'_>, vertex: Vertex) {
        if let Some((list, place)) = self.place(vertex).filter(|_| !propagation.is_due(vertex)) {
            self.lists[list].update(place, |runs| Runs { before: runs.latest, ..runs });
            propagation.make_due(vertex);
        }
    }

    /// When a running node last ran. This run counts as of now, in case it is late.
    pub fn last_run(&self, vertex: Vertex, now: Moment) -> Option<Moment> {
        let (list, place) = self.place(vertex)?;
        Some(self.lists[list].update(place, |runs| Runs { latest: now, ..runs }).before)
    }
}

impl Wheel {
    /// Deals a crowd of new nodes out again, so that those that were added in a row share a slot. Each slot
    /// keeps its number of nodes, and a turn then reads seats and users' data that lie together.
    #[cold]
    fn gather(&mut self, lists: &mut [List], places: &mut Places, propagation: &Propagation<'_>) {
        let grown = take(&mut self.grown);
        let new = |(&list, &old): (&u32, &usize)| {
            (old..lists[list as usize].vertices.len()).map(move |place| (list as usize, place))
        };
        if grown.iter().map(|it| new(it).len()).sum::<usize>() < CROWD * grown.len() {
            return;
        }
        let rooms = Vec::from_iter(grown.iter().flat_map(new));
        let node = |&(list, place): &(usize, usize)| {
            (lists[list].vertices[place], lists[list].update(place, |runs| runs))
        };
        let mut nodes = Vec::from_iter(rooms.iter().map(node));
        nodes.sort_by_cached_key(|it| propagation.layout.order.born(it.0));
        for ((list, place), (vertex, runs)) in rooms.into_iter().zip(nodes) {
            places[vertex] = (list as u32 + 1, place as u32);
            let list = &mut lists[list];
            list.vertices[place] = vertex;
            list.own[place].set(Runs { turns: list.runs.turns, ..runs });
        }
    }
}

impl List {
    fn update(&self, place: usize, change: impl FnOnce(Runs) -> Runs) -> Runs {
        let runs = change(self.own[place].get().follow(self.runs));
        self.own[place].set(runs);
        runs
    }

    /// A locked node misses its turn and that time, so that nothing piles up. One that is still due
    /// has not run since its last turn.
    fn turn(&mut self, propagation: &mut Propagation<'_>, now: Moment) {
        let turns = self.runs.turns + 1;
        propagation.wake_timed(&self.vertices, |place| {
            self.update(place, |runs| Runs { turns, latest: now, ..runs });
        });
        self.runs = Runs { turns, before: self.runs.latest, latest: now };
    }
}
