//! Handles that keep assets loaded.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{ffi::c_char, mem::MaybeUninit};

use depgraph_assets::{Handle, LoadState, Loader};

use super::loader::{dg_loader, with_loader};
use crate::boundary::*;
use crate::graph::time::dg_wake_handle;
use crate::types::*;

/// Keeps an asset loaded, with all that it needs, until it is released.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct dg_asset_handle {
    bits: u64,
}

impl Id for dg_asset_handle {
    const FAILED: Self = Self { bits: DG_FAILED_ID };
}

/// It waits for a task.
pub const DG_LOAD_STATE_LOADING: u32 = 0;
/// All that it keeps is in memory and up to date.
pub const DG_LOAD_STATE_LOADED: u32 = 1;
/// Something could not be loaded or reloaded, and nothing else is left to do.
pub const DG_LOAD_STATE_FAILED: u32 = 2;

/// How far a handle is, as of the last `dg_loader_poll`. Set `size` before asking.
#[repr(C)]
pub struct dg_progress {
    size: usize,
    /// A `DG_LOAD_STATE_` value.
    state: u32,
    /// Whether the asset can be used. That stays so while it is reloaded, and if that fails.
    is_usable: u32,
    /// The size of those of its files that are in memory and up to date, and of them all.
    loaded_bytes: u64,
    total_bytes: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Descriptor for dg_progress {
    const NAME: &str = "dg_progress";
}

fn with_handle(
    loader: Option<&dg_loader>,
    handle: dg_asset_handle,
    body: impl FnOnce(&mut Loader, &Handle) -> Result<(), Failure>,
) -> dg_status {
    let stale =
        || Failure::new(DG_ERROR_STALE, "the handle has been released, or is not this loader's");
    with_loader(loader, |state| {
        body(&mut state.loader, state.handles.get(&handle.bits).ok_or_else(stale)?)
    })
}

fn hold(
    loader: Option<&dg_loader>,
    id: dg_string,
    handle: Out<'_, dg_asset_handle>,
    ask: fn(&mut Loader, &str) -> Handle,
) -> dg_status {
    /// All loaders count together, so that none takes another's handle for its own.
    static NEXT: AtomicU64 = AtomicU64::new(1);
    give_id(handle, |handle| {
        with_loader(loader, |state| {
            let (held, bits) = (ask(&mut state.loader, id.text("id")?), NEXT.fetch_add(1, Relaxed));
            state.handles.insert(bits, held);
            Ok(put(handle, dg_asset_handle { bits }))
        })
    })
}

/// Asks for an asset, at priority 0. If no mounted package has it, the handle has failed until one does.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_acquire(
    loader: Option<&dg_loader>,
    id: dg_string,
    handle: Option<&mut MaybeUninit<dg_asset_handle>>,
) -> dg_status {
    hold(loader, id, handle, Loader::acquire)
}

/// Asks for what an asset and all that it needs refer to softly, at priority -1.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_prefetch(
    loader: Option<&dg_loader>,
    id: dg_string,
    handle: Option<&mut MaybeUninit<dg_asset_handle>>,
) -> dg_status {
    hold(loader, id, handle, Loader::prefetch)
}

/// Ends a handle, and cancels the loads that only it waited for. It passes over a handle that is gone.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_release(loader: Option<&dg_loader>, handle: dg_asset_handle) {
    with_loader(loader, |state| Ok(drop(state.handles.remove(&handle.bits))));
}

/// Of the tasks that can start, those of the highest priority go first.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_set_priority(
    loader: Option<&dg_loader>,
    handle: dg_asset_handle,
    priority: i32,
) -> dg_status {
    with_handle(loader, handle, |loader, handle| Ok(loader.set_priority(handle, priority)?))
}

/// Says who has the handle, for `dg_loader_why`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_set_label(
    loader: Option<&dg_loader>,
    handle: dg_asset_handle,
    label: dg_string,
) -> dg_status {
    with_handle(
        loader,
        handle,
        |loader, handle| Ok(loader.set_label(handle, label.text("label")?)?),
    )
}

/// Says how far a handle is, for a loading bar.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_loader_progress(
    loader: Option<&dg_loader>,
    handle: dg_asset_handle,
    progress: *mut dg_progress,
) -> dg_status {
    with_handle(loader, handle, |loader, handle| {
        let depgraph_assets::Progress { state, is_usable, loaded_bytes, total_bytes, .. } =
            loader.progress(handle)?;
        let state = match state {
            LoadState::Loading => DG_LOAD_STATE_LOADING,
            LoadState::Loaded => DG_LOAD_STATE_LOADED,
            LoadState::Failed => DG_LOAD_STATE_FAILED,
        };
        // SAFETY: C's promise for descriptors.
        unsafe {
            write_descriptor(
                progress,
                dg_progress {
                    size: 0,
                    state,
                    is_usable: is_usable.into(),
                    loaded_bytes,
                    total_bytes,
                },
            )
        }
    })
}

/// Copies why a handle has failed or is going to, with the chain from its asset to the one at fault. The
/// text is empty if nothing is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_loader_failure(
    loader: Option<&dg_loader>,
    handle: dg_asset_handle,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_handle(loader, handle, |loader, handle| {
        let text = loader.error(handle).map(|it| it.to_string()).unwrap_or_default();
        // SAFETY: C's promise for results.
        Ok(put(length, unsafe { put_text(&text, buffer, capacity) }))
    })
}

/// Tries the loads that have failed for a handle again.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_retry(
    loader: Option<&dg_loader>,
    handle: dg_asset_handle,
) -> dg_status {
    with_handle(loader, handle, |loader, handle| Ok(loader.retry(handle)?))
}

/// Makes a handle's asset an input of a graph's node. The node is woken each time the asset has become usable, or
/// has been reloaded or relinked, and at once if it is usable now. The loader keeps a copy of `wake`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_on_arrival(
    loader: Option<&dg_loader>,
    handle: dg_asset_handle,
    wake: Option<&dg_wake_handle>,
) -> dg_status {
    with_handle(loader, handle, |loader, handle| {
        let wake = wake.ok_or_else(|| Failure::invalid("the wake handle is null"))?.handle.clone();
        Ok(loader.on_arrival(handle, move || wake.wake())?)
    })
}
