//! `depgraph.toml`.

mod cache;
mod rule;
mod scanner;

use std::collections::BTreeMap;
use std::{fs, io, path::Path};

use depgraph_assets::{EdgeKind, Package, Pattern, Variant};
use serde::{Deserialize, Deserializer, de::Error as _};
use toml::Spanned;

use crate::base::text::{Lines, decode};
use crate::base::{Error, path};
pub(crate) use cache::CacheSettings;
pub(crate) use rule::RuleEntry;
pub(crate) use scanner::{Format, ScannerEntry};

pub(crate) const FILE: &str = "depgraph.toml";
const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    /// Checked before the rest, whose keys a later version may have added to.
    #[serde(rename = "version")]
    _version: u32,
    pub roots: Vec<Spanned<Glob>>,
    pub ignore: Vec<Glob>,
    pub forbid: Vec<Glob>,
    /// The values of each key.
    pub variants: BTreeMap<String, Vec<String>>,
    #[serde(rename = "reference")]
    pub references: Vec<Spanned<Declaration>>,
    #[serde(rename = "dismiss")]
    pub dismissals: Vec<Dismissal>,
    #[serde(rename = "package")]
    pub packages: Vec<Spanned<PackageEntry>>,
    #[serde(rename = "scanner")]
    pub scanners: Vec<Spanned<ScannerEntry>>,
    #[serde(rename = "rule")]
    pub rules: Vec<Spanned<RuleEntry>>,
    pub cache: CacheSettings,
    /// The file, for the lines of spans.
    #[serde(skip)]
    pub text: String,
}

/// A reference that no scanner can see.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Declaration {
    pub from: Glob,
    pub to: Glob,
    #[serde(default = "soft", deserialize_with = "plain_kind")]
    pub kind: EdgeKind,
}

/// The user's word that a file does not need what it seems to.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dismissal {
    from: Glob,
    line: Option<u32>,
    pub to: Option<Glob>,
}

impl Dismissal {
    pub fn concerns(&self, file: &str, line: u32) -> bool {
        self.from.matches(file) && self.line.is_none_or(|own| own == line)
    }
}

/// The same in the config and in a JSON list of packages.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PackageEntry {
    name: String,
    roots: Vec<String>,
    #[serde(default)]
    requires: Vec<String>,
    #[serde(default, deserialize_with = "variant")]
    variant: Variant,
    released: Option<bool>,
}

impl PackageEntry {
    pub fn to_package(&self) -> Package {
        let mut package = Package::new(&self.name).choose(self.variant.clone());
        package.roots.clone_from(&self.roots);
        package.requires.clone_from(&self.requires);
        package.is_released = self.released.unwrap_or(true);
        package
    }
}

/// A path or a pattern that a user typed. It stands for the files below a folder that it names.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Glob {
    pattern: Pattern,
    /// A name such as `tile[1].png` also stands for itself.
    literal: String,
}

impl Glob {
    pub fn new(text: &str) -> Result<Self, Error> {
        let literal = path::typed(text);
        Ok(Self { pattern: Pattern::new(&literal)?, literal })
    }

    pub fn matches(&self, file: &str) -> bool {
        let file = path::composed(file);
        file == self.literal
            || path::below(&file, &self.literal).is_some()
            || path::matches(&self.pattern, &file)
    }

    /// Whether anything in a folder could match.
    pub fn reaches_into(&self, folder: &str) -> bool {
        let (prefix, is_plain) = (self.prefix(), self.prefix() == self.literal);
        path::below(prefix, folder).is_some()
            || if is_plain { self.matches(folder) } else { folder.starts_with(prefix) }
    }

    /// What every match starts with, once composed.
    pub fn prefix(&self) -> &str {
        self.pattern.prefix()
    }

    pub fn as_str(&self) -> &str {
        &self.literal
    }
}

impl TryFrom<String> for Glob {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        // It would stand for the whole project.
        if text.trim().is_empty() {
            Err(Error::invalid("a path is empty"))
        } else {
            Self::new(&text)
        }
    }
}

impl Config {
    /// No file is an empty config.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        // Reading a pipe would never end.
        if fs::metadata(folder.join(FILE)).is_ok_and(|it| !it.is_file()) {
            return Err(Error::invalid(format!("{FILE} is no regular file")));
        }
        match fs::read(folder.join(FILE)) {
            Ok(bytes) => Self::parse(decode(&bytes).into_owned()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(Error::io("read", FILE, &cause)),
        }
    }

    fn parse(text: String) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head {
            version: Option<u32>,
        }
        let is_garbled =
            |line: &str| line.split('#').next().is_some_and(|it| it.contains(['\u{fffd}', '\0']));
        if let Some(line) = text.lines().position(is_garbled) {
            return Err(Error::invalid(format!(
                "{FILE}:{}: it is not UTF-8; save it as that",
                line + 1
            )));
        }
        let located = |error: toml::de::Error| {
            let line = Lines::new(&text).at(error.span().map_or(0, |span| span.start));
            Error::invalid(format!("{FILE}:{line}: {}", error.message().trim_end()))
        };
        let version = toml::from_str::<Head>(&text).map_err(located)?.version.unwrap_or(1);
        if !(1..=VERSION).contains(&version) {
            let message =
                format!("{FILE} is of version {version}, and this release reads up to {VERSION}");
            return Err(Error::invalid(message));
        }
        let config: Self = toml::from_str(&text).map_err(located)?;
        for (key, values) in &config.variants {
            for value in values {
                Variant::new().with(key, value).map_err(|error| Error::from(error).within(FILE))?;
            }
        }
        Ok(Self { text, ..config })
    }

    pub fn line<T>(&self, item: &Spanned<T>) -> u32 {
        Lines::new(&self.text).at(item.span().start)
    }
}

fn soft() -> EdgeKind {
    EdgeKind::Soft
}

/// Any kind but `variant`, which would need to say which.
fn plain_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<EdgeKind, D::Error> {
    match String::deserialize(deserializer)?.parse().map_err(D::Error::custom)? {
        EdgeKind::Variant => Err(D::Error::custom("variants are declared in [variants]")),
        kind => Ok(kind),
    }
}

fn variant<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Variant, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a table of keys and values, or \"KEY=VALUE\"")]
    enum Written {
        Text(String),
        List(Vec<String>),
        Table(BTreeMap<String, String>),
    }
    match Option::deserialize(deserializer)? {
        None => Ok(Variant::new()),
        Some(Written::Text(text)) => text.parse(),
        Some(Written::List(list)) => list.join(",").parse(),
        Some(Written::Table(table)) => {
            table.iter().try_fold(Variant::new(), |all, (key, value)| all.with(key, value))
        }
    }
    .map_err(D::Error::custom)
}
