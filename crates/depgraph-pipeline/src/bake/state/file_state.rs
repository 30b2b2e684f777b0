//! What was seen at a path.
//!
//! A path that ends in a slash stands for the names in that folder, and one that ends in two for the
//! text of that link.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::SystemTime;

use crate::bake::digest::{Content, Digest, Mark};
use crate::base::stamp::Stamp;
use crate::base::{PACKAGES, STATE, set_aside};
use crate::walk;

/// The end of a path that stands for the text of a link.
pub const LINK: &str = "//";

/// The path that stands for the names in a folder.
pub fn listing_of(folder: &str) -> String {
    format!("{}/", if folder.is_empty() { "." } else { folder })
}

/// Whether a name is of what we, a file manager or a version control system leave in a folder.
pub fn is_noise(name: &str) -> bool {
    name.starts_with(STATE)
        || [set_aside::FOLDER, ".git", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"]
            .contains(&name)
}

/// The names in a folder that could matter to a tool, in order.
pub fn names(folder: &Path) -> io::Result<Vec<String>> {
    let has_packages = |it: &walk::Item| {
        it.entry.file_type().is_ok_and(|it| it.is_dir()) && it.entry.path().join(PACKAGES).exists()
    };
    Ok(walk::list(folder)?
        .into_iter()
        .filter(|it| !is_noise(&it.name) && !has_packages(it))
        .map(|it| it.name)
        .collect())
}

/// Whether a file's bytes are another's too.
pub fn is_link(file: &Path) -> bool {
    #[cfg(unix)]
    let is_hard = |it: &fs::Metadata| std::os::unix::fs::MetadataExt::nlink(it) > 1;
    #[cfg(not(unix))]
    let is_hard = |_: &fs::Metadata| false;
    file.symlink_metadata().is_ok_and(|it| it.is_symlink() || is_hard(&it))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    /// This bake has not looked. The rest of the seen is from an earlier one.
    #[default]
    Unseen,
    /// Nothing is there, or neither a regular file nor a folder.
    Absent,
    Folder,
    Present,
    Unreadable(ErrorKind),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileState {
    pub presence: Presence,
    pub stamp: Stamp,
    pub content: Content,
    /// Whether the same stamp proves the same content.
    pub is_settled: bool,
}

impl FileState {
    pub fn absent() -> Self {
        Self { presence: Presence::Absent, ..Self::default() }
    }

    pub fn content(&self) -> Option<&Content> {
        (self.presence == Presence::Present).then_some(&self.content)
    }

    pub fn mark(&self) -> Mark {
        match self.presence {
            Presence::Unseen => Mark::UNKNOWN,
            Presence::Unreadable(ErrorKind::PermissionDenied) => Mark::DENIED,
            Presence::Unreadable(_) => Mark::UNKNOWN,
            Presence::Folder => Mark::FOLDER,
            Presence::Absent | Presence::Present => Mark::of(self.content()),
        }
    }

    /// What a cache keeps of it. That is nothing for what is absent.
    pub fn digest(&self) -> Option<Digest> {
        let other = || {
            Some(self.mark()).filter(|&it| it != Mark::ABSENT).map(|it| Digest([it.0 as u8; 32]))
        };
        self.content().map(|content| content.digest).or_else(other)
    }

    /// Says why a file has no content. `absence` goes before its path if it is not there.
    pub fn lack(&self, path: &str, absence: &str) -> String {
        match self.presence {
            Presence::Unreadable(kind) => format!("cannot read {path}: {kind}"),
            _ => format!("{absence} {path}"),
        }
    }

    /// Whether nothing was written between two states.
    pub fn is_same(&self, other: &Self) -> bool {
        self.mark() == other.mark() && self.stamp.has_same_bytes(&other.stamp)
    }

    /// Looks again, and reads the file unless its stamp proves it unchanged.
    pub fn renewed(&self, file: &Path) -> Self {
        self.again(file, self.is_settled)
    }

    /// Likewise, but trusts a recent stamp: for where [`renewed`](Self::renewed) follows.
    pub fn glanced(&self, file: &Path) -> Self {
        self.again(file, self.is_settled || self.presence == Presence::Present)
    }

    /// Reads a file, and passes its bytes on.
    pub fn copied(file: &Path, copy: &mut impl Write) -> Self {
        Self::default().or_unreadable(file, false, copy)
    }

    fn again(&self, file: &Path, trusts_stamp: bool) -> Self {
        self.or_unreadable(file, trusts_stamp, &mut io::sink())
    }

    fn or_unreadable(&self, file: &Path, trusts_stamp: bool, copy: &mut impl Write) -> Self {
        self.look(file, trusts_stamp, copy).unwrap_or_else(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                Self::absent()
            }
            kind => Self { presence: Presence::Unreadable(kind), ..Self::default() },
        })
    }

    fn look(&self, file: &Path, trusts_stamp: bool, copy: &mut impl Write) -> io::Result<Self> {
        let holding = |bytes: &[u8]| Self {
            presence: Presence::Present,
            content: Content::of(bytes),
            ..Self::default()
        };
        let ending = file.as_os_str().as_encoded_bytes();
        if ending.ends_with(LINK.as_bytes()) {
            let target = fs::read_link(file.components().as_path());
            return Ok(
                target.map_or(Self::absent(), |it| holding(it.as_os_str().as_encoded_bytes()))
            );
        } else if ending.ends_with(b"/") {
            return Ok(holding(names(file)?.join("/").as_bytes()));
        }
        let metadata = fs::metadata(file)?;
        if !metadata.is_file() {
            Ok(Self {
                presence: if metadata.is_dir() { Presence::Folder } else { Presence::Absent },
                ..Self::default()
            })
        } else if trusts_stamp && Stamp::of(&metadata, || file) == self.stamp {
            Ok(Self { presence: Presence::Present, ..*self })
        } else {
            let read = Self::read(file, copy);
            #[cfg(windows)]
            let read = read.or_else(|cause| {
                crate::base::windows::reparse_data(file).map(|it| holding(&it)).map_err(|_| cause)
            });
            read
        }
    }

    /// The stamp is taken first, so a write during the read leaves it out of date.
    fn read(path: &Path, copy: &mut impl Write) -> io::Result<Self> {
        let (now, mut file) = (SystemTime::now(), File::open(path)?);
        let metadata = file.metadata()?;
        let (stamp, content) =
            (Stamp::of(&metadata, || path), Content::read(&mut file, &metadata, copy)?);
        Ok(Self { presence: Presence::Present, stamp, content, is_settled: stamp.is_settled(now) })
    }
}
