//! Making a database from an engine's own data.

use std::{ffi::c_char, mem::MaybeUninit};

use depgraph_assets::{DatabaseBuilder, EdgeKind, Pattern};

use super::types::*;
use crate::boundary::*;
use crate::types::*;

/// Takes assets and edges in any order, for `dg_database_build`.
pub struct dg_database_builder {
    pub(super) builder: Object<DatabaseBuilder>,
    error: ErrorSlot,
}

/// An asset to add.
#[repr(C)]
pub struct dg_asset_desc {
    size: usize,
    /// The name by which the game asks for it.
    id: dg_string,
    /// Its default file. Empty means its id.
    file: dg_string,
    bytes: u64,
    /// Any hash of its file's content, by which a patch sees a change.
    digest: u64,
    /// Not zero if it only has variants, or only groups others.
    has_no_file: u32,
    /// Not zero if the game starts from it.
    is_root: u32,
}

/// An edge to add. Its ends may be added later.
#[repr(C)]
pub struct dg_edge_desc {
    size: usize,
    from: dg_string,
    to: dg_string,
    /// A `DG_EDGE_` value.
    kind: u32,
    /// Not zero if the target is a pattern, which stands for every id that matches.
    is_pattern: u32,
    /// For `DG_EDGE_VARIANT` only: the choice for which the target stands for the referrer.
    variant: dg_string,
    /// Where the reference is written. Empty means the referrer.
    file: dg_string,
    /// The line of the reference, counted from 1. It must fit in 32 bits.
    line: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_asset_desc {
    const NAME: &str = "dg_asset_desc";
}

// SAFETY: as above.
unsafe impl Descriptor for dg_edge_desc {
    const NAME: &str = "dg_edge_desc";
}

fn with_builder(
    builder: Option<&dg_database_builder>,
    body: impl FnOnce(&mut DatabaseBuilder) -> Result<(), Failure>,
) -> dg_status {
    builder.map_or(DG_ERROR_INVALID, |it| it.error.call(|| it.builder.enter(body)))
}

/// Nothing can be taken out of a builder, so what would fail every build is refused at once.
fn id_of<'a>(id: &'a dg_string, name: &str) -> Result<&'a str, Failure> {
    let id = Some(id.text(name)?).filter(|id| !id.is_empty());
    id.ok_or_else(|| Failure::invalid(format!("{name} is empty")))
}

/// Makes an empty builder. All that has to do with a database needs the `assets` feature, which is
/// on by default.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_builder_create(
    builder: Option<&mut MaybeUninit<*mut dg_database_builder>>,
) -> dg_status {
    let error = ErrorSlot::default();
    create(builder, || {
        Ok(dg_database_builder { builder: Object::new(DatabaseBuilder::new()), error })
    })
}

/// Frees a builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_builder_destroy(
    builder: *mut dg_database_builder,
) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(builder, |it| it.error.call(|| it.builder.gate.close())) }
}

/// Copies the message of the builder's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_builder_error(
    builder: Option<&dg_database_builder>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(builder.map(|builder| &builder.error), buffer, capacity) }
}

/// Adds an asset. One that has the same id gets this file, size and digest, and stays a root if it
/// is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_builder_add_asset(
    builder: Option<&dg_database_builder>,
    asset: *const dg_asset_desc,
) -> dg_status {
    with_builder(builder, |builder| {
        // SAFETY: C's promise for descriptors.
        let desc = unsafe { read_descriptor(asset) }?;
        let id = id_of(&desc.id, "id")?;
        let file = match (desc.file.text("file")?, desc.has_no_file) {
            ("", 0) => id,
            (file, 0) | (file @ "", _) => file,
            _ => return Err(Failure::invalid(format!("`{id}` has both a file and has_no_file"))),
        };
        let added = builder.asset(id).file(file).bytes(desc.bytes).digest(desc.digest);
        if desc.is_root != 0 {
            added.root();
        }
        Ok(())
    })
}

/// Says that one asset needs another. Of equal edges the first in its file is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_builder_add_edge(
    builder: Option<&dg_database_builder>,
    edge: *const dg_edge_desc,
) -> dg_status {
    with_builder(builder, |builder| {
        // SAFETY: C's promise for descriptors.
        let desc = unsafe { read_descriptor(edge) }?;
        let (from, to) = (id_of(&desc.from, "from")?, id_of(&desc.to, "to")?);
        let refusal = |cause| Failure::invalid(format!("the edge from `{from}` to `{to}` {cause}"));
        let (variant, file) = (variant_of(desc.variant)?, desc.file.text("file")?);
        let line = desc.line.try_into().map_err(|_| refusal("has a line past 32 bits"))?;
        let added = match (kind_of(desc.kind)?, variant.is_empty(), desc.is_pattern != 0) {
            (EdgeKind::Variant, false, false) => builder.variant(from, &variant, to),
            (EdgeKind::Variant, true, _) => {
                return Err(refusal("does not say which variant it is"));
            }
            (EdgeKind::Variant, _, true) => return Err(refusal("is a variant, and so no pattern")),
            (_, false, _) => return Err(refusal("has a variant, but is no DG_EDGE_VARIANT")),
            (kind, true, true) => builder.pattern(from, &Pattern::new(to)?, kind),
            (kind, true, false) => builder.edge(from, to, kind),
        };
        added.at(file, line);
        Ok(())
    })
}
