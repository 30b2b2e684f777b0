//! Importing glTF files, and sampling their animations.

use std::ffi::{c_char, c_void};
use std::{mem::MaybeUninit, path::Path, sync::OnceLock};

use depgraph_scene::gltf::{self, Clip, Model, Sample};

use super::hierarchy::{DG_NO_PARENT, dg_template};
use crate::boundary::*;
use crate::types::*;

/// The nodes and node animations of one glTF file, by their glTF indices. It is loaded once, and
/// any number of threads may then use it at the same time. Destroy it only when none does.
pub struct dg_model {
    loaded: OnceLock<Loaded>,
    error: ErrorSlot,
}

struct Loaded {
    model: Model,
    parents: Vec<u32>,
    locals: Vec<dg_transform>,
}

/// One animation of a model. Set `size` before asking.
#[repr(C)]
pub struct dg_clip {
    size: usize,
    /// Empty if it has none. Good for as long as the model.
    name: dg_string,
    /// In seconds. It may be zero.
    duration: f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_clip {
    const NAME: &str = "dg_clip";
}

impl Loaded {
    fn clip(&self, index: usize) -> Result<&Clip, Failure> {
        let clips = self.model.clips();
        clips.get(index).ok_or_else(|| {
            Failure::invalid(format!("there is no clip {index}: the model has {}", clips.len()))
        })
    }
}

fn load(
    model: Option<&dg_model>,
    import: impl FnOnce() -> Result<Result<Model, gltf::Error>, Failure>,
) -> dg_status {
    let Some(slot) = model else { return DG_ERROR_INVALID };
    slot.error.call(|| {
        let model = import()?.map_err(|error| {
            Failure::new(
                if error.kind() == gltf::ErrorKind::Io { DG_ERROR_IO } else { DG_ERROR_FORMAT },
                error.to_string(),
            )
        })?;
        let parents = model
            .template()
            .parents()
            .iter()
            .map(|parent| parent.map_or(DG_NO_PARENT, |index| index as u32))
            .collect();
        let locals = model.template().locals().iter().map(|&local| local.into()).collect();
        slot.loaded
            .set(Loaded { model, parents, locals })
            .map_err(|_| Failure::invalid("the model is already loaded; create another"))
    })
}

#[inline]
fn with_model(
    model: Option<&dg_model>,
    body: impl FnOnce(&Loaded) -> Result<(), Failure>,
) -> dg_status {
    let Some(slot) = model else { return DG_ERROR_INVALID };
    slot.error.call(|| {
        body(slot.loaded.get().ok_or_else(|| Failure::invalid("the model is not loaded"))?)
    })
}

/// Makes a model to load a file into. The `dg_model_` functions need the `gltf` feature, which is on
/// by default.
#[unsafe(no_mangle)]
pub extern "C" fn dg_model_create(model: Option<&mut MaybeUninit<*mut dg_model>>) -> dg_status {
    create(model, || Ok(dg_model { loaded: OnceLock::new(), error: ErrorSlot::default() }))
}

/// Frees a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_model_destroy(model: *mut dg_model) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(model, |_| DG_OK) }
}

/// Copies the message of the model's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_model_error(
    model: Option<&dg_model>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(model.map(|model| &model.error), buffer, capacity) }
}

/// Loads a `.gltf` or `.glb` file. What concerns only meshes or materials never stops it.
#[unsafe(no_mangle)]
pub extern "C" fn dg_model_open(model: Option<&dg_model>, path: dg_string) -> dg_status {
    load(model, || Ok(Model::open(path.text("path")?)))
}

/// Loads a file's content. External buffers are looked for in `folder`; if that is empty, no file
/// is opened.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_model_from_bytes(
    model: Option<&dg_model>,
    bytes: *const c_void,
    length: usize,
    folder: dg_string,
) -> dg_status {
    load(model, || {
        let folder =
            Some(folder.text("folder")?).filter(|folder| !folder.is_empty()).map(Path::new);
        // SAFETY: C's promise for arrays.
        Ok(Model::from_bytes(unsafe { bytes_of("bytes", bytes.cast(), length) }?, folder))
    })
}

/// Gives the hierarchy and the rest pose, in packed arrays that are good for as long as the model.
/// Set `size` before asking.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_model_template(
    model: Option<&dg_model>,
    hierarchy: *mut dg_template,
) -> dg_status {
    with_model(model, |loaded| {
        let (count, parents, locals) =
            (loaded.parents.len(), loaded.parents.as_ptr(), loaded.locals.as_ptr());
        // SAFETY: C's promise for descriptors.
        unsafe {
            write_descriptor(
                hierarchy,
                dg_template { size: 0, count, parents, parent_stride: 0, locals, local_stride: 0 },
            )
        }
    })
}

/// Gives a node's name, which is empty if it has none, and good for as long as the model.
#[unsafe(no_mangle)]
pub extern "C" fn dg_model_node_name(
    model: Option<&dg_model>,
    index: usize,
    name: Option<&mut MaybeUninit<dg_string>>,
) -> dg_status {
    with_model(model, |loaded| {
        if index >= loaded.parents.len() {
            return Err(Failure::invalid(format!(
                "there is no node {index}: the model has {}",
                loaded.parents.len()
            )));
        }
        Ok(put(name, dg_string::of(loaded.model.node_name(index).unwrap_or(""))))
    })
}

/// Says how many animations there are.
#[unsafe(no_mangle)]
pub extern "C" fn dg_model_clip_count(
    model: Option<&dg_model>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_model(model, |loaded| Ok(put(count, loaded.model.clips().len())))
}

/// Describes an animation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_model_clip(
    model: Option<&dg_model>,
    index: usize,
    clip: *mut dg_clip,
) -> dg_status {
    with_model(model, |loaded| {
        let found = loaded.clip(index)?;
        let value = dg_clip {
            size: 0,
            name: dg_string::of(found.name().unwrap_or("")),
            duration: found.duration().into(),
        };
        // SAFETY: C's promise for descriptors.
        unsafe { write_descriptor(clip, value) }
    })
}

/// Overwrites the parts of `locals` that an animation targets, and leaves the rest: start from the
/// template's. Nodes past `count` are left out. It is a pure function of `time` in seconds, which
/// is clamped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_model_sample(
    model: Option<&dg_model>,
    clip: usize,
    time: f32,
    locals: *mut dg_transform,
    count: usize,
    stride: usize,
) -> dg_status {
    with_model(model, |loaded| {
        // SAFETY: C's promise for arrays.
        let mut locals = unsafe { Array::new("locals", locals, count, stride)?.slots("locals") }?;
        loaded.clip(clip)?.sample_each(time, |node, sample| match (locals.get(node), sample) {
            (Some(local), Sample::Translation(translation)) => {
                local.translation = translation.into()
            }
            (Some(local), Sample::Rotation(rotation)) => local.rotation = rotation.into(),
            (Some(local), Sample::Scale(scale)) => local.scale = scale.into(),
            _ => {}
        });
        Ok(())
    })
}
