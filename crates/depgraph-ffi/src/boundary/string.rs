//! Strings, as a pointer and a length.

use std::ffi::{CStr, c_char};
use std::{borrow::Cow, str::Utf8Error};

use super::Failure;
use super::array::bytes_of;
use crate::types::*;

/// UTF-8 text, which need not end in a NUL.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_string {
    data: *const c_char,
    length: usize,
}

impl dg_string {
    pub(crate) fn of(text: &str) -> Self {
        Self { data: text.as_ptr().cast(), length: text.len() }
    }

    pub(crate) fn of_static(text: &'static CStr) -> Self {
        Self { data: text.as_ptr(), length: text.count_bytes() }
    }

    /// `name` is the parameter's.
    pub(crate) fn text(&self, name: &str) -> Result<&str, Failure> {
        let not_utf8 = |error: Utf8Error| {
            Failure::invalid(format!("{name} is not UTF-8 from byte {}", error.valid_up_to()))
        };
        str::from_utf8(self.bytes(name)?).map_err(not_utf8)
    }

    /// For a message, which is worth having even if it is damaged.
    pub(crate) fn lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes("").unwrap_or_default())
    }

    fn bytes(&self, name: &str) -> Result<&[u8], Failure> {
        // SAFETY: strings that are read come from C, which promises their bytes for the call.
        unsafe { bytes_of(name, self.data.cast(), self.length) }
    }
}

/// A few words for a status. They are static, and followed by a NUL.
#[unsafe(no_mangle)]
pub extern "C" fn dg_status_name(status: dg_status) -> dg_string {
    dg_string::of_static(match status {
        DG_OK => c"ok",
        DG_ERROR_INVALID => c"invalid argument",
        DG_ERROR_BUSY => c"busy",
        DG_ERROR_STALE => c"stale id",
        DG_ERROR_FOREIGN => c"foreign id",
        DG_ERROR_CYCLE => c"cycle",
        DG_ERROR_MISSING => c"nothing to drop",
        DG_ERROR_ACCESS => c"undeclared access",
        DG_ERROR_LIMIT => c"limit reached",
        DG_ERROR_FAILED => c"callback failed",
        DG_ERROR_FRAME => c"problems in the frame",
        DG_ERROR_IO => c"cannot read or write file",
        DG_ERROR_FORMAT => c"malformed file",
        DG_ERROR_INTERNAL => c"internal error",
        DG_ERROR_NOT_FOUND => c"not found",
        DG_ERROR_NEWER => c"file of a later version",
        _ => c"unknown status",
    })
}
