//! Assets, edges and errors, as C sees them.

use depgraph_assets::{Asset, Edge, EdgeKind, Entry, Error, ErrorKind, Variant};

use crate::boundary::{Failure, dg_string};
use crate::types::*;

/// The target is preloaded, and ships: a material's texture.
pub const DG_EDGE_HARD: u32 = 0;
/// The target ships, and is loaded when the game asks: a loot table's items.
pub const DG_EDGE_SOFT: u32 = 1;
/// The target stands for the referrer when its variant is chosen.
pub const DG_EDGE_VARIANT: u32 = 2;
/// The target is flattened into the referrer, whose references its own become: a prefab.
pub const DG_EDGE_INLINE: u32 = 3;
/// Only a bake reads the target: a tile sheet's loose images.
pub const DG_EDGE_SOURCE: u32 = 4;
/// Only the editor reads the target: a script's icon.
pub const DG_EDGE_EDITOR: u32 = 5;

/// A resource in a database.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_asset {
    id: dg_string,
    /// Its default file. Empty if it only has variants, or only groups others.
    file: dg_string,
    bytes: u64,
    /// A hash of that file's content, or 0 if none was given.
    digest: u64,
    /// Its place among all the assets, by id, for tables of one's own.
    index: u32,
    is_root: u32,
}

/// One asset's need of another, and where that is written.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_edge {
    from: dg_string,
    to: dg_string,
    /// Empty unless the kind is `DG_EDGE_VARIANT`.
    variant: dg_string,
    /// The file that holds the reference: the referrer's id, unless it is a sidecar or the like.
    file: dg_string,
    /// The line of the reference, counted from 1, or 0 if the file has no lines.
    line: u32,
    /// A `DG_EDGE_` value.
    kind: u32,
}

/// An id and the file that stands for it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_entry {
    id: dg_string,
    file: dg_string,
    bytes: u64,
}

pub(super) fn kind_of(kind: u32) -> Result<EdgeKind, Failure> {
    Ok(match kind {
        DG_EDGE_HARD => EdgeKind::Hard,
        DG_EDGE_SOFT => EdgeKind::Soft,
        DG_EDGE_VARIANT => EdgeKind::Variant,
        DG_EDGE_INLINE => EdgeKind::Inline,
        DG_EDGE_SOURCE => EdgeKind::Source,
        DG_EDGE_EDITOR => EdgeKind::Editor,
        _ => return Err(Failure::invalid(format!("{kind} is no DG_EDGE_ value"))),
    })
}

pub(super) fn variant_of(variant: dg_string) -> Result<Variant, Failure> {
    Ok(variant.text("variant")?.parse()?)
}

impl From<Asset<'_>> for dg_asset {
    fn from(asset: Asset) -> Self {
        let [id, file] = [asset.id(), asset.file().unwrap_or("")].map(dg_string::of);
        let (index, is_root) = (asset.index() as u32, asset.is_root().into());
        Self { id, file, bytes: asset.bytes(), digest: asset.digest(), index, is_root }
    }
}

impl dg_edge {
    pub(super) fn none() -> Self {
        let [from, to, variant, file] = [dg_string::of(""); 4];
        Self { from, to, variant, file, line: 0, kind: 0 }
    }
}

impl From<Edge<'_>> for dg_edge {
    fn from(edge: Edge) -> Self {
        let [from, to, variant, file] =
            [edge.from().id(), edge.to().id(), edge.variant(), edge.file()].map(dg_string::of);
        Self { from, to, variant, file, line: edge.line(), kind: edge.kind() as u32 }
    }
}

impl From<Entry<'_>> for dg_entry {
    fn from(entry: Entry) -> Self {
        Self { id: dg_string::of(entry.id), file: dg_string::of(entry.file), bytes: entry.bytes }
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Io => DG_ERROR_IO,
            ErrorKind::Damaged => DG_ERROR_FORMAT,
            ErrorKind::Newer => DG_ERROR_NEWER,
            ErrorKind::NotFound => DG_ERROR_NOT_FOUND,
            ErrorKind::TooLarge => DG_ERROR_LIMIT,
            _ => DG_ERROR_INVALID,
        };
        Self::new(status, error.to_string())
    }
}
