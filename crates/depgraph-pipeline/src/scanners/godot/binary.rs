//! Scenes and resources in binary: `.scn`, `.res` and the like, compressed or not.

use std::io::Read;

use depgraph_assets::EdgeKind;
use memchr::memmem;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::{paths, resource};
use crate::scanner::{Facts, File, Refusal};
use crate::scanners::cursor::Cursor;

/// What Godot saves some types as, beside `.res`.
#[rustfmt::skip]
pub(super) const EXTENSIONS: &[&str] = &[
    "anim", "atlastex", "curvetex", "cubemap", "font", "fontdata", "largetex", "lmbake", "material",
    "mesh", "meshlib", "meshtex", "multimesh", "occ", "phymat", "shape", "stylebox", "tex", "theme",
    "vs", "world",
];

const MOST_UNPACKED: usize = 1 << 30;
const HAS_UIDS: u32 = 2;
const HAS_SCRIPT_CLASS: u32 = 8;
const STRING_VARIANT: u32 = 5;

pub(super) fn is_resource(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RSRC") || bytes.starts_with(b"RSCC")
}

pub(super) fn scan(file: &File, bytes: &[u8], facts: &mut Facts) -> Result<(), Refusal> {
    let read = match bytes.split_at_checked(4) {
        Some((b"RSRC", body)) => read(file, body, facts),
        Some((b"RSCC", body)) => unpack(body).and_then(|body| read(file, &body, facts)),
        _ => None,
    };
    read.ok_or_else(|| Refusal::opaque("it is damaged, or in a binary form that is not known"))
}

/// Blocks of Zstandard, after a table of their sizes.
fn unpack(bytes: &[u8]) -> Option<Vec<u8>> {
    const ZSTANDARD: u32 = 2;
    let mut cursor = Cursor::new(bytes, 0);
    cursor.u32().filter(|&mode| mode == ZSTANDARD)?;
    let block = cursor.u32()? as usize;
    let total = Some(cursor.u32()? as usize).filter(|&total| total <= MOST_UNPACKED)?;
    let mut sizes = Cursor::new(cursor.take((total.checked_div(block)? + 1) * 4)?, 0);
    let (mut body, mut decoder) = (Vec::new(), FrameDecoder::new());
    while body.len() < total {
        let packed = cursor.take(sizes.u32()? as usize)?;
        let stream = StreamingDecoder::new_with_decoder(packed, &mut decoder).ok()?;
        stream.take(block.min(total - body.len()) as u64).read_to_end(&mut body).ok()?;
    }
    Some(body)
}

fn read(file: &File, body: &[u8], facts: &mut Facts) -> Option<()> {
    let mut cursor = Cursor::new(body, 0);
    let has_uids = header(&mut cursor, facts)?;
    let names = (0..cursor.u32()?).map(|_| string(&mut cursor)).collect::<Option<Vec<_>>>()?;
    for _ in 0..cursor.u32()? {
        let (_type, path) = (string(&mut cursor)?, string(&mut cursor)?);
        let uid = if has_uids { uid_text(cursor.u64()?) } else { None };
        facts.refer(paths::uid_or_path(file, uid.as_deref(), path), EdgeKind::Hard, 0);
    }
    for _ in 0..cursor.u32().filter(|&resources| resources > 0)? {
        let (_path, _offset) = (string(&mut cursor)?, cursor.u64()?);
    }
    values(file, cursor.rest(), &names, facts);
    (body.ends_with(b"RSRC") && !cursor.is_big_endian).then_some(())
}

/// Gives whether references have uids. Godot 3 has zeros where 4 has its flags and uid.
fn header(cursor: &mut Cursor, facts: &mut Facts) -> Option<bool> {
    cursor.is_big_endian = cursor.u32()? != 0;
    let [_has_doubles, major, _minor, _format] = [(); 4].map(|()| cursor.u32());
    major.filter(|major| (2..=4).contains(major))?;
    let (_type, _import_data) = (string(cursor)?, cursor.u64()?);
    let (flags, uid) = (cursor.u32()?, cursor.u64()?);
    if flags & HAS_SCRIPT_CLASS != 0 {
        string(cursor)?;
    }
    cursor.take(11 * 4)?;
    if let Some(uid) = uid_text(uid).filter(|_| flags & HAS_UIDS != 0) {
        facts.define(uid, 0);
    }
    Some(flags & HAS_UIDS != 0)
}

/// Searches the properties for strings, which spares knowing every version's every type.
fn values(file: &File, bytes: &[u8], names: &[&str], facts: &mut Facts) {
    let mut code = Vec::new();
    for key in ["script/source", "code"] {
        let Some(index) = names.iter().position(|&name| name == key) else { continue };
        let start = [index as u32, STRING_VARIANT].map(u32::to_le_bytes).concat();
        for at in memmem::find_iter(bytes, &start) {
            if let Some(source) = string(&mut Cursor::new(bytes, at + start.len())) {
                resource::property(file, key, source, 0, facts);
                code.push(at..at + start.len() + 4 + source.len());
            }
        }
    }
    code.sort_unstable_by_key(|range| range.start);
    let mut done = 0;
    for colon in memmem::find_iter(bytes, "://") {
        let before = &code[..code.partition_point(|range| range.start <= colon)];
        if colon < done + 3 || before.last().is_some_and(|range| range.contains(&colon)) {
            continue;
        }
        // The last byte of a string's length is zero, like the byte that ends the string.
        let start = memchr::memrchr(0, &bytes[..colon]).map_or(0, |zero| zero + 1);
        done = memchr::memchr(0, &bytes[colon..]).map_or(bytes.len(), |zero| colon + zero);
        resource::property(file, "", &String::from_utf8_lossy(&bytes[start..done]), 0, facts);
    }
}

fn string<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    Some(str::from_utf8(cursor.counted(1)?).ok()?.trim_end_matches('\0'))
}

/// In base 34: Godot's digits lack `z` and `9`. A negative id is none.
fn uid_text(mut id: u64) -> Option<String> {
    i64::try_from(id).ok().filter(|&id| id > 0)?;
    let mut text = String::from(paths::UID);
    while id > 0 {
        let digit = b"abcdefghijklmnopqrstuvwxy012345678"[(id % 34) as usize];
        text.insert(paths::UID.len(), digit.into());
        id /= 34;
    }
    Some(text)
}
