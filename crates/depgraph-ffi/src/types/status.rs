//! Statuses, and the version.

/// What a call or a callback returns: `DG_OK`, or one of the `DG_ERROR_` values. More may be added.
pub type dg_status = i32;

/// The version of the ABI that this header describes. Later libraries keep it working.
pub const DG_ABI_VERSION: u32 = 1;

/// Success.
pub const DG_OK: dg_status = 0;
/// A null pointer, a bad size, enum or text, or a call at the wrong point of a frame.
pub const DG_ERROR_INVALID: dg_status = 1;
/// The graph is running, or a piece of a parallel loop has used its node's context.
pub const DG_ERROR_BUSY: dg_status = 2;
/// An id is zero, or what it named is gone or not there yet.
pub const DG_ERROR_STALE: dg_status = 3;
/// An id belongs to another graph or scene.
pub const DG_ERROR_FOREIGN: dg_status = 4;
/// The edit would close a cycle.
pub const DG_ERROR_CYCLE: dg_status = 5;
/// The edge, declaration or lock to drop is not there.
pub const DG_ERROR_MISSING: dg_status = 6;
/// A node reached for data that it has not declared.
pub const DG_ERROR_ACCESS: dg_status = 7;
/// A container is full, or the system would not start a thread.
pub const DG_ERROR_LIMIT: dg_status = 8;
/// A callback failed. Callbacks return this when no other status fits.
pub const DG_ERROR_FAILED: dg_status = 9;
/// The frame ran, but nodes failed or queued edits were refused. The message has a line for each.
pub const DG_ERROR_FRAME: dg_status = 10;
/// A file could not be read or written.
pub const DG_ERROR_IO: dg_status = 11;
/// A file's content is malformed.
pub const DG_ERROR_FORMAT: dg_status = 12;
/// A bug in the library. The object can then only be destroyed.
pub const DG_ERROR_INTERNAL: dg_status = 13;
/// No asset or package has that name, no file suits that variant, or no chain leads there.
pub const DG_ERROR_NOT_FOUND: dg_status = 14;
/// A file is of a later version than this library knows.
pub const DG_ERROR_NEWER: dg_status = 15;

/// The `DG_ABI_VERSION` of the library that is linked.
#[unsafe(no_mangle)]
pub extern "C" fn dg_abi_version() -> u32 {
    DG_ABI_VERSION
}
