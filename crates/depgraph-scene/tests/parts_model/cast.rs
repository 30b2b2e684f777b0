//! The nodes of a program, and what they do on either side.

use std::time::Duration;

use depgraph_scene::{Keep, Transform};

use crate::fixture::Random;

pub const TRANSLATION: u8 = 1;
pub const ROTATION: u8 = 2;
pub const SCALE: u8 = 4;
pub const LOCAL: u8 = 7;
pub const PARENT: u8 = 8;
pub const POSITION: u8 = PARENT | TRANSLATION;
pub const ORIENTATION: u8 = PARENT | ROTATION | SCALE;
pub const WORLD: u8 = PARENT | LOCAL;
pub const SUBTREE: u8 = 16 | LOCAL;
pub const WRITABLE: [u8; 5] = [TRANSLATION, ROTATION, SCALE, LOCAL, SUBTREE];
pub const READABLE: [u8; 8] =
    [TRANSLATION, ROTATION, SCALE, LOCAL, PARENT, POSITION, ORIENTATION, WORLD];
pub const LAPS: u32 = 3;
/// Of a tick and of a frame. It is exact in single precision too.
pub const PERIOD: Duration = Duration::from_nanos(15_625_000);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Write(i32),
    Read,
    Subject,
    Feedback,
}

/// Scene node 0 stands for null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Use {
    pub node: usize,
    pub part: u8,
    pub mode: Mode,
}

impl Use {
    pub fn priority(&self) -> Option<i32> {
        if let Mode::Write(priority) = self.mode { Some(priority) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Parts,
    /// Its first use is its write, and its second its subject.
    Constraint,
    Early,
    Late,
    Reader,
    /// Queues edits of the hierarchy.
    Editor,
    Loop,
    Step,
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub role: Role,
    pub group: Option<usize>,
    pub on_change: bool,
    pub uses: Vec<Use>,
}

#[derive(Clone, Copy, Debug)]
pub enum Restructure {
    SetParent(usize, Option<usize>, Keep),
    Despawn(usize),
    Dissolve(usize, Keep),
}

impl Restructure {
    pub fn random(random: &mut Random, nodes: usize) -> Self {
        let keep = random.pick(&[Keep::Local, Keep::Local, Keep::World, Keep::WorldWithoutShear]);
        let node = random.below(nodes);
        match random.below(24) {
            0 => Self::Despawn(node),
            1 => Self::Dissolve(node, keep),
            2..6 => Self::SetParent(node, None, keep),
            _ => Self::SetParent(node, Some(random.below(nodes)), keep),
        }
    }
}

/// A scene, as a running node has it. A despawned node reads as nothing, and takes no write.
pub trait Stage {
    fn nodes(&self) -> usize;
    fn is_within(&self, node: usize, root: usize) -> bool;
    fn read(&mut self, node: usize, part: u8) -> Option<Vec<f32>>;
    fn write(&mut self, node: usize, part: u8, local: Transform);
    fn queue(&mut self, edit: Restructure);
}

/// Every NaN counts as the same.
pub fn bits(floats: impl IntoIterator<Item = f32>) -> Vec<u32> {
    floats.into_iter().map(|float| if float.is_nan() { !0 } else { float.to_bits() }).collect()
}

/// One run. What it writes follows from all that it has read, and so does its result.
pub fn perform(actor: &Actor, seed: u64, stage: &mut dyn Stage) -> u64 {
    let (mut random, nodes) = (Random(seed), stage.nodes());
    let read = |stage: &mut dyn Stage, random: &mut Random, node, part| {
        for word in bits(stage.read(node, part).unwrap_or_default()) {
            random.0 = (random.0 ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
        }
    };
    match actor.role {
        Role::Reader => (0..nodes).for_each(|node| read(stage, &mut random, node, WORLD)),
        Role::Editor if random.below(3) == 0 => {}
        Role::Editor => stage.queue(Restructure::random(&mut random, nodes)),
        Role::Early | Role::Late => {
            let (seen, moved) = (random.below(nodes), random.below(nodes));
            read(stage, &mut random, seen, WORLD);
            stage.write(moved, random.pick(&WRITABLE[..4]), random.transform(0.1));
        }
        _ => {
            for used in &actor.uses {
                read(stage, &mut random, used.node, used.part & WORLD);
            }
            for used in actor.uses.iter().filter(|used| used.priority().is_some()) {
                let (mut node, mut part) = (used.node, used.part);
                if part == SUBTREE {
                    let inside = (0..nodes).filter(|&node| stage.is_within(node, used.node));
                    node = random.pick(&inside.chain([node]).collect::<Vec<_>>());
                    part = random.pick(&WRITABLE[..4]);
                }
                if random.below(2) == 0 {
                    stage.write(node, part, random.transform(0.1));
                }
                if actor.sees_into(used) {
                    read(stage, &mut random, node, WORLD);
                }
            }
            for used in actor.uses.iter().filter(|used| used.part & PARENT != 0) {
                read(stage, &mut random, used.node, used.part);
            }
        }
    }
    random.0
}

impl Actor {
    /// Whether that is a subtree in which it may read every world.
    pub fn sees_into(&self, used: &Use) -> bool {
        let above = Use { part: PARENT, mode: Mode::Read, ..*used };
        used.part == SUBTREE && self.uses.contains(&above)
    }
}

pub fn floats_of_local(local: Transform, part: u8) -> Vec<f32> {
    let Transform { translation, rotation, scale } = local;
    let fields = [&translation.to_array()[..], &rotation.to_array(), &scale.to_array()];
    (0..3).filter(|index| part >> index & 1 != 0).flat_map(|index| fields[index].to_vec()).collect()
}
