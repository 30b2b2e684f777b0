//! A loader's packages, settings and tasks.

use std::collections::BTreeMap;
use std::{ffi::c_char, mem::MaybeUninit};

use depgraph_assets::{Handle, Loader, TaskKind, Ticket};

use super::database::dg_database;
use super::types::variant_of;
use crate::boundary::*;
use crate::types::*;

/// Says what a running game must load, reload and unload, and in which order. The engine does the work,
/// with its own I/O and threads. Any thread may call it.
pub struct dg_loader {
    pub(super) state: Object<LoaderState>,
    error: ErrorSlot,
}

#[derive(Default)]
pub(super) struct LoaderState {
    pub loader: Loader,
    pub handles: BTreeMap<u64, Handle>,
}

/// There is nothing to do.
pub const DG_TASK_NONE: u32 = 0;
/// Read the file. All that it needs is in memory, apart from the others of its own cycle.
pub const DG_TASK_LOAD: u32 = 1;
/// Read the file, and replace the copy in memory. If that fails, keep the old copy.
pub const DG_TASK_RELOAD: u32 = 2;
/// Its file is the same, but what it needs has been reloaded, added or dropped.
pub const DG_TASK_RELINK: u32 = 3;
/// Nobody waits for the task with this ticket any more. That task may be ended with any failure.
pub const DG_TASK_CANCEL: u32 = 4;
/// Free it. Nothing in memory needs it, apart from the others of its own cycle.
pub const DG_TASK_UNLOAD: u32 = 5;

/// One thing for the engine to do. Set `size` before asking. The strings are good until a package is
/// next mounted or unmounted.
#[repr(C)]
pub struct dg_task {
    size: usize,
    /// A `DG_TASK_` value. A load, a reload and a relink must each be ended by `dg_loader_finish` or
    /// `dg_loader_fail`.
    kind: u32,
    /// A small number that is this id's for as long as the loader lives, for tables of one's own.
    index: u32,
    ticket: u64,
    /// The size of the file.
    bytes: u64,
    id: dg_string,
    /// The name under which the file's package is mounted, and the file's path in it.
    package: dg_string,
    file: dg_string,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_task {
    const NAME: &str = "dg_task";
}

pub(super) fn with_loader(
    loader: Option<&dg_loader>,
    body: impl FnOnce(&mut LoaderState) -> Result<(), Failure>,
) -> dg_status {
    loader.map_or(DG_ERROR_INVALID, |it| it.error.call(|| it.state.enter(body)))
}

/// Makes a loader that has nothing mounted, caches nothing, and lets 8 tasks be in flight.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_create(loader: Option<&mut MaybeUninit<*mut dg_loader>>) -> dg_status {
    create(loader, || {
        Ok(dg_loader { state: Object::new(LoaderState::default()), error: ErrorSlot::default() })
    })
}

/// Frees a loader with its handles. What the engine has loaded stays the engine's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_loader_destroy(loader: *mut dg_loader) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(loader, |it| it.error.call(|| it.state.gate.close())) }
}

/// Copies the message of the loader's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_loader_error(
    loader: Option<&dg_loader>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(loader.map(|it| &it.error), buffer, capacity) }
}

/// Adds a package's database, whose assets override those of the earlier ones. With a name that is mounted
/// already, it takes that one's place. What is held and now differs is reloaded. The loader shares the
/// database's content, so the database may be destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_mount(
    loader: Option<&dg_loader>,
    name: dg_string,
    database: Option<&dg_database>,
) -> dg_status {
    with_loader(loader, |state| {
        let database = database.ok_or_else(|| Failure::invalid("the database is null"))?;
        Ok(state.loader.mount(name.text("name")?, database.loaded()?.clone()))
    })
}

/// Mounts the database in a file, unless that is absent or is mounted under this name already. This is how
/// a game takes what `depgraph bake --watch` has published in .depgraph/live.db.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_mount_if_changed(
    loader: Option<&dg_loader>,
    name: dg_string,
    path: dg_string,
    has_changed: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_loader(loader, |state| {
        Ok(put(
            has_changed,
            state.loader.mount_if_changed(name.text("name")?, path.text("path")?)?.into(),
        ))
    })
}

/// Takes a package away. What is held goes back to an earlier package's file, or else stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_unmount(loader: Option<&dg_loader>, name: dg_string) -> dg_status {
    with_loader(loader, |state| Ok(state.loader.unmount(name.text("name")?)?))
}

/// Chooses the locale, the quality and the like. Only the files that differ are read again.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_set_variant(
    loader: Option<&dg_loader>,
    variant: dg_string,
) -> dg_status {
    with_loader(loader, |state| Ok(state.loader.set_variant(variant_of(variant)?)))
}

/// Lets what nobody holds stay in memory until its room is needed. What is held is always loaded. With 0,
/// nothing is cached.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_set_budget(loader: Option<&dg_loader>, bytes: u64) -> dg_status {
    with_loader(loader, |state| Ok(state.loader.set_budget((bytes > 0).then_some(bytes))))
}

/// Sets how many tasks may be in flight at once. With 0, none starts.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_set_limit(loader: Option<&dg_loader>, tasks: usize) -> dg_status {
    with_loader(loader, |state| Ok(state.loader.set_limit(tasks)))
}

/// Gives the next thing to do. Call it until the kind is `DG_TASK_NONE`, at any point of a frame. With
/// nothing to do it allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_loader_poll(
    loader: Option<&dg_loader>,
    task: *mut dg_task,
) -> dg_status {
    with_loader(loader, |state| {
        let [id, package, file] = [dg_string::of(""); 3];
        // SAFETY: C's promise for descriptors. A bad one is refused before a task is taken.
        unsafe {
            write_descriptor(
                task,
                dg_task {
                    size: 0,
                    kind: DG_TASK_NONE,
                    index: 0,
                    ticket: 0,
                    bytes: 0,
                    id,
                    package,
                    file,
                },
            )
        }?;
        let Some(next) = state.loader.poll() else { return Ok(()) };
        let kind = match next.kind {
            TaskKind::Load => DG_TASK_LOAD,
            TaskKind::Reload => DG_TASK_RELOAD,
            TaskKind::Relink => DG_TASK_RELINK,
            TaskKind::Cancel => DG_TASK_CANCEL,
            TaskKind::Unload => DG_TASK_UNLOAD,
        };
        let [id, package, file] = [next.id(), next.package(), next.file()].map(dg_string::of);
        let (index, ticket, bytes) = (next.index() as u32, next.ticket.0, next.bytes());
        // SAFETY: as above.
        unsafe {
            write_descriptor(
                task,
                dg_task { size: 0, kind, index, ticket, bytes, id, package, file },
            )
        }
    })
}

/// Says that a load, a reload or a relink has succeeded.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_finish(loader: Option<&dg_loader>, ticket: u64) -> dg_status {
    with_loader(loader, |state| Ok(state.loader.finish(Ticket(ticket), Ok(()))?))
}

/// Says why one has failed, or that it was given up after `DG_TASK_CANCEL`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_fail(
    loader: Option<&dg_loader>,
    ticket: u64,
    reason: dg_string,
) -> dg_status {
    with_loader(loader, |state| {
        Ok(state.loader.finish(Ticket(ticket), Err(reason.text("reason")?.into()))?)
    })
}

/// Gives the size of the files that are in memory or being read.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_bytes(
    loader: Option<&dg_loader>,
    bytes: Option<&mut MaybeUninit<u64>>,
) -> dg_status {
    with_loader(loader, |state| Ok(put(bytes, state.loader.bytes())))
}

/// Says whether an asset is in memory with all that it needs, held or cached.
#[unsafe(no_mangle)]
pub extern "C" fn dg_loader_is_loaded(
    loader: Option<&dg_loader>,
    id: dg_string,
    is_loaded: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_loader(loader, |state| Ok(put(is_loaded, state.loader.is_loaded(id.text("id")?).into())))
}

/// Copies a line for each handle that keeps an asset, with its label and the chain from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_loader_why(
    loader: Option<&dg_loader>,
    id: dg_string,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_loader(loader, |state| {
        let text: String =
            state.loader.why(id.text("id")?).iter().map(|it| it.to_string() + "\n").collect();
        // SAFETY: C's promise for results.
        Ok(put(length, unsafe { put_text(&text, buffer, capacity) }))
    })
}
