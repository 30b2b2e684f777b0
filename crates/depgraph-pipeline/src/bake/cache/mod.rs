//! Results by what went into them, so that work done once is not done again.

mod folder;
mod trim;

pub(super) use folder::Folder;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

use super::Observer;
use super::digest::Digest;
use super::run::{Action, Input};

/// How many results one action keeps. They differ in what its depfile named.
pub(super) const RESULTS: usize = 16;

/// One result of an [`Action`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// What its depfile named, apart from the action's inputs. No digest means absent.
    pub reads: Vec<(String, Option<Digest>)>,
    pub outputs: Vec<Input>,
    pub log: Vec<u8>,
}

/// Says whether a file now has a digest, or with none is absent.
pub(crate) type IsCurrent<'a> = &'a dyn Fn(&str, Option<Digest>) -> bool;

/// A cache's trouble never fails a step.
pub(crate) trait Cache: Sync {
    /// Puts in place the outputs of a result whose reads are all current. On a miss none is left.
    fn restore(&self, action: &Action, is_current: IsCurrent) -> Option<Entry>;

    /// The outputs are in place.
    fn store(&self, action: &Action, entry: &Entry, observer: &dyn Observer);
}

/// `[cache]` in the config.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    folder: Option<String>,
    #[serde(deserialize_with = "size")]
    size: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { folder: None, size: 10_000_000_000 }
    }
}

fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a number of bytes, or a size such as \"10 GB\"")]
    enum Written {
        Bytes(u64),
        Text(String),
    }
    match Written::deserialize(deserializer)? {
        Written::Bytes(bytes) => Ok(bytes),
        Written::Text(text) => parse_size(&text)
            .ok_or_else(|| D::Error::custom(format!("`{text}` is no size; write it as \"10 GB\""))),
    }
}

fn parse_size(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000.0), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix)?;
    let number = number.trim().parse::<f64>().ok().filter(|&number| number >= 0.0)?;
    Some((number * f64::powi(base, power as i32)) as u64)
}
