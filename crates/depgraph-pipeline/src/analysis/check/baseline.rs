//! Problems that are known, so that a check fails only on new ones.

use std::collections::BTreeSet;
use std::path::Path;

use depgraph_file::write_file;
use serde::{Deserialize, Serialize};

use crate::base::path::composed;
use crate::base::{Error, Problem, json};

const VERSION: u32 = 1;

/// A set of problems, each known by its file, code and target. So one stays known when its line
/// moves or its message is reworded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline {
    known: BTreeSet<Known>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Known {
    file: String,
    code: String,
    target: String,
}

#[derive(Serialize, Deserialize)]
struct Stored<P> {
    version: u32,
    problems: P,
}

impl Known {
    fn of(problem: &Problem) -> Self {
        let (file, target) = (composed(&problem.file).into(), composed(&problem.target).into());
        Self { file, code: problem.code.to_string(), target }
    }
}

impl Baseline {
    /// Knows these.
    pub fn new(problems: &[Problem]) -> Self {
        Self { known: problems.iter().map(Known::of).collect() }
    }

    /// Reads a file that [`save`](Self::save) wrote, in this release or an earlier one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let version = json::read::<Stored<serde::de::IgnoredAny>>(path)?.version;
        if version > VERSION {
            let message = format!(
                "the baseline is of version {version}, and this release reads up to {VERSION}"
            );
            return Err(Error::invalid(message).within(path.display()));
        }
        Ok(Self { known: json::read::<Stored<_>>(path)?.problems })
    }

    /// Writes sorted JSON, whole or not at all. A file that is no baseline is not replaced.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            Self::open(path).map_err(|error| error.within("not replacing what is no baseline"))?;
        }
        let text =
            serde_json::to_string_pretty(&Stored { version: VERSION, problems: &self.known });
        let written =
            text.map_err(Into::into).and_then(|text| write_file(path, (text + "\n").as_bytes()));
        written.map_err(|cause| Error::io("write", path, &cause))
    }

    /// Whether it knows the problem.
    pub fn contains(&self, problem: &Problem) -> bool {
        self.known.contains(&Known::of(problem))
    }
}
