//! One `[[rule]]`, as it is written. `docs/baking.md` explains the keys.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de::Error as _};

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleEntry {
    pub name: String,
    pub sources: Vec<String>,
    #[serde(default)]
    pub outputs: Vec<String>,
    pub command: Vec<String>,
    #[serde(default)]
    pub inputs: Vec<String>,
    pub depfile: Option<String>,
    #[serde(default)]
    pub gather: bool,
    #[serde(default)]
    pub variants: Vec<String>,
    pub out_dir: Option<String>,
    pub report: Option<String>,
    pub stdout: Option<String>,
    #[serde(default, deserialize_with = "seconds")]
    pub timeout: Option<Duration>,
    #[serde(default)]
    pub local: bool,
    pub scan: Option<bool>,
    #[serde(default, deserialize_with = "version")]
    pub version: String,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub pass_env: Vec<String>,
    #[serde(default)]
    pub scratch: Vec<String>,
    #[serde(default)]
    pub in_place: bool,
    pub observe: Option<bool>,
    #[serde(default)]
    pub inputs_complete: bool,
}

fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    })
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let refusal = || D::Error::custom("`timeout` is a number of seconds, above 0");
    let seconds = f64::deserialize(deserializer).map_err(|_| refusal())?;
    let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero());
    timeout.map(Some).ok_or_else(refusal)
}
