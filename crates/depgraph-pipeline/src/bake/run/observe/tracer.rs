//! Following a command's processes until the first one ends.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, IoSliceMut};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Component, Path, PathBuf};
use std::process::ExitStatus;
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;

use foldhash::HashSet;
use nix::errno::Errno;
use nix::libc;
use nix::sys::ptrace::{self, Options};
use nix::sys::signal::{Signal, kill};
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;

use super::calls::{self, FOREIGN, Operand, Use};
use super::system::{self, Program};
use super::{Access, Found, Observed};
use crate::bake::locked;
use crate::bake::run::Exit;
use crate::bake::run::process::{Launch, Limits, Output, TICK};
use crate::bake::state::{self, LINK};
use crate::base::{path, stamp::Stamp};

/// Why not, if commands cannot be observed here. Some containers and debuggers forbid it.
pub fn is_possible() -> Result<(), String> {
    static ANSWER: OnceLock<Result<(), String>> = OnceLock::new();
    let try_once = || {
        let (null, root) = (File::open("/dev/null")?, Path::new("/"));
        let arguments = &["sh", "-c", "[ -d / ]"].map(String::from);
        let streams = [null.as_fd(); 3];
        let program = Program {
            file: Path::new("/bin/sh"),
            arguments,
            environment: &[],
            folder: root,
            streams,
        };
        let (status, observed) =
            Tracer::new(root).follow(system::spawn(&program)?, &Mutex::default())?;
        let works = status.success() && !observed.has_gaps;
        works.then_some(()).ok_or_else(|| io::Error::other("the system hides their calls"))
    };
    // The thread must have no other children.
    let ask = || {
        thread::spawn(try_once)
            .join()
            .map_err(|_| "it panicked".to_owned())?
            .map_err(|it| it.to_string())
    };
    ANSWER.get_or_init(ask).clone()
}

/// Runs a command. What it leaves in the background is killed, since that could serve a later step unseen.
pub fn run(
    root: &Path,
    launch: &Launch,
    limits: &Limits,
    log: &mut Vec<u8>,
) -> io::Result<(Exit, Observed)> {
    let ((reader, writer), null) = (io::pipe()?, File::open("/dev/null")?);
    let ((sender, receiver), first) = (mpsc::channel(), &Mutex::new(None));
    let trace = move || {
        let stdout = launch.stdout.as_ref().map_or(writer.as_fd(), File::as_fd);
        let Launch { file, arguments, environment, .. } = launch;
        let streams = [null.as_fd(), stdout, writer.as_fd()];
        let process =
            system::spawn(&Program { file, arguments, environment, folder: root, streams })?;
        drop(writer);
        Tracer::new(root).follow(process, first)
    };
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, move || sender.send(trace()))?;
        let (mut output, mut cut_short) = (Output::new(reader), None);
        loop {
            let is_open = output.take(TICK, log).is_ok() && output.is_open();
            match receiver.recv_timeout(if is_open { Default::default() } else { TICK }) {
                Ok(ended) => {
                    let (status, observed) = ended?;
                    output.drain(log)?;
                    return Ok((cut_short.unwrap_or_else(|| Exit::of(status)), observed));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => cut_short = cut_short.or(limits.check(log)),
                Err(cause) => return Err(io::Error::other(cause)),
            }
            if let (Some(_), Some(process)) = (&cut_short, *locked(first)) {
                let _ = kill(process, Signal::SIGKILL);
            }
        }
    })
}

struct Tracer<'a> {
    root: &'a Path,
    /// The processes and threads that have made their first stop.
    living: HashSet<Pid>,
    observed: Observed,
}

impl<'a> Tracer<'a> {
    fn new(root: &'a Path) -> Self {
        Self { root, living: HashSet::default(), observed: Observed::default() }
    }

    /// `running` holds the first process for as long as that may be killed.
    fn follow(
        mut self,
        first: Pid,
        running: &Mutex<Option<Pid>>,
    ) -> io::Result<(ExitStatus, Observed)> {
        *locked(running) = Some(first);
        let mut ended = None;
        while let Some((process, status)) = system::wait() {
            if !libc::WIFSTOPPED(status) {
                self.living.remove(&process);
                if process == first {
                    (*locked(running), ended) = (None, Some(ExitStatus::from_raw(status)));
                    self.living.iter().for_each(|&other| _ = kill(other, Signal::SIGKILL));
                }
            } else if ended.is_some() {
                let _ = kill(process, Signal::SIGKILL);
            } else {
                system::resume(process, self.stopped(process, process == first, status));
            }
        }
        Ok((ended.ok_or_else(|| io::Error::other("its end was not heard of"))?, self.observed))
    }

    /// Returns the signal to pass on.
    fn stopped(&mut self, process: Pid, is_first: bool, status: i32) -> i32 {
        let noted = match status >> 16 {
            _ if self.living.insert(process) && is_first => {
                let children = Options::PTRACE_O_TRACEFORK
                    | Options::PTRACE_O_TRACEVFORK
                    | Options::PTRACE_O_TRACECLONE;
                let events = Options::PTRACE_O_TRACESECCOMP | Options::PTRACE_O_TRACEEXEC;
                let set =
                    ptrace::setoptions(process, children | events | Options::PTRACE_O_EXITKILL);
                set.map_err(io::Error::from).and_then(|()| self.started(process))
            }
            libc::PTRACE_EVENT_SECCOMP => self.called(process),
            libc::PTRACE_EVENT_EXEC => {
                // A thread that starts a program takes its process's id.
                let former = ptrace::getevent(process).map(|id| Pid::from_raw(id as i32));
                former
                    .into_iter()
                    .filter(|&it| it != process)
                    .for_each(|it| _ = self.living.remove(&it));
                self.started(process)
            }
            // Each new process begins with a stop, and no tool is meant to stay stopped.
            0 if libc::WSTOPSIG(status) != libc::SIGSTOP => return libc::WSTOPSIG(status),
            _ => Ok(()),
        };
        // With these, the process has been killed, or the system is about to refuse its call too.
        let is_harmless = |cause: &io::Error| {
            matches!(cause.raw_os_error(), Some(libc::ESRCH | libc::EFAULT | libc::ENOENT))
        };
        self.observed.has_gaps |= noted.is_err_and(|cause| !is_harmless(&cause));
        0
    }

    /// The system opens a program's interpreter and loader with no call.
    fn started(&mut self, process: Pid) -> io::Result<()> {
        let (maps, words) = (
            fs::read(format!("/proc/{process}/maps"))?,
            fs::read(format!("/proc/{process}/cmdline"))?,
        );
        let mapped = maps
            .split(|&it| it == b'\n')
            .filter_map(|line| line.get(memchr::memchr(b'/', line)?..));
        for file in
            mapped.chain(words.split(|&it| it == 0).take(1).filter(|it| it.starts_with(b"/")))
        {
            self.note(Path::new(OsStr::from_bytes(file)), Use::Look, 0)?;
        }
        Ok(())
    }

    fn called(&mut self, process: Pid) -> io::Result<()> {
        let (data, number, arguments) = system::call(process)?;
        let operands = calls::operands(number).filter(|_| data != FOREIGN).ok_or(Errno::ENOSYS)?;
        operands.iter().try_for_each(|&operand| self.operand(process, operand, arguments))
    }

    fn operand(
        &mut self,
        process: Pid,
        (folder, at, use_): Operand,
        arguments: [u64; 6],
    ) -> io::Result<()> {
        let start =
            || match folder.map(|it| arguments[it] as i32).filter(|&it| it != libc::AT_FDCWD) {
                Some(descriptor) => fs::read_link(format!("/proc/{process}/fd/{descriptor}")),
                None => fs::read_link(format!("/proc/{process}/cwd")),
            };
        let mut how = [0; 4];
        let flags = match use_ {
            Use::List => return self.note(&start()?, use_, 0),
            Use::OpenHow => read_memory(process, arguments[at + 1], &mut how)
                .map(|()| i32::from_ne_bytes(how))?,
            _ => arguments[at + 1] as i32,
        };
        match read_path(process, arguments[at])? {
            written if written.as_os_str().is_empty() => Ok(()),
            written if written.is_absolute() => self.note(&written, use_, flags),
            written => self.note(&start()?.join(written), use_, flags),
        }
    }

    fn note(&mut self, file: &Path, use_: Use, flags: i32) -> io::Result<()> {
        let file = plain(file);
        let inside = path::inside(self.root, &file);
        if inside.is_none() && ["/proc", "/sys", "/dev"].iter().any(|it| file.starts_with(it)) {
            return Ok(());
        }
        let name = inside.or_else(|| file.to_str().map(str::to_owned)).ok_or(Errno::EILSEQ)?;
        let is_list = matches!(use_, Use::List);
        let name = if is_list { state::listing_of(&name) } else { name };
        if !self.observed.accesses.contains_key(&name) {
            let found =
                if is_list { Found::Names(state::names(&file)?) } else { self.look(&file, &name) };
            let access = Access { found, is_read: false, is_written: false, is_replaced: false };
            self.observed.accesses.insert(name.clone(), access);
        }
        let access = self.observed.accesses.get_mut(&name).ok_or(Errno::EINVAL)?;
        let (is_read, is_written) = match use_ {
            Use::Look | Use::List => (true, false),
            Use::Write => (false, true),
            Use::Open | Use::OpenHow => (
                flags & libc::O_ACCMODE != libc::O_WRONLY && flags & libc::O_TRUNC == 0,
                flags & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) != 0
                    && flags & libc::O_TMPFILE != libc::O_TMPFILE,
            ),
        };
        access.is_read |= is_read;
        access.is_written |= is_written;
        access.is_replaced |=
            is_written && (matches!(use_, Use::Write) || flags & libc::O_APPEND == 0);
        Ok(())
    }

    /// Where a link leads counts too, since a tool may go on by the path that it has found there.
    fn look(&mut self, file: &Path, name: &str) -> Found {
        let mut metadata = fs::symlink_metadata(file);
        if let Some(link) = metadata.as_ref().ok().filter(|it| it.is_symlink()) {
            let found = Found::File(Stamp::of(link, || file));
            let access = Access { found, is_read: true, is_written: false, is_replaced: false };
            self.observed.accesses.insert(format!("{name}{LINK}"), access);
            metadata = fs::metadata(file);
        }
        match metadata {
            Ok(metadata) if metadata.is_dir() => Found::Folder,
            Ok(metadata) if metadata.is_file() => Found::File(Stamp::of(&metadata, || file)),
            _ => Found::Nothing,
        }
    }
}

/// With no `.` and no `..`. Only the system knows where that leads from a folder that is a link.
fn plain(file: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in file.components() {
        if part == Component::ParentDir {
            match fs::canonicalize(&plain) {
                Ok(real) => plain = real,
                // The look-up ends here.
                Err(_) => break,
            }
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

fn read_memory(process: Pid, address: u64, bytes: &mut [u8]) -> io::Result<()> {
    let remote = RemoteIoVec { base: address as usize, len: bytes.len() };
    Ok(process_vm_readv(process, &mut [IoSliceMut::new(bytes)], &[remote]).map(drop)?)
}

fn read_path(process: Pid, mut address: u64) -> io::Result<PathBuf> {
    const PIECE: usize = 256;
    let mut bytes = Vec::new();
    while bytes.len() <= libc::PATH_MAX as usize {
        // No piece reaches into the next page, which may not be there.
        let piece = &mut [0; PIECE][address as usize % PIECE..];
        read_memory(process, address, piece)?;
        let end = memchr::memchr(0, piece);
        bytes.extend(&piece[..end.unwrap_or(piece.len())]);
        if end.is_some() {
            return Ok(OsStr::from_bytes(&bytes).into());
        }
        address += piece.len() as u64;
    }
    Err(Errno::EFAULT.into())
}
