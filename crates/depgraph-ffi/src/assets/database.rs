//! Loading and saving a database.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

use depgraph_assets::Database;

use super::builder::dg_database_builder;
use crate::boundary::*;
use crate::types::*;

/// Assets and the edges between them. It is loaded once and never changes, and any number of
/// threads may then use it at the same time. Destroy it only when none does.
///
/// The strings in its answers are good for as long as it is, and do not end in a NUL. A variant is
/// written `locale=de_AT,quality=hd`, and an empty one chooses nothing. In a pattern, `*`, `?` and
/// `[a-z]` stay within a folder, `**` is any number of folders, and `{a,b}` is either.
pub struct dg_database {
    loaded: OnceLock<Arc<Database>>,
    error: ErrorSlot,
}

impl dg_database {
    pub(super) fn loaded(&self) -> Result<&Arc<Database>, Failure> {
        self.loaded.get().ok_or_else(|| Failure::invalid("the database is not loaded"))
    }
}

pub(super) fn with_database(
    database: Option<&dg_database>,
    body: impl FnOnce(&Arc<Database>) -> Result<(), Failure>,
) -> dg_status {
    database.map_or(DG_ERROR_INVALID, |it| it.error.call(|| body(it.loaded()?)))
}

/// Makes an object out of an answer, and leaves a failure's message with the database.
pub(super) fn create_from<T>(
    database: Option<&dg_database>,
    out: Out<'_, *mut T>,
    make: impl FnOnce(&Arc<Database>) -> Result<T, Failure>,
) -> dg_status {
    let out = out.map(|out| out.write(std::ptr::null_mut()));
    with_database(database, |database| {
        let out = out.ok_or_else(|| Failure::invalid("the output is null"))?;
        *out = Box::into_raw(Box::new(make(database)?));
        Ok(())
    })
}

fn load(
    database: Option<&dg_database>,
    make: impl FnOnce() -> Result<Database, Failure>,
) -> dg_status {
    let Some(slot) = database else { return DG_ERROR_INVALID };
    let twice = |_| Failure::invalid("the database is already loaded; create another");
    slot.error.call(|| slot.loaded.set(Arc::new(make()?)).map_err(twice))
}

/// Makes a database to build or to load a file into.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_create(
    database: Option<&mut MaybeUninit<*mut dg_database>>,
) -> dg_status {
    create(database, || Ok(dg_database { loaded: OnceLock::new(), error: ErrorSlot::default() }))
}

/// Frees a database. Its content stays until every `dg_reach` and `dg_plan` of it is gone too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_destroy(database: *mut dg_database) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(database, |_| DG_OK) }
}

/// Copies the message of the database's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_error(
    database: Option<&dg_database>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(database.map(|database| &database.error), buffer, capacity) }
}

/// Loads what a builder holds, and leaves the builder as it is. An edge that names an asset which
/// was not added is `DG_ERROR_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_build(
    database: Option<&dg_database>,
    builder: Option<&dg_database_builder>,
) -> dg_status {
    load(database, || {
        let given = builder.ok_or_else(|| Failure::invalid("the builder is null"))?;
        given.builder.enter(|builder| Ok(builder.build()?))
    })
}

/// Reads a file into memory. Nothing that happens to the file later can affect the database.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_open(database: Option<&dg_database>, path: dg_string) -> dg_status {
    load(database, || Ok(Database::open(path.text("path")?)?))
}

/// Like `dg_database_open`, but on Unix it maps the file, outside the engine's allocator. Until the
/// database and all made from it are destroyed, the file may be deleted, or replaced as
/// `dg_database_save` does, but writing over it in place can crash the process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_map(
    database: Option<&dg_database>,
    path: dg_string,
) -> dg_status {
    // SAFETY: C promises that the file holds still.
    load(database, || Ok(unsafe { Database::map(path.text("path")?) }?))
}

/// Loads a copy of a file's content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_from_bytes(
    database: Option<&dg_database>,
    bytes: *const c_void,
    length: usize,
) -> dg_status {
    load(database, || {
        // SAFETY: C's promise for arrays.
        Ok(Database::from_bytes(unsafe { bytes_of("bytes", bytes.cast(), length) }?.to_vec())?)
    })
}

struct Borrowed {
    bytes: &'static [u8],
    _owner: UserData,
}

impl AsRef<[u8]> for Borrowed {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

/// Loads a file's content where it lies, at any alignment. It must stay unchanged until the
/// database and all made from it are destroyed, or this call fails. Then `release`, unless it is
/// null, is called once with `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_borrow(
    database: Option<&dg_database>,
    bytes: *const c_void,
    length: usize,
    release: dg_release,
    user: *mut c_void,
) -> dg_status {
    // SAFETY: C's promise for callbacks.
    let _owner = unsafe { UserData::new(user, release) };
    load(database, || {
        // SAFETY: C promises the bytes until their owner is dropped.
        let bytes = unsafe { bytes_of("bytes", bytes.cast(), length) }?;
        Ok(Database::from_bytes(Borrowed { bytes, _owner })?)
    })
}

/// Writes the database to a file, which is replaced whole or not at all.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_save(database: Option<&dg_database>, path: dg_string) -> dg_status {
    with_database(database, |database| Ok(database.save(path.text("path")?)?))
}

/// Gives the bytes that `dg_database_save` would write. They are good for as long as the database is.
#[unsafe(no_mangle)]
pub extern "C" fn dg_database_bytes(
    database: Option<&dg_database>,
    bytes: Option<&mut MaybeUninit<*const c_void>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_database(database, |database| {
        put(bytes, database.as_bytes().as_ptr().cast());
        Ok(put(length, database.as_bytes().len()))
    })
}
