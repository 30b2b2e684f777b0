//! Two peers play one game, and each hears of the other's input three ticks late. Each predicts that
//! input, and goes back to run the ticks again when it was wrong.
//!
//! ```text
//! they rolled back 30 and 37 times
//! their hashes are equal
//! ```

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use depgraph_core::{Atom, Attached, Context, Error, Graph, Node, SavedState};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{Follow, Scene, SceneNode, SceneParts, Transform};

const TICK: Duration = Duration::from_millis(20);
const TICKS: usize = 120;
const DELAY: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
struct Input {
    steer: f32,
    fires: bool,
}

/// What a player does in a tick.
fn input_of(player: usize, tick: usize) -> Input {
    Input {
        steer: ((tick / (7 + player)) % 3) as f32 - 1.0,
        fires: tick.is_multiple_of(11 + player),
    }
}

/// Fires a rocket that homes on a ship, and is gone with all its nodes after 20 ticks.
fn fire(f: &Context, world: Attached<Scene>, from: Vec3, target: SceneNode) -> Result<(), Error> {
    let (body, rocket) =
        (f.queue(world).spawn(None, Transform::from_translation(from))?, f.add_set("rocket")?);
    Follow::new(body, target).max_speed(10.0).add(f.node("home").in_set(rocket), world)?;
    // State that must roll back lives in an atom, and not in the closure.
    let age = f.atom("age", 0);
    f.join_atom(age, rocket);
    f.node("fuse").in_set(rocket).writes(age).add(move |f| {
        *f.get_mut(age) += 1;
        if *f.get(age) == 20 {
            f.queue(world).despawn(body);
            f.remove(rocket);
        }
    })?;
    Ok(())
}

struct Peer {
    player: usize,
    graph: Graph,
    world: Attached<Scene>,
    step: Node,
    inputs: Atom<[Input; 2]>,
    /// The state before each of the last ticks, and the other's input with which each tick ran.
    states: [SavedState; DELAY + 1],
    assumed: Vec<Input>,
    rollbacks: usize,
}

impl Peer {
    fn new(player: usize) -> Result<Self, Error> {
        let (mut graph, mut scene) = (Graph::new(), Scene::new());
        let ships = [
            scene.spawn(None, Transform::IDENTITY)?,
            scene.spawn(None, Transform::from_translation(Vec3::Z * 9.0))?,
        ];
        let (world, step) = (graph.attach("world", scene)?, graph.add_fixed_step("game", TICK, 1)?);
        let inputs = graph.atom("inputs", [Input::default(); 2]);
        graph.save_atoms_of::<[Input; 2]>();
        for (index, ship) in ships.into_iter().enumerate() {
            graph.node("ship").group(step).reads(inputs).writes(world.translation(ship)).try_add(
                move |f| {
                    let input = f.get(inputs)[index];
                    let place = f.parts(world).translation(ship)? + Vec3::X * input.steer * 0.1;
                    f.parts(world).set_translation(ship, place)?;
                    Ok(if input.fires { fire(f, world, place, ships[1 - index]) } else { Ok(()) }?)
                },
            )?;
        }
        Ok(Self {
            player,
            graph,
            world,
            step,
            inputs,
            states: Default::default(),
            assumed: Vec::new(),
            rollbacks: 0,
        })
    }

    fn tick(&mut self, others: Input) -> Result<(), Error> {
        let (tick, mut inputs) = (self.assumed.len(), [others; 2]);
        inputs[self.player] = input_of(self.player, tick);
        self.assumed.push(others);
        self.graph.save(&mut self.states[tick % (DELAY + 1)])?;
        self.graph.set(self.inputs, inputs)?;
        self.graph.advance(self.step, TICK)?;
        self.graph.run()
    }

    /// Takes the other's true input for a past tick, and supposes that they go on doing the same.
    fn hear(&mut self, tick: usize, input: Input) -> Result<(), Error> {
        if self.assumed[tick] == input {
            return Ok(());
        }
        self.rollbacks += 1;
        self.graph.restore(&self.states[tick % (DELAY + 1)])?;
        (0..self.assumed.split_off(tick).len()).try_for_each(|_| self.tick(input))
    }

    fn hash(&mut self) -> Result<u64, Error> {
        let (mut hasher, mut scene) = (DefaultHasher::new(), self.graph.get_mut(self.world)?);
        for node in Vec::from_iter(scene.nodes()) {
            scene.world(node)?.to_cols_array().map(f32::to_bits).hash(&mut hasher);
        }
        Ok(hasher.finish())
    }
}

fn main() -> Result<(), Error> {
    let mut peers = [Peer::new(0)?, Peer::new(1)?];
    for now in 0..TICKS + DELAY {
        for peer in &mut peers {
            if now < TICKS {
                peer.tick(peer.assumed.last().copied().unwrap_or_default())?;
            }
            if let Some(past) = now.checked_sub(DELAY) {
                peer.hear(past, input_of(1 - peer.player, past))?;
            }
        }
    }
    let [first, second] = &mut peers;
    println!("they rolled back {} and {} times", first.rollbacks, second.rollbacks);
    println!(
        "their hashes are {}",
        if first.hash()? == second.hash()? { "equal" } else { "different" }
    );
    Ok(())
}
