//! Asking a database.

use std::mem::MaybeUninit;

use depgraph_assets::{Change, EdgeKind, Pattern};

use super::database::{dg_database, with_database};
use super::types::*;
use crate::boundary::*;
use crate::types::*;

/// One edge of a cycle.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_cycle_edge {
    edge: dg_edge,
    /// Which cycle it is in, from 0.
    cycle: usize,
}

/// Only the new build ships the file.
pub const DG_PATCH_ADDED: u32 = 0;
/// The file's size or digest differs.
pub const DG_PATCH_CHANGED: u32 = 1;
/// Only the old build ships the file.
pub const DG_PATCH_REMOVED: u32 = 2;

/// One file of a patch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_patch_file {
    file: dg_string,
    old_bytes: u64,
    new_bytes: u64,
    /// The new reference that brings the file in, directly or not, or the one that is gone. Its
    /// strings are empty if what differs is the content, the roots, or an asset's variants.
    cause: dg_edge,
    /// A `DG_PATCH_` value.
    kind: u32,
}

impl dg_patch_file {
    fn new(change: &Change, kind: u32) -> Self {
        let &Change { file, old_bytes, new_bytes, cause, .. } = change;
        let cause = cause.map_or(dg_edge::none(), dg_edge::from);
        Self { file: dg_string::of(file), old_bytes, new_bytes, cause, kind }
    }
}

/// Says whether an asset has that id, by a binary search.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_contains(
    database: Option<&dg_database>,
    id: dg_string,
    contains: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_database(database, |database| {
        Ok(put(contains, database.get(id.text("id")?).is_some().into()))
    })
}

/// Describes an asset. Here and below, an unknown id is `DG_ERROR_NOT_FOUND`, after a look through
/// every id for one that differs only in case.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_find(
    database: Option<&dg_database>,
    id: dg_string,
    asset: Option<&mut MaybeUninit<dg_asset>>,
) -> dg_status {
    with_database(database, |database| Ok(put(asset, database.find(id.text("id")?)?.into())))
}

/// Gives the file that an id means for a variant. If none suits it and there is no default, that
/// is `DG_ERROR_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_resolve(
    database: Option<&dg_database>,
    id: dg_string,
    variant: dg_string,
    entry: Option<&mut MaybeUninit<dg_entry>>,
) -> dg_status {
    with_database(database, |database| {
        Ok(put(entry, database.resolve(id.text("id")?, &variant_of(variant)?)?.into()))
    })
}

/// Lists the root and all that must be in memory with it: dependencies first, and ties by id. The
/// assets of a hard cycle come together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_preload(
    database: Option<&dg_database>,
    root: dg_string,
    variant: dg_string,
    entries: *mut dg_entry,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        let load = database.preload(root.text("root")?, &variant_of(variant)?)?;
        // SAFETY: C's promise for results.
        unsafe { put_list(load.into_iter().map(Into::into), (entries, capacity, stride), count) }
    })
}

/// Lists every asset, by id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_assets(
    database: Option<&dg_database>,
    assets: *mut dg_asset,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        // SAFETY: C's promise for results.
        unsafe { put_list(database.assets().map(Into::into), (assets, capacity, stride), count) }
    })
}

/// Lists the assets that the game starts from, by id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_roots(
    database: Option<&dg_database>,
    assets: *mut dg_asset,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        // SAFETY: C's promise for results.
        unsafe { put_list(database.roots().map(Into::into), (assets, capacity, stride), count) }
    })
}

/// Lists every edge, by referrer and then by target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_edges(
    database: Option<&dg_database>,
    edges: *mut dg_edge,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        // SAFETY: C's promise for results.
        unsafe { put_list(database.edges().map(Into::into), (edges, capacity, stride), count) }
    })
}

/// Lists the assets whose ids match a pattern, by id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_matching(
    database: Option<&dg_database>,
    pattern: dg_string,
    assets: *mut dg_asset,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        let pattern = Pattern::new(pattern.text("pattern")?)?;
        // SAFETY: C's promise for results.
        unsafe {
            put_list(database.matching(&pattern).map(Into::into), (assets, capacity, stride), count)
        }
    })
}

/// Lists the edges to what an asset needs, by target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_deps(
    database: Option<&dg_database>,
    id: dg_string,
    edges: *mut dg_edge,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        let asset = database.find(id.text("id")?)?;
        // SAFETY: C's promise for results.
        unsafe { put_list(asset.deps().map(Into::into), (edges, capacity, stride), count) }
    })
}

/// Lists the edges from what needs an asset, by referrer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_users(
    database: Option<&dg_database>,
    id: dg_string,
    edges: *mut dg_edge,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        let asset = database.find(id.text("id")?)?;
        // SAFETY: C's promise for results.
        unsafe { put_list(asset.users().map(Into::into), (edges, capacity, stride), count) }
    })
}

/// For each knot of assets, lists a shortest cycle through its first id. `kinds` has the bit
/// `1 << kind` for each `DG_EDGE_` that counts; 0 means hard and inline, which is what stops a load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_cycles(
    database: Option<&dg_database>,
    kinds: u32,
    edges: *mut dg_cycle_edge,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        if kinds >> EdgeKind::ALL.len() != 0 {
            return Err(Failure::invalid(format!(
                "kinds is {kinds}, which has a bit of no DG_EDGE_"
            )));
        }
        let cycles = match kinds {
            0 => database.hard_cycles(),
            _ => database.cycles(|edge| kinds >> edge.kind() as u32 & 1 != 0),
        };
        let all = cycles.iter().enumerate().flat_map(|(cycle, edges)| {
            edges.iter().map(move |&edge| dg_cycle_edge { edge: edge.into(), cycle })
        });
        // SAFETY: C's promise for results.
        unsafe { put_list(all, (edges, capacity, stride), count) }
    })
}

/// Lists the patch from an old database to this one, over what each one's roots ship: the added files,
/// then the changed, then the removed, each by file. The strings of the removed are the old one's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_patch(
    database: Option<&dg_database>,
    old: Option<&dg_database>,
    variant: dg_string,
    files: *mut dg_patch_file,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        let old = old.ok_or_else(|| Failure::invalid("old is null"))?;
        let patch =
            database.patch(old.loaded().map_err(|it| it.at("old"))?, &variant_of(variant)?)?;
        let lists = [
            (&patch.added, DG_PATCH_ADDED),
            (&patch.changed, DG_PATCH_CHANGED),
            (&patch.removed, DG_PATCH_REMOVED),
        ];
        let all = lists.into_iter().flat_map(|(list, kind)| {
            list.iter().map(move |change| dg_patch_file::new(change, kind))
        });
        // SAFETY: C's promise for results.
        unsafe { put_list(all, (files, capacity, stride), count) }
    })
}
