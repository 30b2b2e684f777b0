//! Scenes, prefabs and other objects as text. General parsers refuse Unity's YAML, so this finds
//! the GUIDs and paths, and looks only at what is around each.

use std::sync::LazyLock;

use depgraph_assets::EdgeKind;
use foldhash::HashSet;
use memchr::memmem::{Finder, FinderRev};

use super::{build, folders, guid};
use crate::scanner::{Bundle, Facts, File, Lines, Note, Refusal, Target};
use crate::scanners::checkout;
use crate::scanners::script::{escaped, names_a_file};

const GAME_OBJECT: &str = "1";
const INSTANCE: &str = "1001";

static DOCUMENT: LazyLock<FinderRev> = LazyLock::new(|| FinderRev::new("--- !u!"));
static PATH: LazyLock<Finder> = LazyLock::new(|| Finder::new("Assets/"));
static POINTER: LazyLock<Finder> = LazyLock::new(|| Finder::new(", guid: "));

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    if text.trim_start().is_empty() {
        facts.fault(0, "it is empty");
        return Ok(());
    }
    guids(file, text, facts);
    if file.name() == build::SETTINGS {
        build::scenes(file, text, facts);
    } else {
        paths(file, text, facts);
    }
    check(text)?;
    if text.starts_with("%YAML") || DOCUMENT.rfind(text).is_some() {
        Ok(())
    } else if text.contains('\0') {
        Err(Refusal::opaque("it is in an unknown binary form"))
    } else {
        Err(Refusal::at(1, "expected `%YAML`, with which Unity's assets start"))
    }
}

/// Finds the damage that hides references: a conflict, a bad GUID, or an end that is cut off.
pub(super) fn check(text: &str) -> Result<(), Refusal> {
    checkout::merged(text)?;
    let refuse = |at, message| Err(Refusal::at(Lines::new(text).at(at), message));
    for at in POINTER.find_iter(text.as_bytes()) {
        let end = text.as_bytes().get(at + POINTER.needle().len() + guid::LENGTH);
        let is_pointer =
            || text[..at].trim_end_matches(|c| matches!(c, '0'..='9' | '-')).ends_with("{fileID: ");
        if !matches!(end, Some(b',' | b'}')) && is_pointer() {
            return refuse(at, "expected a GUID of 32 hexadecimal digits");
        }
    }
    let last = memchr::memrchr2(b'{', b'}', text.as_bytes());
    match last.filter(|&at| text[at..].starts_with("{fileID")) {
        Some(at) => refuse(at, "a `{` is never closed"),
        None => Ok(()),
    }
}

/// What a GUID means where it stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    /// A pointer to an object, or an Addressables reference.
    Certain(EdgeKind),
    /// A string of the game's own, which may be a GUID or some hash.
    Possible,
}

pub(super) fn guids(file: &File, text: &str, facts: &mut Facts) {
    let (mut lines, mut seen) = (Lines::new(text), HashSet::default());
    let mut documents = Documents { text, searched: 0, class: "" };
    let mut is_group = None;
    for at in guid::find(text.as_bytes()) {
        let (key, before) = guid::key(&text[..at]);
        let meaning = match key {
            "guid" if before.trim_ascii_end().ends_with(',') => {
                Use::Certain(documents.pointer(before))
            }
            // A `.meta` file's own, or a build scene's.
            "guid" if file.has_extension(&["meta"]) || file.name() == build::SETTINGS => continue,
            "m_AssetGUID" => Use::Certain(EdgeKind::Soft),
            "m_GUID" if *is_group.get_or_insert_with(|| text.contains("m_SerializeEntries:")) => {
                // The other is the group's own id.
                if !before.ends_with("- ") {
                    continue;
                }
                if !facts.notes.contains(&Note::Root) {
                    let name = file.name().trim_end_matches(".asset").to_owned();
                    facts.notes.extend([Note::Root, Note::Bundle(Bundle { name, is_group: true })]);
                }
                Use::Certain(EdgeKind::Soft)
            }
            "Hash" | "spriteID" | "m_SceneGUID" | "productGUID" => continue,
            _ => Use::Possible,
        };
        let guid = &text[at..at + guid::LENGTH];
        if seen.insert((guid, meaning)) {
            refer(file, guid::target(guid), meaning, lines.at(at), facts);
        }
    }
}

fn refer(file: &File, target: Target, meaning: Use, line: u32, facts: &mut Facts) {
    let is_editor_setting =
        file.in_home().starts_with("ProjectSettings/") && folders::is_for_editor(file);
    let kind = |kind| if is_editor_setting { EdgeKind::Editor } else { kind };
    match meaning {
        Use::Certain(own) => facts.refer(target, kind(own), line).uncertain().may_cycle(),
        Use::Possible => facts.refer(target, kind(EdgeKind::Soft), line).optional(),
    };
}

/// Knows the class of the document around an offset, for offsets that rise.
struct Documents<'a> {
    text: &'a str,
    searched: usize,
    /// Its number. A `.meta` file has none.
    class: &'a str,
}

impl<'a> Documents<'a> {
    /// The kind of `field: {fileID: 1, guid: ...}`, given the text up to `guid`.
    fn pointer(&mut self, before: &str) -> EdgeKind {
        let near = before.len().saturating_sub(96);
        let open = memchr::memrchr(b'{', &before.as_bytes()[near..]).map(|at| near + at);
        match open.map_or("", |open| guid::key(&before[..open]).0) {
            "m_Script" | "objectReference" => EdgeKind::Hard,
            "m_SourcePrefab" | "m_ParentPrefab" => EdgeKind::Inline,
            "m_CorrespondingSourceObject" | "m_PrefabParentObject" => EdgeKind::Inline,
            "m_Icon" if self.class(before.len()) == GAME_OBJECT => EdgeKind::Editor,
            "icon" if self.class(before.len()).is_empty() => EdgeKind::Editor,
            // What an instance changes or removes in its prefab.
            "target" | "targetCorrespondingSourceObject" | ""
                if self.class(before.len()) == INSTANCE =>
            {
                EdgeKind::Inline
            }
            _ => EdgeKind::Hard,
        }
    }

    fn class(&mut self, at: usize) -> &'a str {
        if let Some(found) = DOCUMENT.rfind(&self.text[self.searched..at]) {
            let rest = &self.text[self.searched + found + DOCUMENT.needle().len()..];
            self.class = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
        }
        self.searched = at;
        self.class
    }
}

/// Strings that are paths, as a field that names a scene has.
fn paths(file: &File, text: &str, facts: &mut Facts) {
    let mut lines = Lines::new(text);
    for at in PATH.find_iter(text.as_bytes()) {
        let before = text[..at].strip_suffix(['"', '\'']).unwrap_or(&text[..at]);
        if !before.ends_with(": ") && !before.ends_with("- ") {
            continue;
        }
        // An address is only a key, and the template's scene is seldom kept.
        if !matches!(guid::key(before).0, "m_Address" | "templateDefaultScene") {
            path(file, &scalar(&text[before.len()..]), lines.at(at), facts);
        }
    }
}

/// A string that starts with `Assets/`.
pub(super) fn path(file: &File, written: &str, line: u32, facts: &mut Facts) {
    if names_a_file(written) {
        let is_scene = written.ends_with(".unity");
        let meaning = if is_scene { Use::Certain(EdgeKind::Soft) } else { Use::Possible };
        refer(file, Target::path(file.at_home(written)), meaning, line, facts);
    }
}

/// The string that `text` starts with. Unity folds a long one at its spaces.
pub(super) fn scalar(text: &str) -> String {
    const LONGEST: usize = 2048;
    let text = &text[..text.floor_char_boundary(LONGEST)];
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''));
    let (mut value, mut rest) = (String::new(), text[usize::from(quote.is_some())..].chars());
    while let Some(c) = rest.next() {
        match c {
            '\r' => {}
            '\n' => {
                let next = rest.as_str().lines().next().unwrap_or_default().trim();
                let is_entry = next.contains(": ") || next.ends_with(':') || next.starts_with("--");
                let is_item = next.starts_with("- ") && names_a_file(&value);
                if quote.is_none() && (next.is_empty() || is_entry || is_item) {
                    break;
                }
                rest = rest.as_str().trim_start().chars();
                value.push(' ');
            }
            '\\' if quote == Some('"') => value.extend(escaped(&mut rest)),
            '\'' if quote == Some(c) && rest.as_str().starts_with(c) => value.extend(rest.next()),
            _ if quote == Some(c) => break,
            _ => value.push(c),
        }
    }
    value.trim_end().to_owned()
}
