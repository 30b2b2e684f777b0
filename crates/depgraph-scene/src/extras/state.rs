//! Visibility, layers and the user's own state, each inherited unless a node overrides it.

use super::{Extras, inherited::Inherit};
use crate::tree::Tree;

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
    /// As given to [`Scene::set_visibility`](crate::Scene::set_visibility).
    pub visibility: Visibility,
    /// As given to [`Scene::set_layers`](crate::Scene::set_layers).
    pub layers: Option<u32>,
    /// As given to [`Scene::set_user_state`](crate::Scene::set_user_state).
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

impl Layered {
    pub fn set_visibility(&mut self, visibility: Visibility) {
        self.sets[0] = visibility != Visibility::Inherited;
        self.is_visible = visibility != Visibility::Hidden;
    }

    pub fn set_layers(&mut self, layers: Option<u32>) {
        (self.sets[1], self.layers) = (layers.is_some(), layers.unwrap_or(0));
    }

    pub fn set_user(&mut self, user: Option<u64>) {
        (self.sets[2], self.user) = (user.is_some(), user.unwrap_or(0));
    }
}

impl Extras {
    /// Only when states are resolved.
    #[inline]
    pub fn state(&self, slot: u32) -> State {
        self.states.get(slot).into()
    }

    pub fn overrides(&self, slot: u32) -> Overrides {
        let Layered { user, layers, is_visible, sets } = self.states.own(slot);
        let visibility = match (sets[0], is_visible) {
            (false, _) => Visibility::Inherited,
            (true, false) => Visibility::Hidden,
            (true, true) => Visibility::Visible,
        };
        Overrides {
            visibility,
            layers: sets[1].then_some(layers),
            user_state: sets[2].then_some(user),
        }
    }

    pub fn edit_state(&mut self, tree: &Tree, slot: u32, edit: impl FnOnce(&mut Layered)) {
        self.states.edit(tree, slot, edit);
    }
}
