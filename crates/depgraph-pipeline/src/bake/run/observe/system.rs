//! The calls for which no library has a safe form: starting a traced process without copying this
//! one's memory, and passing on real-time signals.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;
use std::ptr::null;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use nix::errno::Errno;
use nix::libc;
use nix::sched::{CloneFlags, clone};
use nix::sys::{ptrace, signal::SigSet};
use nix::unistd::{Pid, setpgid};

use super::calls::{FILTER, FIRST_EXEC};

pub struct Program<'a> {
    pub file: &'a Path,
    pub arguments: &'a [String],
    pub environment: &'a [(String, String)],
    pub folder: &'a Path,
    /// Its standard input, output and error.
    pub streams: [BorrowedFd<'a>; 3],
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([null()]).collect()
}

/// The process leads a group of its own, and stops for the calling thread before its first instruction.
pub fn spawn(program: &Program) -> io::Result<Pid> {
    let [file, folder] = [program.file, program.folder]
        .map(|path| CString::new(path.as_os_str().as_encoded_bytes()));
    let (file, folder, filter) = (file?, folder?, &*FILTER);
    let arguments = program
        .arguments
        .iter()
        .map(|it| CString::new(it.as_str()))
        .collect::<Result<Vec<_>, _>>()?;
    let variables =
        program.environment.iter().map(|(name, value)| CString::new(format!("{name}={value}")));
    let variables = variables.collect::<Result<Vec<_>, _>>()?;
    let (arguments, variables) = (pointers(&arguments), pointers(&variables));
    let start = || -> nix::Result<i64> {
        setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
        SigSet::empty().thread_set_mask()?;
        // SAFETY: these change only the new process's own descriptors, folder and signal handling.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            for (number, stream) in (0..).zip(program.streams) {
                Errno::result(libc::dup2(stream.as_raw_fd(), number))?;
            }
            Errno::result(libc::chdir(folder.as_ptr()))?;
        }
        seccompiler::apply_filter(filter).map_err(|_| Errno::last())?;
        ptrace::traceme()?;
        // SAFETY: both lists end in null, and their strings outlive the call.
        Errno::result(unsafe {
            libc::syscall(
                libc::SYS_execve,
                file.as_ptr(),
                arguments.as_ptr(),
                variables.as_ptr(),
                0_u64,
                0_u64,
                FIRST_EXEC,
            )
        })
    };
    let (error, mut stack) = (AtomicI32::new(0), vec![0; 1 << 16]);
    let child = Box::new(|| {
        error.store(start().err().unwrap_or(Errno::EINVAL) as i32, Relaxed);
        127
    });
    // SAFETY: as with `posix_spawn`, this thread sleeps until the child has called `execve` or ended.
    // Until then the child has a stack of its own, and neither allocates nor takes a lock.
    let child = unsafe {
        clone(
            child,
            &mut stack,
            CloneFlags::CLONE_VM | CloneFlags::CLONE_VFORK,
            Some(libc::SIGCHLD),
        )
    }?;
    match error.into_inner() {
        0 => Ok(child),
        number => {
            wait();
            Err(io::Error::from_raw_os_error(number))
        }
    }
}

/// The next of this thread's own processes to stop or end, with its status. None if all have ended.
pub fn wait() -> Option<(Pid, c_int)> {
    loop {
        let mut status = 0;
        // SAFETY: it writes one integer to a local.
        match Errno::result(unsafe {
            libc::waitpid(-1, &raw mut status, libc::__WALL | libc::__WNOTHREAD)
        }) {
            Err(Errno::EINTR) => {}
            found => return found.ok().map(|process| (Pid::from_raw(process), status)),
        }
    }
}

/// Lets a process go on, with a signal unless that is 0. It may have been killed meanwhile.
pub fn resume(process: Pid, signal: c_int) {
    // SAFETY: this request follows no pointer.
    unsafe { libc::ptrace(libc::PTRACE_CONT, process.as_raw(), 0_usize, signal as usize) };
}

/// The filter's data, the number and the arguments of the call at which a process has stopped.
pub fn call(process: Pid) -> nix::Result<(u32, u64, [u64; 6])> {
    let info = ptrace::syscall_info(process)?;
    if info.op != libc::PTRACE_SYSCALL_INFO_SECCOMP {
        return Err(Errno::EINVAL);
    }
    // SAFETY: `op` says that this member is the one that was written.
    let call = unsafe { info.u.seccomp };
    Ok((call.ret_data, call.nr, call.args))
}
