//! What a graph knows of the states that have been saved from it.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{boxed::Box, string::String, sync::Weak, vec::Vec};
use core::any::{Any, TypeId};

use super::Value;
use crate::base::{External, Node};
use crate::storage::{Lock, copy_into};

/// The handles of the nodes that other threads have woken since a state was saved.
pub(crate) type MissedWakes = Lock<BTreeSet<u64>>;

/// Copies the values of one type.
#[derive(Clone, Copy)]
pub(crate) struct Cloner {
    pub save: fn(&dyn Any, &mut Option<Box<dyn Any + Send>>),
    pub restore: fn(&dyn Any, &mut Value),
}

impl Cloner {
    pub fn of<T: Clone + Send + Sync + 'static>() -> (TypeId, Self) {
        let save = |value: &dyn Any, copy: &mut _| {
            value.downcast_ref::<T>().into_iter().for_each(|it| copy_into(it, copy))
        };
        let restore = |copy: &dyn Any, value: &mut Value| match (
            copy.downcast_ref::<T>(),
            value.get_mut().downcast_mut::<T>(),
        ) {
            (Some(copy), Some(value)) => value.clone_from(copy),
            (Some(copy), None) => *value = Value::new(copy.clone()),
            (None, _) => {}
        };
        (TypeId::of::<T>(), Self { save, restore })
    }
}

#[derive(Default)]
pub(crate) struct Saves {
    pub cloners: BTreeMap<TypeId, Cloner>,
    /// The saved structure that the graph still has, and the layout's revision with it.
    pub structure: Option<(Weak<dyn Any + Send + Sync>, u64)>,
    /// One for each saved state.
    pub states: Vec<Weak<MissedWakes>>,
}

impl Saves {
    #[inline]
    pub fn outdate(&mut self) {
        self.structure = None;
    }

    #[inline]
    pub fn has_any(&self) -> bool {
        self.states.iter().any(|state| state.strong_count() > 0)
    }

    pub fn note_wakes(&self, nodes: &[Node]) {
        for missed in self.states.iter().take_while(|_| !nodes.is_empty()).filter_map(Weak::upgrade)
        {
            missed.with(|missed| missed.extend(nodes.iter().map(|node| node.0)));
        }
    }

    pub fn cloner(&self, type_id: TypeId) -> Option<Cloner> {
        macro_rules! known {
            ($($type:ty),+) => { [$(Cloner::of::<$type>),+] };
        }
        let known = known!(
            External,
            (),
            bool,
            char,
            u8,
            u16,
            u32,
            u64,
            usize,
            i8,
            i16,
            i32,
            i64,
            isize,
            f32,
            f64,
            String
        );
        let built_in = || known.iter().map(|of| of()).find(|it| it.0 == type_id).map(|it| it.1);
        self.cloners.get(&type_id).copied().or_else(built_in)
    }
}
