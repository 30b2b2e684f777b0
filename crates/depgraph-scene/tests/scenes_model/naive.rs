//! Items on a line, in whole numbers. Each depends only on earlier ones, so one pass places all.

use crate::fixture::Random;

pub const SCENES: usize = 4;
/// The last scene holds the last items, whose nodes read the other scenes whole.
pub const MAP: usize = SCENES - 1;
pub const ITEMS: usize = 20;
const ON_MAP: usize = 4;

/// What moves an item.
#[derive(Clone, Debug, PartialEq)]
pub enum Driver {
    None,
    /// A constraint keeps it one ahead of this item.
    Follow(usize),
    /// A closure sets its local to the [`sum`] of these items' positions and its own setting.
    Sum {
        inputs: Vec<usize>,
        is_on_change: bool,
    },
    /// The closure of this item gives it the same local.
    Second(usize),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub scene: usize,
    pub parent: Option<usize>,
    pub driver: Driver,
    pub setting: i32,
    local: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sender {
    Caller,
    /// The early writer of the item's scene, its closure, or its late writer.
    Early,
    Own,
    Late,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub item: usize,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub enum Change {
    Write(i32),
    Reparent(Option<usize>),
    Retarget(usize),
    /// A child comes and goes.
    SpawnAndDespawn,
    Drive(Driver),
    /// The closure gains this input, or loses it.
    Toggle(usize),
    Setting(i32),
}

pub fn sum(positions: impl Iterator<Item = i32>, setting: i32) -> i32 {
    (positions.sum::<i32>() + setting) % 97
}

#[derive(Clone)]
pub struct Naive(pub Vec<Item>);

impl Naive {
    pub fn new(random: &mut Random) -> Self {
        let item = |index| {
            let scene = if index < ITEMS - ON_MAP { random.below(MAP) } else { MAP };
            Item { scene, parent: None, driver: Driver::None, setting: 0, local: 0 }
        };
        Self((0..ITEMS).map(item).collect())
    }

    pub fn apply(&mut self, Edit { item, change }: &Edit) {
        let item = &mut self.0[*item];
        match (change, &mut item.driver) {
            (&Change::Write(local), _) => item.local = local,
            (&Change::Reparent(parent), _) => item.parent = parent,
            (&Change::Retarget(subject), driver) => *driver = Driver::Follow(subject),
            (Change::Drive(new), driver) => *driver = new.clone(),
            (Change::Toggle(input), Driver::Sum { inputs, .. }) => {
                match inputs.iter().position(|it| it == input) {
                    Some(at) => _ = inputs.remove(at),
                    None => inputs.push(*input),
                }
            }
            (&Change::Setting(setting), _) => item.setting = setting,
            _ => {}
        }
    }

    /// Every item's position.
    pub fn frame(&mut self) -> Vec<i32> {
        let mut positions = Vec::<i32>::new();
        for index in 0..ITEMS {
            let Item { parent, ref driver, setting, local, .. } = self.0[index];
            let above = parent.map_or(0, |it| positions[it]);
            self.0[index].local = match driver {
                Driver::None => local,
                Driver::Follow(subject) => positions[*subject] + 1 - above,
                Driver::Sum { inputs, .. } => sum(inputs.iter().map(|&it| positions[it]), setting),
                Driver::Second(first) => self.0[*first].local,
            };
            positions.push(above + self.0[index].local);
        }
        positions
    }

    /// An edit that this sender can make, if the one that it draws suits the item.
    pub fn any_edit(&self, sender: Sender, random: &mut Random) -> Option<Edit> {
        let item = random.below(ITEMS);
        let Item { scene, driver, .. } = &self.0[item];
        let earlier = |random: &mut Random, test: &dyn Fn(&Item) -> bool| {
            let all = Vec::from_iter((0..item).filter(|&it| test(&self.0[it])));
            (!all.is_empty()).then(|| random.pick(&all))
        };
        let neighbour = earlier(random, &|it| it.scene == *scene);
        let is_sum = |it: &Item| matches!(it.driver, Driver::Sum { .. });
        let is_caller = sender == Sender::Caller;
        let change = match (random.below(if is_caller { 12 } else { 4 }), driver) {
            _ if sender == Sender::Own && !is_sum(&self.0[item]) => return None,
            (0, _) => Change::Reparent(neighbour.filter(|_| random.below(4) > 0)),
            (1, _) => Change::SpawnAndDespawn,
            (2, Driver::Follow(_)) => Change::Retarget(neighbour?),
            (2 | 3, _) if sender != Sender::Own => Change::Write(random.below(97) as i32),
            (4, Driver::Sum { .. }) => Change::Setting(random.below(97) as i32),
            (5..9, Driver::Sum { .. }) => Change::Toggle(earlier(random, &|_| true)?),
            (4..6, Driver::None) => Change::Drive(Driver::Follow(neighbour?)),
            (6..8, Driver::None) => {
                let suits = |it: &Item| is_sum(it) && (it.scene == MAP) == (*scene == MAP);
                Change::Drive(Driver::Second(earlier(random, &suits)?))
            }
            (8.., Driver::None) => {
                let inputs = earlier(random, &|_| true).into_iter().collect();
                Change::Drive(Driver::Sum { inputs, is_on_change: random.below(4) > 0 })
            }
            (11, _) if self.0.iter().all(|it| it.driver != Driver::Second(item)) => {
                Change::Drive(Driver::None)
            }
            _ => return None,
        };
        Some(Edit { item, change })
    }
}
