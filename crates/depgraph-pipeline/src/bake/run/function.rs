//! A step that is a function in this process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use depgraph_assets::Variant;

use super::{Action, Exit};
use crate::bake::rules::Function;

/// What a [function rule](crate::bake::Rule::function) is given for one step. Paths are from the
/// project's folder, which need not be the current one.
pub struct Call<'a> {
    pub(super) root: &'a Path,
    pub(super) action: &'a Action,
    pub(super) prefix: &'a str,
    pub(super) sources: &'a [String],
    pub(super) has_report: bool,
    pub(super) variant: &'a Variant,
    pub(super) reads: &'a mut Vec<String>,
    pub(super) log: &'a mut Vec<u8>,
}

impl<'a> Call<'a> {
    /// The step's one source; or if the rule gathers, all of them by path.
    pub fn sources(&self) -> &'a [String] {
        self.sources
    }

    /// The files that it must write, through [`write`](Self::write) or at their [`path`](Self::path)s.
    pub fn outputs(&self) -> &'a [String] {
        &self.action.outputs[..self.action.outputs.len() - usize::from(self.has_report)]
    }

    /// The folder for its other outputs, if the rule has one.
    pub fn out_dir(&self) -> Option<&'a str> {
        self.action.out_dir.as_deref()
    }

    /// Where it must write its report, if the rule has one.
    pub fn report(&self) -> Option<&'a str> {
        self.action.outputs.last().filter(|_| self.has_report).map(String::as_str)
    }

    /// The values of the rule's variants.
    pub fn variant(&self) -> &'a Variant {
        self.variant
    }

    /// A file's absolute path. The step runs again when that file changes, appears or goes.
    pub fn depend(&mut self, file: &str) -> PathBuf {
        self.reads.push(file.to_owned());
        self.path(file)
    }

    /// Reads a file, and [depends](Self::depend) on it.
    pub fn read(&mut self, file: &str) -> io::Result<Vec<u8>> {
        fs::read(self.depend(file)).map_err(|cause| named("read", file, &cause))
    }

    /// Where to write an output, as an absolute path whose folder is there.
    pub fn path(&self, file: &str) -> PathBuf {
        let is_own = self.action.may_write(file)
            || [&self.action.out_dir, &self.action.depfile]
                .iter()
                .any(|it| it.as_deref() == Some(file));
        self.root.join(format!("{}{file}", if is_own { self.prefix } else { "" }))
    }

    /// Writes one of the step's outputs, its report, or a file at any depth in its `out_dir`.
    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        if !self.action.may_write(file) && self.action.depfile.as_deref() != Some(file) {
            return Err(io::Error::other(format!("{file} is no output of this step")));
        }
        fs::create_dir_all(self.path(file).parent().unwrap_or(self.root))
            .and_then(|()| fs::write(self.path(file), bytes))
            .map_err(|cause| named("write", file, &cause))
    }

    /// Adds a line to what the step printed.
    pub fn log(&mut self, line: impl fmt::Display) {
        self.log.extend(format!("{line}\n").into_bytes());
    }

    pub(super) fn run(mut self, function: &Function) -> Exit {
        match catch_unwind(AssertUnwindSafe(|| function(&mut self))) {
            Ok(Ok(())) => Exit::Success,
            Ok(Err(error)) => Exit::Failure(error.to_string()),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                Exit::Failure(format!("panicked: {text}"))
            }
        }
    }
}

fn named(verb: &str, file: &str, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot {verb} {file}: {cause}"))
}
