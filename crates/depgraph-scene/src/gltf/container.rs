//! From a file's bytes to its JSON text and its binary chunk.

use alloc::{borrow::Cow, string::String};

use super::error::{Error, refuse};
use super::json::quote_non_finite;

pub(super) struct Container<'a> {
    pub json: Cow<'a, str>,
    pub binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    pub fn split(bytes: &'a [u8]) -> Result<Self, Error> {
        refuse_lfs_pointer(bytes)?;
        let (json, binary) = if bytes.starts_with(b"glTF") { glb(bytes)? } else { (bytes, None) };
        if json.iter().take(4).any(|&byte| byte == 0)
            && json.iter().take(4).any(|&byte| byte == b'{')
        {
            refuse!("the JSON is UTF-16; glTF requires UTF-8");
        }
        let json =
            String::from_utf8_lossy(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json));
        let json = quote_non_finite(trim_padding(json));
        match json.trim_start().chars().next() {
            Some('{') => Ok(Self { json, binary }),
            None if bytes.is_empty() => refuse!("the file is empty"),
            _ if b"glTF".starts_with(bytes) => refuse!("truncated GLB: it ends in its header"),
            _ => {
                let start: String = json.trim_start().chars().take(16).collect();
                refuse!(
                    "not a glTF file: it starts with {start:?}, not a GLB header or JSON object"
                )
            }
        }
    }
}

pub(super) fn refuse_lfs_pointer(start: &[u8]) -> Result<(), Error> {
    if start.starts_with(b"version https://git-lfs") {
        refuse!("this is a Git LFS pointer, not the content; run `git lfs pull`");
    }
    Ok(())
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// The first JSON chunk and the first binary chunk.
fn glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Error> {
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        refuse!("truncated GLB: it ends in its header");
    };
    match version {
        2 => {}
        1 => refuse!("this is a glTF 1.0 GLB; convert it to glTF 2.0"),
        _ => refuse!("GLB version {version} is not supported; export it as glTF 2.0"),
    }
    if bytes.len() < length {
        refuse!("truncated GLB: its header declares {length} bytes, but it has {}", bytes.len());
    }
    let (mut json, mut binary) = (None, None);
    let mut offset = 12;
    while offset + 8 <= length && (json.is_none() || binary.is_none()) {
        let (header, rest) = bytes[offset..].split_at(8);
        let chunk = word(header, 0).and_then(|size| rest.get(..size));
        match (&header[4..], chunk) {
            (b"JSON", Some(_)) => json = json.or(chunk),
            (b"BIN\0", Some(_)) => binary = binary.or(chunk),
            (b"JSON" | b"BIN\0", None) => {
                refuse!("truncated GLB: the chunk at byte {offset} runs past the end of the file")
            }
            _ => {}
        }
        // What is neither chunk is padding, or an extension's affair.
        let Some(chunk) = chunk else { break };
        offset += 8 + chunk.len();
    }
    let Some(json) = json else { refuse!("the GLB has no JSON chunk") };
    Ok((json, binary))
}

fn trim_padding(text: Cow<'_, str>) -> Cow<'_, str> {
    let len = text.trim_end_matches(|c: char| c <= ' ').len();
    match text {
        Cow::Borrowed(text) => text[..len].into(),
        Cow::Owned(mut text) => {
            text.truncate(len);
            text.into()
        }
    }
}
