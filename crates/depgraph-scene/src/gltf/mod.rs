//! Hierarchies and node animations from glTF 2.0 files, `.gltf` or `.glb`.
//!
//! Only what places a node is read. Nothing about meshes, materials, textures, skins or morph
//! weights can stop an import, and a buffer is opened only if a node animation needs it.
//!
//! ```no_run
//! use depgraph_scene::gltf::Model;
//!
//! let model = Model::open("fox.glb")?;
//! let mut locals = model.template().locals().to_vec();
//! if let Some(walk) = model.clips().iter().find(|clip| clip.name() == Some("Walk")) {
//!     walk.sample(0.25, &mut locals);
//! }
//! # Ok::<(), depgraph_scene::gltf::Error>(())
//! ```

mod accessor;
mod animation;
mod budget;
mod buffer;
mod clip;
mod container;
mod curve;
mod document;
mod error;
mod hierarchy;
mod json;
mod keys;
mod meshopt;
mod uri;
mod view;

use alloc::{string::String, vec::Vec};
use std::{fs, path::Path};

pub use clip::{Clip, Sample};
pub use error::{Error, ErrorKind};

use crate::tree::Template;
use accessor::Accessors;
use container::Container;
use document::Document;
use error::Place;

/// The nodes and node animations of one glTF file.
#[derive(Clone, Debug)]
pub struct Model {
    template: Template,
    names: Vec<Option<String>>,
    clips: Vec<Clip>,
}

impl Model {
    /// Imports a file, and finds external buffers beside it. The content tells its format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        buffer::regular_file_len(path)
            .and_then(|_| fs::read(path).map_err(Error::io))
            .and_then(|bytes| Self::from_bytes(&bytes, path.parent()))
            .at(path.display())
    }

    /// Imports the content of a `.gltf` or `.glb` file.
    ///
    /// `folder` is where external buffers are. With `None` no file is opened, and an animation
    /// that needs an external buffer is an error.
    pub fn from_bytes(bytes: &[u8], folder: Option<&Path>) -> Result<Self, Error> {
        let container = Container::split(bytes)?;
        let document = Document::parse(&container.json)?;
        let (template, names) = hierarchy::import(&document)?;
        let accessors = Accessors::new(&document, container.binary, folder, bytes.len());
        let clips = animation::import(&document, accessors)?;
        Ok(Self { template, names, clips })
    }

    /// Every node by its glTF index, whichever scene it is in, in the rest pose.
    pub fn template(&self) -> &Template {
        &self.template
    }

    /// A node's name; `None` if it has none, or there is no such node. Names need not be unique.
    pub fn node_name(&self, index: usize) -> Option<&str> {
        self.names.get(index)?.as_deref()
    }

    /// Every animation by its glTF index, including those that move no node.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }
}
