//! What Windows knows of files and processes, and Rust's standard library does not tell.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::Child;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::Storage::FileSystem as files;
use windows_sys::Win32::System::{IO::DeviceIoControl, JobObjects as jobs};

const GET_REPARSE_POINT: u32 = 0x0009_00a8;

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// With no access, so that it is in nobody's way.
fn open(path: &Path, flags: u32) -> io::Result<File> {
    File::options()
        .access_mode(0)
        .custom_flags(flags | files::FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
}

/// A file's change time in nanoseconds since 1970, and its id. Copying and unzipping keep neither.
pub fn identity(path: &Path) -> io::Result<(i64, u64)> {
    /// From 1601 to 1970, in tenths of a microsecond.
    const EPOCH: i64 = 116_444_736_000_000_000;
    let file = open(path, 0)?;
    let (mut basic, mut other) =
        (files::FILE_BASIC_INFO::default(), files::BY_HANDLE_FILE_INFORMATION::default());
    // SAFETY: the handle is open, and each call fills a local of the type that it asks for.
    unsafe {
        let size = size_of_val(&basic) as u32;
        succeeded(files::GetFileInformationByHandleEx(
            file.as_raw_handle(),
            files::FileBasicInfo,
            (&raw mut basic).cast(),
            size,
        ))?;
        succeeded(files::GetFileInformationByHandle(file.as_raw_handle(), &raw mut other))?;
    }
    let id = u64::from(other.nFileIndexHigh) << 32 | u64::from(other.nFileIndexLow);
    Ok((basic.ChangeTime.max(basic.LastWriteTime).saturating_sub(EPOCH).saturating_mul(100), id))
}

/// The data of an app execution alias, which cannot be opened. It names the program and its version.
pub fn reparse_data(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut data, mut length) =
        (open(path, files::FILE_FLAG_OPEN_REPARSE_POINT)?, vec![0_u8; 1 << 14], 0);
    // SAFETY: the handle is open, and the call writes no more than the buffer's length.
    succeeded(unsafe {
        let (buffer, size) = (data.as_mut_ptr().cast(), data.len() as u32);
        DeviceIoControl(
            file.as_raw_handle(),
            GET_REPARSE_POINT,
            null(),
            0,
            buffer,
            size,
            &raw mut length,
            null_mut(),
        )
    })?;
    data.truncate(length as usize);
    Ok(data)
}

/// Its processes are killed when it is dropped, or when this process dies.
pub struct Job(OwnedHandle);

impl Job {
    pub fn new() -> io::Result<Self> {
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the new handle is checked and then owned, and the limits have the size that is given.
        unsafe {
            let handle = jobs::CreateJobObjectW(null(), null());
            succeeded(i32::from(!handle.is_null()))?;
            let (job, size) =
                (Self(OwnedHandle::from_raw_handle(handle)), size_of_val(&limits) as u32);
            succeeded(jobs::SetInformationJobObject(
                handle,
                jobs::JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size,
            ))?;
            Ok(job)
        }
    }

    /// Takes a process that was started suspended, and lets it run.
    pub fn adopt(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        unsafe {
            succeeded(jobs::AssignProcessToJobObject(
                self.0.as_raw_handle(),
                child.as_raw_handle(),
            ))?;
            succeeded(i32::from(NtResumeProcess(child.as_raw_handle()) >= 0))
        }
    }
}
