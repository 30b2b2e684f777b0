//! Scenes, prefabs and other objects in binary. A table near the start lists the files they use.

use std::fmt::Write;

use depgraph_assets::EdgeKind;
use memchr::memmem;

use super::{build, guid, yaml};
use crate::scanner::{Facts, File, Refusal, Target};
use crate::scanners::cursor::Cursor;

const MONO_BEHAVIOUR: u32 = 114;

/// The format's version is the third number, with the high byte first.
pub(super) fn is_serialized(bytes: &[u8]) -> bool {
    matches!(bytes.get(8..20), Some([0, 0, 0, 9..=40, _, _, _, _, 0 | 1, 0, 0, 0]))
}

pub(super) fn scan(file: &File, bytes: &[u8], facts: &mut Facts) -> Result<(), Refusal> {
    strings(file, bytes, facts);
    let unknown = || Refusal::opaque("it is damaged, or in a binary form that is not known");
    for guid in externals(bytes).ok_or_else(unknown)? {
        if guid[..8] != [0; 8] {
            facts.refer(guid::target(&text(guid)), EdgeKind::Hard, 0).uncertain().may_cycle();
        }
    }
    Ok(())
}

/// Each byte has its low digit first.
fn text(guid: &[u8]) -> String {
    guid.iter().fold(String::new(), |mut text, byte| {
        _ = write!(text, "{:02x}", byte.rotate_left(4));
        text
    })
}

fn externals(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut cursor = Cursor::new(bytes, 4);
    cursor.is_big_endian = true;
    let (mut length, version) = (u64::from(cursor.u32()?), cursor.u32()?);
    let is_big_endian = cursor.take(8)?[4] == 1;
    if version >= 22 {
        (_, length, _) = (cursor.u32()?, cursor.u64()?, cursor.take(16)?);
    }
    // 10 to 13 were in previews only.
    if length > bytes.len() as u64 || !matches!(version, 9 | 14..=23) {
        return None;
    }
    cursor.is_big_endian = is_big_endian;
    let (editor, _platform) = (cursor.terminated()?, cursor.u32()?);
    editor.first().filter(|first| first.is_ascii_digit())?;
    if version == 9 {
        skip_old_tables(&mut cursor)?
    } else {
        skip_tables(&mut cursor, version)?
    }
    let count = cursor.u32()?;
    let external = |_| {
        let (_name, guid, kind) = (cursor.terminated()?, cursor.take(16)?, cursor.u32()?);
        cursor.terminated().filter(|_| kind <= 3).map(|_| guid)
    };
    (0..count).map(external).collect()
}

/// Skips the types, the objects and the scripts.
fn skip_tables(cursor: &mut Cursor, version: u32) -> Option<()> {
    let since = |first: u32, bytes: usize| if version >= first { bytes } else { 0 };
    let has_trees = cursor.take(1)? != [0];
    for _ in 0..cursor.u32().filter(|&types| types > 0)? {
        let class = cursor.u32()?;
        let is_script =
            if version < 16 { class.cast_signed() < 0 } else { class == MONO_BEHAVIOUR };
        cursor.take(since(16, 1) + since(17, 2) + if is_script { 32 } else { 16 })?;
        if has_trees {
            let (nodes, names) = (cursor.u32()? as usize, cursor.u32()? as usize);
            cursor.take(nodes.checked_mul(24 + since(19, 8))?.checked_add(names)?)?;
            if version >= 21 {
                cursor.counted(4)?;
            }
        }
    }
    let object = match version {
        14 => 24,
        15 => 25,
        16 => 23,
        _ => 20 + since(22, 4),
    };
    for size in [object, 12] {
        for _ in 0..cursor.u32()? {
            cursor.align();
            cursor.take(size)?;
        }
    }
    Some(())
}

/// Unity 4 has each type as a tree of named fields.
fn skip_old_tables(cursor: &mut Cursor) -> Option<()> {
    for _ in 0..cursor.u32().filter(|&types| types > 0)? {
        cursor.u32()?;
        let mut fields = 1u64;
        while fields > 0 {
            let (_type, _name) = (cursor.terminated()?, cursor.terminated()?);
            cursor.take(20)?;
            fields = fields - 1 + u64::from(cursor.u32()?);
        }
    }
    let has_long_ids = cursor.u32()? != 0;
    cursor.counted(if has_long_ids { 24 } else { 20 }).map(drop)
}

/// Paths and GUIDs in the objects' strings, each of which follows its length.
fn strings(file: &File, bytes: &[u8], facts: &mut Facts) {
    let string = |at: usize| {
        let text = Cursor::new(bytes, at.checked_sub(4)?).counted(1)?;
        str::from_utf8(text.get(..2048).map_or(text, |_| &[])).ok().filter(|text| !text.is_empty())
    };
    for (at, path) in memmem::find_iter(bytes, "Assets/").filter_map(|at| Some((at, string(at)?))) {
        if file.name() != build::SETTINGS {
            yaml::path(file, path, 0, facts);
        } else if at >= 8 && bytes[at - 8] != 0 {
            // That byte is `enabled`.
            build::scene(Target::path(file.at_home(path)), 0, facts);
        }
    }
    let is_group = memmem::find(bytes, b"m_SerializeEntries\0").is_some();
    if is_group {
        facts.root();
    }
    for at in memmem::find_iter(bytes, &[guid::LENGTH as u8, 0, 0, 0]) {
        if let Some(guid) = string(at + 4).filter(|text| guid::is_guid(text)) {
            facts.refer(guid::target(guid), EdgeKind::Soft, 0).optional();
        }
    }
}
