//! The JSON document, as lists of objects that stay unparsed until something needs them.
//!
//! So a broken accessor that only a mesh uses is never seen. serde_json skips what no struct
//! names without recursion, however deep it nests.

use alloc::{format, string::ToString, vec::Vec};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::error::{Error, Place, refuse};

pub(super) struct Document<'a> {
    text: &'a str,
    pub scenes: List<'a>,
    pub nodes: List<'a>,
    pub animations: List<'a>,
    pub accessors: List<'a>,
    pub views: List<'a>,
    pub buffers: List<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Root<'a> {
    asset: Option<Asset<'a>>,
    scenes: Option<&'a RawValue>,
    nodes: Option<&'a RawValue>,
    animations: Option<&'a RawValue>,
    accessors: Option<&'a RawValue>,
    buffer_views: Option<&'a RawValue>,
    buffers: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "an asset object")]
struct Asset<'a> {
    #[serde(borrow)]
    version: Option<&'a RawValue>,
    #[serde(borrow, rename = "minVersion")]
    min_version: Option<&'a RawValue>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let root: Root = parse(text, text)?;
        check_version(&root)?;
        Ok(Self {
            text,
            scenes: List::new(text, "scene", root.scenes)?,
            nodes: List::new(text, "node", root.nodes)?,
            animations: List::new(text, "animation", root.animations)?,
            accessors: List::new(text, "accessor", root.accessors)?,
            views: List::new(text, "bufferView", root.buffer_views)?,
            buffers: List::new(text, "buffer", root.buffers)?,
        })
    }

    /// A list that is nested in one of this document's objects.
    pub fn list(&self, noun: &'static str, array: Option<&'a RawValue>) -> Result<List<'a>, Error> {
        List::new(self.text, noun, array)
    }

    /// Parses a value that one of this document's objects left unparsed.
    pub fn value<T: Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T, Error> {
        parse(self.text, value.get())
    }
}

fn check_version(root: &Root) -> Result<(), Error> {
    let version = root.asset.as_ref().and_then(|asset| asset.version);
    let version = version.map(|version| version.get().trim_matches('"').trim());
    let least = root.asset.as_ref().and_then(|asset| asset.min_version);
    match least.map(|least| least.get().trim_matches('"').trim()) {
        Some("2.0" | "2") => return Ok(()),
        Some(least) if least > "2" => {
            refuse!("it needs glTF {}, and this reads 2.0", least.escape_debug())
        }
        _ => {}
    }
    // glTF 1.0 may leave its version out, but keeps its nodes by name.
    let named_nodes = root.nodes.is_some_and(|nodes| nodes.get().starts_with('{'));
    match version.or(named_nodes.then_some("1.0")) {
        Some(version) if version.split('.').next() == Some("2") => Ok(()),
        Some(version) => refuse!("this is glTF {}; convert it to glTF 2.0", version.escape_debug()),
        None => refuse!("not a glTF file: the JSON has no asset.version"),
    }
}

/// An array of objects that others refer to by index.
pub(super) struct List<'a> {
    text: &'a str,
    noun: &'static str,
    items: Vec<&'a RawValue>,
}

impl<'a> List<'a> {
    fn new(text: &'a str, noun: &'static str, array: Option<&'a RawValue>) -> Result<Self, Error> {
        let items = array.map(|array| parse(text, array.get())).transpose();
        Ok(Self { text, noun, items: items.at(format_args!("{noun}s"))?.unwrap_or_default() })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn check(&self, index: usize) -> Result<(), Error> {
        let noun = self.noun;
        match self.len() {
            0 => refuse!("{noun} {index} is out of range: there are no {noun}s"),
            len if index >= len => refuse!("{noun} {index} is out of range 0 to {}", len - 1),
            _ => Ok(()),
        }
    }

    pub fn get<T: Deserialize<'a>>(&self, index: usize) -> Result<T, Error> {
        self.check(index)?;
        parse(self.text, self.items[index].get()).at(format_args!("{} {index}", self.noun))
    }

    /// As `get`, but without the cost of finding an error's line.
    pub fn try_get<T: Deserialize<'a>>(&self, index: usize) -> Option<T> {
        serde_json::from_str(self.items.get(index)?.get()).ok()
    }

    /// As `get`, with `null` standing for an empty object.
    pub fn get_or_default<T: Deserialize<'a> + Default>(&self, index: usize) -> Result<T, Error> {
        self.get(index).map(Option::unwrap_or_default)
    }
}

/// Parses `part`, a slice of `text`. An error's line and column count from the start of `text`.
fn parse<'a, T: Deserialize<'a>>(text: &str, part: &'a str) -> Result<T, Error> {
    serde_json::from_str(part).map_err(|error| {
        let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
        let line = error.line() + before.matches('\n').count();
        let indent = if error.line() > 1 { "" } else { before.rsplit('\n').next().unwrap_or("") };
        let column = error.column() + indent.len();

        let message = error.to_string();
        let position = format!(" at line {} column {}", error.line(), error.column());
        let cause = message.strip_suffix(&position).unwrap_or(&message);
        let class = match error.classify() {
            serde_json::error::Category::Eof => "truncated JSON: ",
            serde_json::error::Category::Syntax => "malformed JSON: ",
            _ => "",
        };
        Error::format(format_args!("{class}{cause} at line {line} column {column}"))
    })
}
