//! The same items in the scenes of a real graph.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use depgraph_core::{Access, Attached, Context, Data, Graph, Node, NodeBuilder, SavedState};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{Error, Follow, Scene, SceneNode, SceneParts};

use crate::fixture::{COSTLY, Outcome, Random, at, graph_on};
use crate::naive::{Change, Driver, Edit, ITEMS, Item, MAP, Naive, SCENES, Sender, sum};

/// What the engine has to save itself.
#[derive(Clone)]
pub struct Own {
    /// The closures take only their inputs and settings from this.
    naive: Naive,
    drivers: BTreeMap<usize, Node>,
    /// The constraints whose work those overwrite.
    overwritten: BTreeMap<usize, Node>,
    drawn: Vec<i32>,
    waiting: Vec<(Sender, Edit)>,
    /// The on-change closures that have run in this frame.
    woken: Vec<String>,
}

#[derive(Clone)]
struct Stage {
    scenes: Vec<Attached<Scene>>,
    /// Each item's scene, and its node there.
    places: Vec<(usize, SceneNode)>,
    own: Arc<Mutex<Own>>,
}

impl Stage {
    fn own(&self) -> MutexGuard<'_, Own> {
        self.own.lock().unwrap()
    }

    fn place(&self, item: usize) -> (Attached<Scene>, SceneNode) {
        (self.scenes[self.places[item].0], self.places[item].1)
    }

    fn is_read_whole(&self, item: usize, input: usize) -> bool {
        self.places[item].0 == MAP && self.places[input].0 != MAP
    }

    fn read(&self, item: usize, input: usize) -> Access {
        let (scene, node) = self.place(input);
        if self.is_read_whole(item, input) { scene.read() } else { scene.position(node).read() }
    }

    fn write(&self, item: usize) -> Access {
        let (scene, node) = self.place(item);
        scene.translation(node).write()
    }

    fn take_edits(&self, sender: Sender, is_mine: impl Fn(usize) -> bool) -> Vec<Edit> {
        let waiting = &mut self.own().waiting;
        let mine = waiting.extract_if(.., |it| it.0 == sender && is_mine(it.1.item));
        mine.map(|it| it.1).collect()
    }

    fn edit_scene(&self, scene: &mut Scene, edit: &Edit) -> Outcome {
        let node = self.places[edit.item].1;
        match edit.change {
            Change::Write(local) => scene.set_local(node, at(local as f32)),
            _ => scene.spawn(Some(node), at(0.0)).and_then(|child| scene.despawn(child)),
        }
    }

    fn run_writer(&self, f: &mut Context<'_>, sender: Sender, scene: usize) -> Outcome {
        for edit in self.take_edits(sender, |item| self.places[item].0 == scene) {
            let (scene, node) = self.place(edit.item);
            match edit.change {
                Change::Retarget(subject) => {
                    f.set_subject(self.own().drivers[&edit.item], self.places[subject].1)
                }
                Change::Reparent(parent) => {
                    f.get_mut(scene).set_parent(node, parent.map(|it| self.places[it].1))?
                }
                _ => self.edit_scene(&mut f.get_mut(scene), &edit)?,
            }
        }
        Ok(())
    }

    fn run_closure(&self, f: &mut Context<'_>, item: usize) -> Outcome {
        let items = self.own().naive.0.clone();
        let Item { driver: Driver::Sum { inputs, is_on_change }, setting, .. } = &items[item]
        else {
            panic!("{item} has no closure");
        };
        self.own().woken.extend(is_on_change.then(|| format!("item {item}")));
        let position = |&input: &usize| {
            let (scene, node) = self.place(input);
            match self.is_read_whole(item, input) {
                true => f.get(scene).world(node).unwrap().translation.x as i32,
                false => f.parts(scene).position(node).unwrap().x as i32,
            }
        };
        let local = Vec3::X * sum(inputs.iter().map(position), *setting) as f32;
        for written in
            (0..ITEMS).filter(|&it| it == item || items[it].driver == Driver::Second(item))
        {
            let (scene, node) = self.place(written);
            if f.parts(scene).translation(node)? != local {
                f.parts(scene).set_translation(node, local)?;
            }
        }
        let (scene, node) = self.place(item);
        for edit in self.take_edits(Sender::Own, |it| it == item) {
            let queue = f.queue(scene);
            match edit.change {
                Change::Reparent(parent) => {
                    queue.set_parent(node, parent.map(|it| self.places[it].1))
                }
                _ => queue.despawn(queue.spawn(Some(node), at(0.0))?),
            }
        }
        Ok(())
    }

    fn draw(&self, f: &Context<'_>, scene: usize) {
        let mut own = self.own();
        own.woken.push(format!("scene {scene}"));
        for (item, &(_, node)) in self.places.iter().enumerate().filter(|it| it.1.0 == scene) {
            own.drawn[item] = f.get(self.scenes[scene]).world(node).unwrap().translation.x as i32;
        }
    }
}

pub struct Game {
    graph: Graph,
    stage: Stage,
    /// If there is one, it moves all the scenes but the map.
    step: Option<Node>,
    renderers: Vec<Node>,
}

impl Game {
    pub fn new(naive: &Naive, workers: usize, random: &mut Random) -> Result<Self, Error> {
        let mut graph = graph_on(workers);
        let scenes = (0..SCENES).map(|it| graph.attach(&format!("scene {it}"), Scene::new()));
        let scenes = scenes.collect::<Result<Vec<_>, _>>()?;
        let mut places = Vec::new();
        for &Item { scene, .. } in &naive.0 {
            places.push((scene, graph.get_mut(scenes[scene])?.spawn(None, at(0.0))?));
        }
        let (drivers, overwritten, waiting, woken) = Default::default();
        let own = Own {
            naive: naive.clone(),
            drivers,
            overwritten,
            drawn: vec![0; ITEMS],
            waiting,
            woken,
        };
        let stage = Stage { scenes, places, own: Arc::new(Mutex::new(own)) };
        let step = (random.below(3) == 0)
            .then(|| graph.add_fixed_step("step", Duration::from_millis(10), 4))
            .transpose()?;
        let mut game = Self { graph, stage, step, renderers: Vec::new() };
        for (index, scene) in game.stage.scenes.clone().into_iter().enumerate() {
            let [early, late, draw] = [(); 3].map(|()| game.stage.clone());
            let builder = game.node("early", index).writes(scene);
            builder.try_add(move |f| Ok(early.run_writer(f, Sender::Early, index)?))?;
            let builder = game.node("late", index).writes_late(scene);
            builder.try_add(move |f| Ok(late.run_writer(f, Sender::Late, index)?))?;
            let builder = game.graph.node(&format!("draw {index}")).reads(scene).on_change();
            game.renderers.push(builder.add(move |f| draw.draw(f, index))?);
        }
        Ok(game)
    }

    fn node(&mut self, name: &str, scene: usize) -> NodeBuilder<'_> {
        let cost = if scene == 0 { Duration::ZERO } else { COSTLY };
        let builder = self.graph.node(&format!("{name} in {scene}")).cost(cost);
        self.step.filter(|_| scene != MAP).into_iter().fold(builder, |it, step| it.group(step))
    }

    /// Makes the caller's edit, or leaves a node's for the next frame. The model has yet to get it.
    pub fn send(&mut self, sender: Sender, edit: &Edit, naive: &Naive) -> Outcome {
        let (item, stage) = (edit.item, self.stage.clone());
        let (driver, (scene, node)) = (stage.own().drivers.get(&item).copied(), stage.place(item));
        let driver = driver.unwrap_or_default();
        stage.own().naive.apply(edit);
        if sender != Sender::Caller {
            stage.own().waiting.push((sender, edit.clone()));
            return if sender == Sender::Own { self.graph.mark_dirty(driver) } else { Ok(()) };
        }
        match (&edit.change, &naive.0[item].driver) {
            (&Change::Reparent(parent), _) => {
                self.graph.get_mut(scene)?.set_parent(node, parent.map(|it| stage.places[it].1))
            }
            (&Change::Retarget(subject), _) => {
                self.graph.set_subject(driver, stage.places[subject].1)
            }
            (Change::Setting(_), _) => self.graph.mark_dirty(driver),
            (&Change::Toggle(input), Driver::Sum { inputs, .. }) => match inputs.contains(&input) {
                true => self.graph.undeclare(driver, stage.read(item, input)),
                false => self.graph.declare(driver, stage.read(item, input)),
            },
            (Change::Drive(Driver::None), Driver::Second(first)) => {
                self.graph.undeclare(stage.own().drivers[first], stage.write(item))
            }
            (Change::Drive(Driver::None), _) => {
                let overwritten = stage.own().overwritten.remove(&item);
                overwritten.into_iter().chain([driver]).try_for_each(|it| self.graph.remove(it))
            }
            (Change::Drive(new), _) => self.drive(item, new),
            _ => stage.edit_scene(&mut *self.graph.get_mut(scene)?, edit),
        }
    }

    fn drive(&mut self, item: usize, driver: &Driver) -> Outcome {
        let (stage, (scene, node)) = (self.stage.clone(), self.stage.place(item));
        if let Driver::Second(first) = driver {
            return self.graph.declare(stage.own().drivers[first], stage.write(item));
        }
        // An edge makes one scene's constraint catch up with another's edits. A second writer of the
        // part makes that move the scene, and the model need know of neither.
        let is_follower = |&it: &usize| matches!(stage.own().naive.0[it].driver, Driver::Follow(_));
        if let &Driver::Follow(subject) = driver
            && let Some(leader) = (0..item).rfind(is_follower)
        {
            let leader = stage.own().drivers[&leader];
            let builder = self.node("overwritten", stage.places[item].0).depends_on(leader);
            let added = Follow::new(node, stage.places[subject].1).add(builder, scene)?;
            stage.own().overwritten.insert(item, added);
        }
        let builder = self.node(&format!("item {item}"), stage.places[item].0);
        let added = match driver {
            &Driver::Follow(subject) => {
                Follow::new(node, stage.places[subject].1).offset(Vec3::X).add(builder, scene)?
            }
            Driver::Sum { inputs, is_on_change } => {
                let builder = if *is_on_change { builder.on_change() } else { builder };
                let builder =
                    inputs.iter().fold(builder, |it, &input| it.declare(stage.read(item, input)));
                builder
                    .declare(stage.write(item))
                    .try_add(move |f| Ok(stage.run_closure(f, item)?))?
            }
            _ => panic!("{driver:?} is no node"),
        };
        self.stage.own().drivers.insert(item, added);
        Ok(())
    }

    /// Pulls some renderers before the rest, and names the on-change closures that have run.
    pub fn frame(&mut self, random: &mut Random) -> Result<Vec<String>, Error> {
        self.stage.own().woken.clear();
        if let Some(step) = self.step {
            self.graph.replay(step, 1 + random.below(2) as u32)?;
        }
        self.graph.begin()?;
        for _ in 0..random.below(3) {
            self.graph.pull(&[random.pick(&self.renderers)])?;
        }
        self.graph.pull_rest()?;
        self.graph.end()?;
        let mut own = self.stage.own();
        assert!(own.waiting.is_empty(), "left out: {:?}", own.waiting);
        Ok(take(&mut own.woken))
    }

    /// Where each item was when its scene's renderer last ran.
    pub fn drawn(&self) -> Vec<i32> {
        self.stage.own().drawn.clone()
    }

    pub fn compact(&mut self, scene: usize) -> Outcome {
        self.graph.get_mut(self.stage.scenes[scene])?.checkpoint();
        self.graph.compact()
    }

    pub fn save(&mut self, state: &mut SavedState) -> Result<Own, Error> {
        self.graph.save(state).map(|()| self.stage.own().clone())
    }

    pub fn restore(&mut self, state: &SavedState, own: &Own) -> Outcome {
        *self.stage.own() = own.clone();
        self.graph.restore(state)
    }
}
