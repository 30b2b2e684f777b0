//! A scene inside a graph.

use alloc::{boxed::Box, format, string::String};
use core::any::Any;

use depgraph_core::internal::{
    Attachment, Auditor, Edits, Issuer, Label, Parts, Workers, WriteAccess, copy_into,
};
use depgraph_core::{Error, Extension, Item, Node};

use super::audit::{Audit, part_in_words, part_name};
use super::{SceneGuard, SceneQueue, Tables};
use crate::scene::{CleanScene, Scene};
use crate::transforms::Fields;
use crate::tree::SceneNode;

/// Attach a scene with [`Graph::attach`](depgraph_core::Graph::attach).
///
/// ```
/// use depgraph_core::Graph;
/// use depgraph_scene::{Scene, Transform, glam::Vec3};
///
/// let mut graph = Graph::new();
/// let world = graph.attach("world", Scene::new())?;
/// let car = graph.get_mut(world)?.spawn(None, Transform::IDENTITY)?;
///
/// graph.node("render").reads(world).add(move |f| {
///     assert_eq!(f.get(world).world(car).unwrap().translation.x, 33.0);
/// })?;
/// graph.node("drive").writes(world).add(move |f| {
///     f.get_mut(world).set_translation(car, Vec3::X * 33.0).unwrap();
/// })?;
/// graph.run()?;
/// # Ok::<(), depgraph_core::Error>(())
/// ```
impl Extension for Scene {
    type View<'a> = CleanScene<'a>;
    type Guard<'a> = SceneGuard<'a>;
    type Queue<'a> = SceneQueue<'a>;
    fn view(&self) -> Option<CleanScene<'_>> {
        self.as_clean()
    }

    fn guard(access: WriteAccess<'_, Self>) -> SceneGuard<'_> {
        SceneGuard::new(access)
    }

    fn queue<'a>(issuer: Option<&'a Issuer>, edits: Edits<'a, Self>) -> SceneQueue<'a> {
        SceneQueue::new(issuer.expect("a scene has an issuer"), edits)
    }
}

impl Scene {
    /// The source of its handles, which any thread may ask.
    #[doc(hidden)]
    pub fn issuer(&self) -> &Issuer {
        self.hierarchy().handles().issuer()
    }
}

impl Attachment for Scene {
    fn issuer(&self) -> Option<&Issuer> {
        Some(self.issuer())
    }

    fn new_parts(&self) -> Option<Box<dyn Parts>> {
        Some(Box::<Tables>::default())
    }

    fn settle(&mut self) -> u64 {
        self.merge_flags();
        self.checkpoint();
        self.version()
    }

    fn set_workers(&mut self, workers: &Workers) {
        self.transforms_mut().1.set_workers(workers);
    }

    fn fixed_step(&self) -> Option<Node> {
        self.ticking_step()
    }

    fn begin_tick(&mut self) {
        self.begin_tick();
    }

    fn end_ticks(&mut self, parts: Option<&dyn Parts>, fraction: f32) {
        let teleported = self.end_ticks(fraction);
        if let Some(tables) = parts.and_then(|parts| (parts as &dyn Any).downcast_ref::<Tables>()) {
            teleported.for_each(|node| tables.pass_on_teleport(self, node));
            tables.note_redrawn(self);
        } else {
            self.visit_redrawn(|_| {});
        }
    }

    fn remove_item(&mut self, item: Item) -> Result<(), Error> {
        let node = SceneNode::from_bits(item.0);
        self.merge_flags();
        if self.hierarchy().was_removed(node) { Ok(()) } else { self.remove(node, true) }
    }

    fn end_frame(&mut self) {
        self.end_frame();
    }

    fn name_part(&self, item: Item, fields: u8) -> String {
        let name = self.extras().name(SceneNode::from_bits(item.0)).map(Label);
        let part = part_name(Fields::from_bits_truncate(fields));
        name.map_or_else(
            || format!("{part} of an unnamed node"),
            |name| format!("{part} of {name}"),
        )
    }

    fn save(&mut self, copy: &mut Option<Box<dyn Any + Send>>) {
        self.merge_flags();
        copy_into(self, copy);
    }

    fn restore(&mut self, copy: &dyn Any) {
        copy.downcast_ref().into_iter().for_each(|copy| self.clone_from(copy));
    }

    fn describe_part(&self, item: Item, fields: u8) -> String {
        part_in_words(self, Fields::from_bits_truncate(fields), SceneNode::from_bits(item.0))
    }

    fn audit(&self, auditor: &mut dyn Auditor) {
        Audit::new(self).run(auditor);
    }
}
