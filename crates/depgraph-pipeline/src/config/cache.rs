//! `[cache]`.

use serde::{Deserialize, Deserializer, de::Error as _};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CacheSettings {
    pub folder: Option<String>,
    #[serde(deserialize_with = "size")]
    pub size: u64,
}

impl Default for CacheSettings {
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
