//! What a node is drawn as: switch sets, each case of which has levels of detail.
//!
//! They choose among one node's representations and never among its children, so what is attached
//! to a node is drawn at every distance and in every case.

use alloc::{boxed::Box, format, vec::Vec};

use depgraph_core::{Error, ErrorKind};

use super::Drawing;
use crate::tree::SceneNode;

/// One way to draw a node, such as a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Representation {
    /// A value of your own, which comes back in the draw list.
    pub id: u64,
    /// The value of the node's switch for which it is drawn.
    pub switch_case: u32,
    /// The greatest distance from the eye at which it is drawn.
    pub distance: f32,
}

impl Representation {
    /// One for case 0, at any distance.
    pub const fn new(id: u64) -> Self {
        Self { id, switch_case: 0, distance: f32::INFINITY }
    }

    /// Makes it a level of detail, from the distance of the one before up to this one.
    #[must_use]
    pub const fn up_to(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// Makes it one of a switch set.
    #[must_use]
    pub const fn in_case(self, switch_case: u32) -> Self {
        Self { switch_case, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Drawable {
    all: Representations,
    switch: u32,
    pub slot: u32,
}

/// Most nodes have one, which culling then reads with no further cache miss.
#[derive(Clone)]
enum Representations {
    One(Representation),
    /// By case, then by distance.
    Many(Box<[Representation]>),
}

impl Drawable {
    #[inline]
    fn all(&self) -> &[Representation] {
        match &self.all {
            Representations::One(one) => core::slice::from_ref(one),
            Representations::Many(many) => many,
        }
    }

    /// The levels of the present case, nearest first.
    #[inline]
    pub fn levels(&self) -> &[Representation] {
        let all = self.all();
        let rest = &all[all.partition_point(|it| it.switch_case < self.switch)..];
        &rest[..rest.partition_point(|it| it.switch_case == self.switch)]
    }
}

impl Drawing {
    pub fn set_representations(
        &mut self,
        node: SceneNode,
        slot: u32,
        mut all: Vec<Representation>,
    ) -> Result<(), Error> {
        let switch = self.switch_case(node);
        let refuse = |message| Err(Error::new(ErrorKind::Invalid, message));
        if let Some(bad) = all.iter().find(|it| it.distance.is_nan() || it.distance <= 0.0) {
            let Representation { id, distance, .. } = bad;
            return refuse(format!(
                "representation {id} of {node:?} needs a distance above 0, not {distance}"
            ));
        }
        all.sort_by(|a, b| {
            a.switch_case.cmp(&b.switch_case).then(a.distance.total_cmp(&b.distance))
        });
        if let Some([a, b]) = all
            .windows(2)
            .find(|it| (it[0].switch_case, it[0].distance) == (it[1].switch_case, it[1].distance))
        {
            let (a, b) = (a.id, b.id);
            return refuse(format!(
                "representations {a} and {b} of {node:?} have one case and distance; to draw both, give one to a child"
            ));
        }
        let all = match all[..] {
            [] => {
                self.remove(node);
                return Ok(());
            }
            [one] => Representations::One(one),
            _ => Representations::Many(all.into()),
        };
        self.drawables.set(node, Some(Drawable { all, switch, slot }));
        Ok(())
    }

    pub fn representations(&self, node: SceneNode) -> &[Representation] {
        self.drawables.get(node).map_or(&[][..], Drawable::all)
    }

    pub fn set_switch(&mut self, node: SceneNode, case: u32) -> Result<(), Error> {
        let none =
            || Error::new(ErrorKind::Missing, format!("{node:?} has no representations to switch"));
        self.drawables.get_mut(node).ok_or_else(none)?.switch = case;
        Ok(())
    }

    pub fn switch_case(&self, node: SceneNode) -> u32 {
        self.drawables.get(node).map_or(0, |it| it.switch)
    }
}
