//! What roots use or ship, and why.

use std::{ffi::c_char, mem::MaybeUninit, sync::Arc};

use depgraph_assets::{Asset, Database, Edge, Reach};

use super::database::{create_from, dg_database};
use super::types::*;
use crate::boundary::*;
use crate::types::*;

/// The assets that some roots use or ship, each with a shortest chain that says why. It keeps its
/// database's content, and any number of threads may use it at the same time.
pub struct dg_reach {
    /// It borrows from `database`, and so is dropped first.
    reach: Reach<'static>,
    database: Arc<Database>,
    error: ErrorSlot,
}

fn with_reach(
    reach: Option<&dg_reach>,
    body: impl for<'a> FnOnce(&Reach<'a>, &'a Database) -> Result<(), Failure>,
) -> dg_status {
    reach.map_or(DG_ERROR_INVALID, |it| it.error.call(|| body(&it.reach, &it.database)))
}

/// # Safety
/// C's promise for arrays.
unsafe fn search(
    database: Option<&dg_database>,
    (roots, count, stride): (*const dg_string, usize, usize),
    reach: Out<'_, *mut dg_reach>,
    run: impl for<'a> FnOnce(&'a Database, Vec<Asset<'a>>) -> Result<Reach<'a>, Failure>,
) -> dg_status {
    create_from(database, reach, |shared| {
        // SAFETY: the result keeps the database alive, and lends its borrow only within a call.
        let database = unsafe { &*Arc::as_ptr(shared) };
        let mut starts = if count == 0 { database.roots().collect() } else { Vec::new() };
        // SAFETY: the caller's promise.
        for root in unsafe { Array::new("roots", roots, count, stride) }?.read() {
            starts.extend(database.select(root.text("a root")?)?);
        }
        let (reach, error) = (run(database, starts)?, ErrorSlot::default());
        Ok(dg_reach { reach, database: shared.clone(), error })
    })
}

pub(super) fn chain<'a>(reach: &Reach<'a>, asset: Asset<'a>) -> Result<Vec<Edge<'a>>, Failure> {
    reach.why(asset).ok_or_else(|| {
        Failure::new(DG_ERROR_NOT_FOUND, format!("no chain leads from a root to `{}`", asset.id()))
    })
}

/// Finds the roots and all that they lead to, by edges of every kind. The rest is unused. A root is
/// an id or a pattern, and a count of 0 means the database's own roots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_used(
    database: Option<&dg_database>,
    roots: *const dg_string,
    count: usize,
    stride: usize,
    reach: Option<&mut MaybeUninit<*mut dg_reach>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    unsafe { search(database, (roots, count, stride), reach, |it, roots| Ok(it.used(roots))) }
}

/// Likewise, but finds the assets whose files the roots need at run time. For a key that `variant`
/// leaves open, the files for all its values ship.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_shipped(
    database: Option<&dg_database>,
    roots: *const dg_string,
    count: usize,
    stride: usize,
    variant: dg_string,
    reach: Option<&mut MaybeUninit<*mut dg_reach>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    unsafe {
        search(database, (roots, count, stride), reach, |database, roots| {
            Ok(database.shipped(roots, &variant_of(variant)?)?)
        })
    }
}

/// Frees a reach.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_reach_destroy(reach: *mut dg_reach) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(reach, |_| DG_OK) }
}

/// Copies the message of the reach's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_reach_error(
    reach: Option<&dg_reach>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(reach.map(|reach| &reach.error), buffer, capacity) }
}

/// Says whether an asset is used, or ships.
#[unsafe(no_mangle)]
pub extern "C" fn dg_reach_contains(
    reach: Option<&dg_reach>,
    id: dg_string,
    contains: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_reach(reach, |reach, database| {
        Ok(put(contains, reach.contains(database.find(id.text("id")?)?).into()))
    })
}

/// Lists the assets that are used, or that ship, sorted by id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_reach_assets(
    reach: Option<&dg_reach>,
    assets: *mut dg_asset,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_reach(reach, |reach, _| {
        // SAFETY: C's promise for results.
        unsafe { put_list(reach.assets().map(Into::into), (assets, capacity, stride), count) }
    })
}

/// Lists the assets that the search started from, sorted by id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_reach_roots(
    reach: Option<&dg_reach>,
    assets: *mut dg_asset,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_reach(reach, |reach, _| {
        // SAFETY: C's promise for results.
        unsafe { put_list(reach.roots().map(Into::into), (assets, capacity, stride), count) }
    })
}

/// Lists the edges from a root to an asset: none for a root, and `DG_ERROR_NOT_FOUND` if no chain
/// leads there. An asset that is flattened, or replaced by its variants, has a chain but does not ship.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_reach_why(
    reach: Option<&dg_reach>,
    id: dg_string,
    edges: *mut dg_edge,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_reach(reach, |reach, database| {
        let chain = chain(reach, database.find(id.text("id")?)?)?;
        // SAFETY: C's promise for results.
        unsafe { put_list(chain.into_iter().map(Into::into), (edges, capacity, stride), count) }
    })
}
