//! Process groups and pipes.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

/// A line means that all is well. The pipe closes without one if the bake is killed.
const KEEPER: &str = "trap '' HUP INT TERM; read -r line || kill -9 0";

/// A process group for one command at a time, led by a shell that only waits.
///
/// If the bake dies, that shell kills the group, so no command writes on into the next bake's
/// outputs. It holds the lock until then.
pub struct Group(Child);

impl Group {
    pub fn new(lock: Option<&File>) -> io::Result<Self> {
        let lock = lock.map(File::try_clone).transpose()?.map_or_else(Stdio::null, Stdio::from);
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER]).env_clear().process_group(0);
        let keeper = keeper.stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null()).spawn();
        keeper.map(Self).map_err(|it| io::Error::new(it.kind(), format!("/bin/sh: {it}")))
    }

    /// A command may have killed its whole group.
    pub fn if_alive(mut self) -> Option<Self> {
        matches!(self.0.try_wait(), Ok(None)).then_some(self)
    }

    pub fn spawn(&self, mut command: Command, name: &str) -> io::Result<Child> {
        command.arg0(name).process_group(self.0.id().cast_signed()).spawn()
    }

    pub fn kill(self, child: &mut Child) {
        // The child may have made a group of its own, as `timeout` does.
        for leader in [&self.0, &*child] {
            let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
        }
        let _ = child.kill();
    }
}

impl Drop for Group {
    /// Servers that commands have started, such as a compiler's cache, live on.
    fn drop(&mut self) {
        if let Some(mut pipe) = self.0.stdin.take() {
            let _ = pipe.write_all(b"\n");
        }
        let _ = self.0.wait();
    }
}

pub struct Output {
    pipe: Option<PipeReader>,
    nap: Duration,
}

impl Output {
    pub fn new(pipe: PipeReader) -> Self {
        Self { pipe: Some(pipe), nap: Duration::from_micros(20) }
    }

    /// Waits up to `time` for more output, or for the child to end.
    pub fn read(&mut self, child: &Child, time: Duration, log: &mut Vec<u8>) -> io::Result<()> {
        self.take(time, log)?;
        // A pipe closes a moment before its process has ended.
        if self.pipe.is_none() && await_exit(child, time).is_err() {
            std::thread::sleep(self.nap);
            self.nap = time.min(self.nap * 2);
        }
        Ok(())
    }

    /// Takes what the pipe holds. The limit is for a background process that never stops writing.
    pub fn drain(&mut self, log: &mut Vec<u8>) -> io::Result<()> {
        let limit = log.len() + (1 << 20);
        while log.len() < limit && self.take(Duration::ZERO, log)? {}
        Ok(())
    }

    #[cfg(observes)]
    pub fn is_open(&self) -> bool {
        self.pipe.is_some()
    }

    pub fn take(&mut self, time: Duration, log: &mut Vec<u8>) -> io::Result<bool> {
        let Some(pipe) = &mut self.pipe else { return Ok(false) };
        if !is_readable(&*pipe, time)? {
            return Ok(false);
        }
        let mut buffer = [0; 1 << 13];
        let count = pipe.read(&mut buffer)?;
        log.extend(&buffer[..count]);
        self.pipe.take_if(|_| count == 0);
        Ok(count > 0)
    }
}

fn is_readable(file: &impl AsFd, time: Duration) -> io::Result<bool> {
    let time = Timespec::try_from(time).map_err(io::Error::other)?;
    match poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&time)) {
        Err(rustix::io::Errno::INTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

#[cfg(target_os = "linux")]
fn await_exit(child: &Child, time: Duration) -> io::Result<bool> {
    use rustix::process::{PidfdFlags, pidfd_open};
    is_readable(&pidfd_open(Pid::from_child(child), PidfdFlags::empty())?, time)
}

#[cfg(not(target_os = "linux"))]
fn await_exit(_: &Child, _: Duration) -> io::Result<bool> {
    Err(io::ErrorKind::Unsupported.into())
}
