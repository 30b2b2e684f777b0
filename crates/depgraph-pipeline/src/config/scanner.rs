//! One `[[scanner]]`, as it is written.

use depgraph_assets::EdgeKind;
use serde::{Deserialize, Deserializer};

use super::plain_kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Text,
    Json,
    Jsonc,
    Toml,
    Yaml,
    Xml,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScannerEntry {
    #[serde(deserialize_with = "one_or_more")]
    pub files: Vec<String>,
    pub format: Option<Format>,
    #[serde(default, deserialize_with = "one_or_more")]
    pub keys: Vec<String>,
    pub regex: Option<String>,
    #[serde(default = "beside", deserialize_with = "one_or_more")]
    pub path: Vec<String>,
    #[serde(default = "hard", deserialize_with = "plain_kind")]
    pub kind: EdgeKind,
    #[serde(default)]
    pub patterns: bool,
    #[serde(default)]
    pub optional: bool,
}

fn beside() -> Vec<String> {
    vec!["{dir}/{value}".to_owned()]
}

fn hard() -> EdgeKind {
    EdgeKind::Hard
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        More(Vec<String>),
    }
    match Strings::deserialize(deserializer)? {
        Strings::One(one) => Ok(vec![one]),
        Strings::More(more) if more.is_empty() => {
            Err(serde::de::Error::custom("the list is empty"))
        }
        Strings::More(more) => Ok(more),
    }
}
