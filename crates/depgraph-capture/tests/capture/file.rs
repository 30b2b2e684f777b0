//! Saving to files, and opening them.

use std::fs;

use depgraph_capture::{ErrorKind, open, save};
use tempfile::tempdir;

use crate::fixture::{game, hostile};

#[test]
fn saving_replaces_the_file_and_leaves_nothing_else() {
    let folder = tempdir().unwrap();
    let (path, old) = (folder.path().join("frame.json"), folder.path().join("old.json"));
    save(&hostile(), &path).unwrap();
    fs::hard_link(&path, &old).unwrap();
    save(&game(), &path).unwrap();
    assert_eq!(open(&path), Ok(game()));
    assert_eq!(open(&old), Ok(hostile()), "the old file was written in place");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn errors_name_the_file() {
    let folder = tempdir().unwrap();
    let (missing, empty) = (folder.path().join("no/frame.json"), folder.path().join("frame.json"));
    fs::write(&empty, "").unwrap();
    for (error, kind) in [
        (save(&game(), &missing).unwrap_err(), ErrorKind::Io),
        (save(&game(), empty.join("")).unwrap_err(), ErrorKind::Io),
        (open(&missing).unwrap_err(), ErrorKind::Io),
        (open(&empty).unwrap_err(), ErrorKind::Truncated),
    ] {
        assert_eq!(error.kind(), kind);
        assert!(error.to_string().contains("frame.json"), "{error}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_keeps_the_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempdir().unwrap();
    let (link, real) = (folder.path().join("link"), folder.path().join("real"));
    symlink("real", &link).unwrap();
    save(&hostile(), &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    save(&game(), &link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(open(&real), Ok(game()));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn an_open_stream_is_written_in_place() {
    use std::io::{Read, pipe};
    use std::os::fd::AsRawFd;
    let (mut reader, writer) = pipe().unwrap();
    let mut redirected = tempfile::NamedTempFile::new().unwrap();
    for stream in [writer.as_raw_fd(), redirected.as_raw_fd()] {
        save(&game(), format!("/dev/fd/{stream}")).unwrap();
    }
    drop(writer);
    for stream in [&mut reader as &mut dyn Read, &mut redirected] {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        assert_eq!(depgraph_capture::from_bytes(&bytes), Ok(game()));
    }
}

#[cfg(unix)]
#[test]
fn a_foreign_file_with_no_end_is_refused() {
    assert_eq!(open("/dev/zero").unwrap_err().kind(), ErrorKind::Foreign);
}
