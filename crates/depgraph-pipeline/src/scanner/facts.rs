//! What a file says. It is stored in the scan's cache.

use depgraph_assets::{EdgeKind, Variant};
use serde::{Deserialize, Serialize};

/// What a scanner found in one file. Lines count from 1, and 0 means the whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    pub(crate) references: Vec<Reference>,
    pub(crate) names: Vec<Name>,
    pub(crate) notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Name {
    pub name: String,
    pub line: u32,
    pub is_unique: bool,
    /// A reference by this name that is of the first kind is of the second instead.
    pub recast: Option<[StoredKind; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StoredKind(#[serde(with = "kind")] pub EdgeKind);

/// The rarer facts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Note {
    Generates {
        path: String,
        line: u32,
    },
    Builds {
        pattern: String,
        line: u32,
    },
    Kept {
        reason: String,
    },
    MayUse {
        pattern: String,
        /// It follows the file and the line.
        said: String,
        line: u32,
    },
    /// What this line names is of no use to the running game.
    NotLoaded(u32),
    /// It adds this extension to names that it is given.
    Appends(String),
    Preset(Box<Preset>),
    Bundle(Bundle),
    Root,
    /// With the line that names the start scene, if that is known.
    Starts(u32),
    IsStart(bool),
    Refused(Refusal),
    Faulty {
        line: u32,
        message: String,
    },
    /// Whether it has one of a `[[scanner]]`'s keys.
    Key {
        rule: u32,
        key: u32,
        is_found: bool,
    },
}

/// One of Godot's export presets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Preset {
    pub name: String,
    pub selection: Selection,
    pub files: Vec<String>,
    pub include: String,
    pub exclude: String,
}

/// Which resources a preset exports, given its files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Selection {
    #[default]
    AllOthers,
    Listed,
}

/// The Unity bundle that an asset is in, or that an Addressables group makes of its entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub name: String,
    pub is_group: bool,
}

impl Facts {
    /// The file needs something. If that is missing it is an error, unless the result says not.
    pub fn refer(&mut self, target: Target, kind: EdgeKind, line: u32) -> &mut Reference {
        let (missing, index) = (Missing::Error, self.references.len());
        let reference = Reference {
            target,
            kind,
            line,
            missing,
            may_cycle: false,
            is_include: false,
            is_only_checked: false,
            variant_of: None,
        };
        self.references.push(reference);
        &mut self.references[index]
    }

    /// The file can be referred to by a name, such as `uid://b3x`, that no other file in its
    /// engine's folder may have. A prefix keeps one kind of name apart from another.
    pub fn define(&mut self, name: impl Into<String>, line: u32) {
        self.names.push(Name { name: name.into(), line, is_unique: true, recast: None });
    }

    /// [`define`](Self::define), where the file decides how it is needed: a reference to this name
    /// that is `written` as one kind is `meant` as another.
    pub(crate) fn define_recast(
        &mut self,
        name: String,
        line: u32,
        written: EdgeKind,
        meant: EdgeKind,
    ) {
        let recast = Some([written, meant].map(StoredKind));
        self.names.push(Name { name, line, is_unique: true, recast });
    }

    /// [`define`](Self::define), for a name that several files may have. A reference needs all.
    pub fn answer_to(&mut self, name: impl Into<String>) {
        self.names.push(Name { name: name.into(), line: 0, is_unique: false, recast: None });
    }

    /// The engine's importer makes the file at `path` from this one, so it may be absent.
    pub fn generates(&mut self, path: String, line: u32) {
        self.notes.push(Note::Generates { path, line });
    }

    /// The file builds a path at run time, which could be any that matches a
    /// [`Pattern`](depgraph_assets::Pattern). Unless the config declares it, that is reported and
    /// the matches are unsure.
    pub fn builds(&mut self, pattern: String, line: u32) {
        self.notes.push(Note::Builds { pattern, line });
    }

    /// The engine may use the file unasked, so it is unsure, and never unused.
    pub fn keep(&mut self, reason: impl Into<String>) {
        self.notes.push(Note::Kept { reason: reason.into() });
    }

    /// If the file is used, what matches a pattern is unsure. Unlike with
    /// [`builds`](Self::builds), that is nobody's fault, and is not reported.
    pub fn may_use(&mut self, pattern: String, reason: impl Into<String>) {
        self.may_use_at(pattern, &format!("might use it: {}", reason.into()), 0);
    }

    pub(crate) fn may_use_at(&mut self, pattern: String, said: &str, line: u32) {
        self.notes.push(Note::MayUse { pattern, said: said.to_owned(), line });
    }

    /// Adds what it does not have yet.
    pub(crate) fn merge(&mut self, other: Self) {
        let lines: foldhash::HashSet<_> = self.references.iter().map(|it| it.line).collect();
        self.references.extend(
            other.references.into_iter().filter(|it| !lines.contains(&it.line) || it.line == 0),
        );
        self.names.extend(other.names);
        self.notes.extend(other.notes);
    }

    /// What the file holds makes it a [root](super::Role::Root).
    pub fn root(&mut self) {
        self.notes.push(Note::Root);
    }

    /// The file names the scene that the game starts from, so `unused` need not ask for one.
    pub fn starts(&mut self) {
        self.notes.push(Note::Starts(0));
    }

    /// Whether its role is [`Start`](super::Role::Start), where only its content can tell.
    pub(crate) fn set_start(&mut self, is_start: bool) {
        self.notes.push(Note::IsStart(is_start));
    }

    /// The file's engine would refuse it, although all its references were found.
    pub fn fault(&mut self, line: u32, message: impl Into<String>) {
        self.notes.push(Note::Faulty { line, message: message.into() });
    }
}

/// What a reference names: the first of some choices that finds anything.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub(crate) first: Choice,
    pub(crate) others: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Choice {
    Path(String),
    Name(String),
    Pattern(String),
    Ending(String),
    /// A folder, and the expression.
    Regex(Box<(String, String)>),
}

impl Target {
    /// A path from the project's folder, as [`File::beside`](super::File::beside) gives. If it is
    /// a folder, the reference [builds](Facts::builds) the paths below it.
    pub fn path(path: impl Into<String>) -> Self {
        Self::of(Choice::Path(path.into()))
    }

    /// A name that a file [defines](Facts::define). A folder's stands for all the files below it.
    pub fn name(name: impl Into<String>) -> Self {
        Self::of(Choice::Name(name.into()))
    }

    /// Every file whose path matches a [`Pattern`](depgraph_assets::Pattern).
    pub fn pattern(pattern: impl Into<String>) -> Self {
        Self::of(Choice::Pattern(pattern.into()))
    }

    /// Every file whose path ends in these whole parts, for search paths that are not known.
    pub fn ending(ending: impl Into<String>) -> Self {
        Self::of(Choice::Ending(ending.into()))
    }

    /// Every file directly in a folder whose name has a match of a regular expression.
    pub(crate) fn regex(folder: String, regex: &str) -> Self {
        Self::of(Choice::Regex(Box::new((folder, regex.to_owned()))))
    }

    /// Falls back to another target. If none finds anything, the first path is the one reported.
    pub fn or(mut self, other: Self) -> Self {
        self.others.push(other.first);
        self.others.extend(other.others);
        self
    }

    fn of(first: Choice) -> Self {
        Self { first, others: Vec::new() }
    }

    pub(crate) fn choices(&self) -> impl Iterator<Item = &Choice> + Clone {
        std::iter::once(&self.first).chain(&self.others)
    }
}

/// One reference, to be qualified.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    pub(crate) target: Target,
    #[serde(with = "kind")]
    pub(crate) kind: EdgeKind,
    pub(crate) line: u32,
    pub(crate) missing: Missing,
    pub(crate) may_cycle: bool,
    /// Its target is shader source.
    pub(crate) is_include: bool,
    /// It must find something, but gives no edge.
    pub(crate) is_only_checked: bool,
    pub(crate) variant_of: Option<Box<(Target, String)>>,
}

/// What it means when a reference finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Missing {
    Error,
    Warning,
    Fine,
}

impl Reference {
    /// If it finds nothing, that is a warning: the target may be in a package that is not here.
    pub fn uncertain(&mut self) -> &mut Self {
        self.missing = Missing::Warning;
        self
    }

    /// If it finds nothing, it was no reference: a word that might have been a class's name.
    pub fn optional(&mut self) -> &mut Self {
        self.missing = Missing::Fine;
        self
    }

    /// The engine loads a cycle through it, so such a cycle is a warning and not an error.
    pub fn may_cycle(&mut self) -> &mut Self {
        self.may_cycle = true;
        self
    }

    /// Its target stands for `original` when `variant` is chosen. The edge is then of kind
    /// `variant`, and leaves `original` and not this file.
    pub fn variant_of(&mut self, original: Target, variant: &Variant) -> &mut Self {
        self.variant_of = Some(Box::new((original, variant.to_string())));
        self.kind = EdgeKind::Variant;
        self
    }
}

/// Why a file was not scanned to its end. All in its engine's folder is then what it might use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub(crate) line: u32,
    pub(crate) message: String,
    pub(crate) is_fault: bool,
}

impl Refusal {
    /// The file is malformed there, which is an error.
    pub fn at(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), is_fault: true }
    }

    /// The file may be fine, but is in a form that the scanner can't read, which is a warning.
    pub fn opaque(message: impl Into<String>) -> Self {
        Self { line: 0, message: message.into(), is_fault: false }
    }
}

mod kind {
    use depgraph_assets::EdgeKind;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(kind: &EdgeKind, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*kind as u8)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<EdgeKind, D::Error> {
        let number = usize::from(u8::deserialize(deserializer)?);
        EdgeKind::ALL.get(number).copied().ok_or_else(|| D::Error::custom("no such kind"))
    }
}
