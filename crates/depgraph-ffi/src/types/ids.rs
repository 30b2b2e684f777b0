//! Ids and other small values, and their Rust counterparts.

use std::ffi::c_void;

use depgraph_core::{Atom, Attached, External, Node};
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::{Scene, SceneNode, Transform};

/// A node or a group of a graph.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dg_node {
    bits: u64,
}

/// The name of a piece of the engine's data, whose writers run before its readers.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dg_atom {
    bits: u64,
}

/// A scene as its graph knows it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dg_attached {
    bits: u64,
}

/// A node of a scene.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dg_scene_node {
    bits: u64,
}

/// A place relative to a parent: scale first, then rotation, then translation. The identity is
/// `{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}`. The rotation is used as given, and not normalised.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_transform {
    pub(crate) translation: [f32; 3],
    pub(crate) rotation: [f32; 4],
    pub(crate) scale: [f32; 3],
}

/// The bits of the id that a call gives when it fails. Every call refuses that id, even where zero
/// means none.
pub const DG_FAILED_ID: u64 = 0xffff_ffff_ffff_ffff;

const _: () = assert!(DG_FAILED_ID == depgraph_core::internal::FAILED_HANDLE);

pub(crate) trait Id: Copy {
    const FAILED: Self;
}

/// Frees a user pointer. It may call the graph and its scenes, except that a graph which is being
/// destroyed is busy.
pub type dg_release = Option<unsafe extern "C" fn(user: *mut c_void)>;

macro_rules! id {
    ($c:ident, $rust:ty) => {
        impl From<$c> for $rust {
            #[inline]
            fn from(id: $c) -> Self {
                Self::from_bits(id.bits)
            }
        }

        impl From<$rust> for $c {
            #[inline]
            fn from(handle: $rust) -> Self {
                Self { bits: handle.to_bits() }
            }
        }

        impl Id for $c {
            const FAILED: Self = Self { bits: DG_FAILED_ID };
        }

        impl $c {
            /// The handle, unless the id is zero.
            pub(crate) fn some(self) -> Option<$rust> {
                (self.bits != 0).then(|| self.into())
            }
        }
    };
}

id!(dg_node, Node);
id!(dg_atom, Atom<External>);
id!(dg_attached, Attached<Scene>);
id!(dg_scene_node, SceneNode);

impl From<dg_transform> for Transform {
    #[inline]
    fn from(dg_transform { translation, rotation, scale }: dg_transform) -> Self {
        Self::new(Vec3::from(translation), Quat::from_array(rotation), Vec3::from(scale))
    }
}

impl From<Transform> for dg_transform {
    #[inline]
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }
}
