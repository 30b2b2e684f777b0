//! Visibility, layers and the user's own state, each inherited unless a node overrides it.

use crate::inherited::Inherit;
use crate::{CleanScene, Error, Scene, SceneNode};

/// What a node says about being drawn, for itself and those below that say nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// As its parent is. A root is visible.
    #[default]
    Inherited,
    /// Hidden.
    Hidden,
    /// Visible, even under a hidden parent.
    Visible,
}

/// What a node has, from itself or from the nearest ancestor that sets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct State {
    /// By default, true.
    pub is_visible: bool,
    /// One bit for each layer that it is in. By default, only the lowest.
    pub layers: u32,
    /// A value of your own, such as a material's id. By default, 0.
    pub user_state: u64,
}

/// What one node sets for itself; `None` where it inherits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Overrides {
    /// As given to [`Scene::set_visibility`].
    pub visibility: Visibility,
    /// As given to [`Scene::set_layers`].
    pub layers: Option<u32>,
    /// As given to [`Scene::set_user_state`].
    pub user_state: Option<u64>,
}

/// A [`State`], and which of its three values count. Once resolved, the flags are all clear.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Layered {
    user: u64,
    layers: u32,
    is_visible: bool,
    sets: [bool; 3],
}

impl Default for Layered {
    fn default() -> Self {
        Self { user: 0, layers: 1, is_visible: true, sets: [false; 3] }
    }
}

impl Inherit for Layered {
    fn under(self, parent: Self) -> Self {
        let [visibility, layers, user] = self.sets.map(|is_set| if is_set { self } else { parent });
        Self {
            user: user.user,
            layers: layers.layers,
            is_visible: visibility.is_visible,
            sets: [false; 3],
        }
    }
}

impl From<Layered> for State {
    #[inline]
    fn from(Layered { user, layers, is_visible, .. }: Layered) -> Self {
        Self { is_visible, layers, user_state: user }
    }
}

impl Scene {
    /// Hides or shows a node, with the descendants that do not override it.
    pub fn set_visibility(&mut self, node: SceneNode, visibility: Visibility) -> Result<(), Error> {
        self.edit_state(node, |own| {
            own.sets[0] = visibility != Visibility::Inherited;
            own.is_visible = visibility != Visibility::Hidden;
        })
    }

    /// Puts a node and such descendants in these layers. With `None` it inherits them again.
    pub fn set_layers(&mut self, node: SceneNode, layers: Option<u32>) -> Result<(), Error> {
        self.edit_state(node, |own| {
            (own.sets[1], own.layers) = (layers.is_some(), layers.unwrap_or(0))
        })
    }

    /// Gives a node and such descendants a value of your own. With `None` it inherits it again.
    pub fn set_user_state(&mut self, node: SceneNode, user: Option<u64>) -> Result<(), Error> {
        self.edit_state(node, |own| (own.sets[2], own.user) = (user.is_some(), user.unwrap_or(0)))
    }

    /// What those three have set on this very node.
    pub fn overrides(&self, node: SceneNode) -> Result<Overrides, Error> {
        let Layered { user, layers, is_visible, sets } = self.features.states.own(self.slot(node)?);
        let visibility = match (sets[0], is_visible) {
            (false, _) => Visibility::Inherited,
            (true, false) => Visibility::Hidden,
            (true, true) => Visibility::Visible,
        };
        Ok(Overrides {
            visibility,
            layers: sets[1].then_some(layers),
            user_state: sets[2].then_some(user),
        })
    }

    /// A node's state. It first resolves every state that is out of date.
    pub fn state(&mut self, node: SceneNode) -> Result<State, Error> {
        let slot = self.slot(node)?;
        self.features.states.resolve(&self.tree, &mut self.trackers);
        Ok(self.features.states.get(slot).into())
    }

    fn edit_state(
        &mut self,
        node: SceneNode,
        edit: impl FnOnce(&mut Layered),
    ) -> Result<(), Error> {
        self.features.states.edit(&self.tree, self.slot(node)?, edit);
        self.edits += 1;
        Ok(())
    }
}

impl CleanScene<'_> {
    /// A node's state.
    pub fn state(self, node: SceneNode) -> Result<State, Error> {
        Ok(self.features.states.get(self.slot(node)?).into())
    }
}
