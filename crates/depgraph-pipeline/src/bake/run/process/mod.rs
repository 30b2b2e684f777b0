//! Running a command on this machine.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use system::Group;
pub use system::Output;

use super::observe::Observed;
use super::{Action, Exit};
use crate::bake::{Stop, locked};
use crate::base::path;

/// How often a quiet command is checked for its time-out, and for a stop.
pub const TICK: Duration = Duration::from_millis(25);
/// Of a longer log, this much of its start and of its end are kept.
const KEPT: usize = 1 << 19;
/// The longest line that `cmd.exe` takes.
const BATCH_LINE: usize = 8191;

/// How to start a command.
pub struct Launch<'a> {
    pub file: PathBuf,
    pub arguments: &'a [String],
    pub environment: Vec<(String, String)>,
    /// With none, its standard output goes to the log.
    pub stdout: Option<File>,
}

pub struct Limits<'a> {
    stop: &'a Stop,
    start: Instant,
    timeout: Option<Duration>,
}

impl Limits<'_> {
    /// Shortens the log if need be, and says why the command is to be killed.
    pub fn check(&self, log: &mut Vec<u8>) -> Option<Exit> {
        if log.len() > 3 * KEPT {
            log.splice(KEPT..log.len() - KEPT, *b"\n[...]\n");
        }
        let limit = self.timeout.filter(|&limit| self.start.elapsed() > limit);
        let timed_out =
            limit.map(|limit| Exit::Failure(format!("timed out after {} s", limit.as_secs_f64())));
        self.stop.is_requested().then_some(Exit::Stopped).or(timed_out)
    }
}

pub struct Local<'a> {
    /// The project's folder, as commands are to see it.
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

    /// Runs an action with these arguments and this file for its standard output. It appends what was
    /// printed to `log`.
    pub fn run(
        &self,
        action: &Action,
        arguments: &[String],
        stdout: Option<&str>,
        log: &mut Vec<u8>,
    ) -> (Exit, Option<Observed>) {
        self.try_run(action, arguments, stdout, log).unwrap_or_else(|cause| {
            // Windows says that the name is too long.
            let is_too_long = matches!(
                cause.kind(),
                io::ErrorKind::ArgumentListTooLong | io::ErrorKind::InvalidFilename
            );
            let advice = if is_too_long {
                "; pass `{source_list}`, a file that lists the sources"
            } else {
                ""
            };
            (Exit::Failure(format!("cannot run {}: {cause}{advice}", arguments[0])), None)
        })
    }

    fn try_run(
        &self,
        action: &Action,
        arguments: &[String],
        stdout: Option<&str>,
        log: &mut Vec<u8>,
    ) -> io::Result<(Exit, Option<Observed>)> {
        let tool = action.tool.as_ref().map_or(&arguments[0], |tool| &tool.path);
        let is_batch = cfg!(windows)
            && ["bat", "cmd"].iter().any(|it| path::extension(tool).eq_ignore_ascii_case(it));
        if is_batch && arguments.iter().map(|it| it.chars().count() + 1).sum::<usize>() > BATCH_LINE
        {
            let message = format!("the line of a batch file holds {BATCH_LINE} characters");
            return Err(io::Error::new(io::ErrorKind::ArgumentListTooLong, message));
        }
        let stdout = stdout.map(|file| File::create(self.root.join(file))).transpose()?;
        let file = self.root.join(tool.replace('/', std::path::MAIN_SEPARATOR_STR));
        let launch = Launch { file, arguments, environment: action.environment.here(), stdout };
        let limits = Limits { stop: self.stop, start: Instant::now(), timeout: action.timeout };
        #[cfg(observes)]
        if action.is_observed {
            return super::observe::run(self.root, &launch, &limits, log)
                .map(|(exit, observed)| (exit, Some(observed)));
        }
        Ok((self.run_unobserved(launch, &limits, log)?, None))
    }

    fn run_unobserved(
        &self,
        launch: Launch,
        limits: &Limits,
        log: &mut Vec<u8>,
    ) -> io::Result<Exit> {
        let idle = locked(&self.idle).pop().and_then(Group::if_alive);
        let group = idle.map_or_else(|| Group::new(self.lock), Ok)?;
        let (reader, writer) = io::pipe()?;
        let mut command = Command::new(launch.file);
        command
            .args(&launch.arguments[1..])
            .current_dir(self.root)
            .env_clear()
            .envs(launch.environment);
        let stdout = launch.stdout.map_or(writer.try_clone()?.into(), Stdio::from);
        command.stdin(Stdio::null()).stdout(stdout).stderr(writer);
        let mut child = group.spawn(command, &launch.arguments[0])?;
        let ended = wait(&mut child, Output::new(reader), limits, log);
        let Ok(Ok(status)) = ended else {
            group.kill(&mut child);
            child.wait()?;
            return ended.map(|ended| ended.err().unwrap_or(Exit::Stopped));
        };
        locked(&self.idle).push(group);
        Ok(Exit::of(status))
    }
}

/// Its status, or why it is to be killed. What it left in the background is not waited for.
fn wait(
    child: &mut Child,
    mut output: Output,
    limits: &Limits,
    log: &mut Vec<u8>,
) -> io::Result<Result<ExitStatus, Exit>> {
    loop {
        output.read(child, TICK, log)?;
        if let Some(status) = child.try_wait()? {
            output.drain(log)?;
            return Ok(Ok(status));
        }
        if let Some(exit) = limits.check(log) {
            return Ok(Err(exit));
        }
    }
}
