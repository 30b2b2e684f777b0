//! What a buffer's URI stands for: embedded bytes, or a file.

use alloc::{string::String, vec::Vec};
use std::path::{Path, PathBuf};

use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::error::{Error, refuse};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes of a `data:` URI, whatever its media type.
pub(super) fn data(uri: &str) -> Result<Vec<u8>, Error> {
    let Some((header, payload)) = uri.split_once(',') else {
        refuse!("its data: URI has no comma before the data");
    };
    let mut bytes: Vec<u8> = percent_decode_str(payload).collect();
    if !header.rsplit(';').next().is_some_and(|last| last.trim().eq_ignore_ascii_case("base64")) {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(bytes).or_else(|error| refuse!("its data: URI is not valid base64: {error}"))
}

/// The file that `uri` names. Some exporters do not encode, so a `%` may also be just that.
pub(super) fn path(uri: &str, folder: Option<&Path>) -> Result<PathBuf, Error> {
    let decoded: Vec<u8> = percent_decode_str(uri).collect();
    let decoded = String::from_utf8(decoded)
        .unwrap_or_else(|latin1| latin1.as_bytes().iter().copied().map(char::from).collect());
    let [decoded, literal] = [&decoded, uri].map(|text| text.replace('\\', "/"));
    // On Windows, a path that starts with two slashes names another machine.
    if decoded.contains("://") || decoded.starts_with("//") {
        return Err(Error::io("only local paths are read; save it beside the model and name that"));
    }
    let Some(folder) = folder else {
        return Err(Error::io("it is an external file, but no folder was given to look in"));
    };
    let (decoded, literal) = (folder.join(decoded), folder.join(literal));
    Ok(if !decoded.exists() && literal.exists() { literal } else { decoded })
}
