//! What a file holds, as SHA-256: the hash that the Remote Execution API asks for.

use std::fmt;
use std::fs::{File, Metadata};
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    #[cfg(feature = "remote")]
    pub fn parse(hex: &str) -> Option<Self> {
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let bytes = hex
            .as_bytes()
            .chunks(2)
            .map(|it| Some((digit(it[0])? * 16 + digit(*it.get(1)?)?) as u8));
        Some(Self(bytes.collect::<Option<Vec<_>>>()?.try_into().ok()?))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Content {
    pub digest: Digest,
    pub bytes: u64,
    pub is_executable: bool,
}

impl Content {
    pub fn of(bytes: &[u8]) -> Self {
        Self { digest: Digest::of(bytes), bytes: bytes.len() as u64, is_executable: false }
    }

    /// Hashes an open file, passing its bytes on to `copy`.
    pub fn read(file: &mut File, metadata: &Metadata, copy: &mut impl Write) -> io::Result<Self> {
        let (mut hasher, mut bytes) = (Sha256::new(), 0);
        let mut buffer = vec![0; metadata.len().clamp(512, 1 << 17) as usize];
        loop {
            match file.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => {
                    hasher.update(&buffer[..count]);
                    copy.write_all(&buffer[..count])?;
                    bytes += count as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        let digest = Digest(hasher.finalize().into());
        Ok(Self { digest, bytes, is_executable: is_executable(metadata) })
    }
}

#[cfg(unix)]
pub(super) fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0
}

#[cfg(not(unix))]
pub(super) fn is_executable(_: &Metadata) -> bool {
    false
}

/// The first 64 bits of a digest: enough to tell that one file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark(pub u64);

impl Mark {
    /// Of a file that is not there.
    pub const ABSENT: Self = Self(0);
    /// Of a file whose content is not known.
    pub const UNKNOWN: Self = Self(1);
    pub const FOLDER: Self = Self(2);
    /// Of a file that we may not read, and so neither may a step.
    pub const DENIED: Self = Self(3);

    pub fn of(content: Option<&Content>) -> Self {
        let first = content.and_then(|content| content.digest.0.first_chunk());
        first.map_or(Self::ABSENT, |first| Self(u64::from_le_bytes(*first).max(4)))
    }
}
