//! What is wrong with a project's content.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One fault, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file to look in, from the project's folder.
    pub file: String,
    /// The line, from 1; or 0 if it concerns the whole file.
    pub line: u32,
    /// Whether it fails a check.
    pub severity: Severity,
    /// Which kind of fault it is.
    pub code: Code,
    /// The path, id or pattern concerned; empty if there is none.
    pub target: String,
    /// What is wrong, for people.
    pub message: String,
}

/// Whether a [`Problem`] fails a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// The kinds of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// A reference names nothing that is there.
    MissingReference,
    /// A reference finds its file only where case does not count.
    WrongCase,
    /// Two files have one uid, GUID or class name.
    DuplicateId,
    /// Assets need each other loaded first.
    HardCycle,
    /// A released package reaches what is forbidden or unreleased.
    Forbidden,
    /// A reference or a link leaves the project.
    OutsideProject,
    /// A sidecar's asset is gone.
    OrphanSidecar,
    /// A file could not be read or parsed, or its engine would refuse it.
    Unreadable,
    /// A script builds a path that nothing declares.
    BuiltPath,
    /// No file has a key that a `[[scanner]]` looks for.
    IdleKey,
    /// A step whose outputs only a run can tell is out of date.
    Unbaked,
    /// A Unity asset has no `.meta` file.
    MissingSidecar,
    /// The engine's exporter leaves out a file that is needed.
    NotExported,
    /// Several of Unity's bundles each store one asset.
    Duplicated,
    /// Nothing uses a file. Only a baseline of unused files has this code.
    Unused,
}

impl Problem {
    pub(crate) fn error(code: Code, file: &str, line: u32, target: &str, message: String) -> Self {
        let (file, target) = (file.to_owned(), target.to_owned());
        Self { file, line, severity: Severity::Error, code, target, message }
    }

    pub(crate) fn with(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

/// The names that JSON has.
fn write_name(value: &impl Serialize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.pad(serde_json::to_value(value).map_err(|_| fmt::Error)?.as_str().ok_or(fmt::Error)?)
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if self.line != 0 {
            write!(f, ":{}", self.line)?;
        }
        write!(f, ": {}: {} [{}]", self.severity, self.message, self.code)
    }
}
