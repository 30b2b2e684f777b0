//! Reading and writing files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Capture, Error, format};

/// How much is read before deciding whether the rest is worth reading.
const HEAD_BYTES: u64 = 4096;

/// Reads a file that [`save`] wrote, in this release or an earlier one.
pub fn open(path: impl AsRef<Path>) -> Result<Capture, Error> {
    let path = path.as_ref();
    let bytes = read(path).map_err(|cause| Error::io("read", path, &cause))?;
    format::from_bytes(&bytes).map_err(|error| error.in_file(path))
}

/// Writes [`to_bytes`](crate::to_bytes) to a file, whole or not at all. A link is followed, and a
/// device, a pipe or a stream such as `/dev/stdout` is written in place.
pub fn save(capture: &Capture, path: impl AsRef<Path>) -> Result<(), Error> {
    write_file(path, &format::to_bytes(capture))
}

/// Writes any bytes as [`save`] does.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    let path = path.as_ref();
    depgraph_file::write_file(path, bytes).map_err(|cause| Error::io("write", path, &cause))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(HEAD_BYTES).read_to_end(&mut bytes)?;
    // A foreign file may be huge, or a device that never ends.
    if format::content(&bytes).first().is_none_or(|&first| first == b'{') {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
