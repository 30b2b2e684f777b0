//! Running a command on this machine.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use system::{Group, Output};

use super::{Action, Exit};
use crate::bake::{Stop, locked};

/// How often a quiet command is checked for its time-out, and for a stop.
const TICK: Duration = Duration::from_millis(25);
/// Of a longer log, this much of its start and of its end are kept.
const KEPT: usize = 1 << 19;

pub struct Local<'a> {
    root: &'a Path,
    stop: &'a Stop,
    /// The bake's lock, which groups hold too.
    lock: Option<&'a File>,
    idle: Mutex<Vec<Group>>,
}

impl<'a> Local<'a> {
    pub fn new(root: &'a Path, stop: &'a Stop, lock: Option<&'a File>) -> Self {
        Self { root, stop, lock, idle: Mutex::default() }
    }

    fn execute(&self, action: &Action, log: &mut Vec<u8>) -> io::Result<Exit> {
        let idle = locked(&self.idle).pop().and_then(Group::if_alive);
        let group = idle.map_or_else(|| Group::new(self.lock), Ok)?;
        let (reader, writer) = io::pipe()?;
        let tool = action.tool.as_ref().map_or(&action.arguments[0], |tool| &tool.path);
        let mut command = Command::new(self.root.join(tool));
        command.args(&action.arguments[1..]).current_dir(self.root).stdin(Stdio::null());
        command.stdout(writer.try_clone()?).stderr(writer);
        let mut child = group.spawn(command, &action.arguments[0])?;
        let ended = self.wait(&mut child, Output::new(reader), action.timeout, log);
        let Ok(Ok(status)) = ended else {
            group.kill(&mut child);
            child.wait()?;
            return ended.map(|ended| ended.err().unwrap_or(Exit::Stopped));
        };
        locked(&self.idle).push(group);
        Ok(match status.code() {
            Some(0) => Exit::Success,
            Some(code) => Exit::Failure(format!("exited with status {code}")),
            None => Exit::Failure(format!("was killed by {status}")),
        })
    }

    /// Its status, or why it is to be killed. What it left in the background is not waited for.
    fn wait(
        &self,
        child: &mut Child,
        mut output: Output,
        timeout: Option<Duration>,
        log: &mut Vec<u8>,
    ) -> io::Result<Result<ExitStatus, Exit>> {
        let start = Instant::now();
        loop {
            output.read(child, TICK, log)?;
            if let Some(status) = child.try_wait()? {
                output.drain(log)?;
                return Ok(Ok(status));
            }
            if log.len() > 3 * KEPT {
                log.splice(KEPT..log.len() - KEPT, *b"\n[...]\n");
            }
            if self.stop.is_requested() {
                return Ok(Err(Exit::Stopped));
            }
            if let Some(limit) = timeout.filter(|&limit| start.elapsed() > limit) {
                return Ok(Err(Exit::Failure(super::timed_out(limit))));
            }
        }
    }

    /// Leaves the outputs and the depfile in place, and appends what was printed to `log`.
    pub fn run(&self, action: &Action, log: &mut Vec<u8>) -> Exit {
        self.execute(action, log).unwrap_or_else(|cause| {
            Exit::Failure(format!("cannot run {}: {cause}", action.arguments[0]))
        })
    }
}
