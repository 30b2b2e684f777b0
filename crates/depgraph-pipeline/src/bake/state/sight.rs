//! What was seen at a path.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::SystemTime;

use crate::bake::digest::{Content, Mark};
use crate::stamp::Stamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    /// This bake has not looked. The rest of the sight is from an earlier one.
    #[default]
    Unseen,
    /// Nothing is there, or no regular file.
    Absent,
    Present,
    Unreadable(ErrorKind),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sight {
    pub presence: Presence,
    pub stamp: Stamp,
    pub content: Content,
    /// Whether the same stamp proves the same content.
    pub is_settled: bool,
}

impl Sight {
    pub fn absent() -> Self {
        Self { presence: Presence::Absent, ..Self::default() }
    }

    pub fn content(&self) -> Option<&Content> {
        (self.presence == Presence::Present).then_some(&self.content)
    }

    pub fn mark(&self) -> Mark {
        match self.presence {
            Presence::Unseen | Presence::Unreadable(_) => Mark::UNKNOWN,
            Presence::Absent | Presence::Present => Mark::of(self.content()),
        }
    }

    /// Says why a file has no content. `absence` goes before its path if it is not there.
    pub fn lack(&self, path: &str, absence: &str) -> String {
        match self.presence {
            Presence::Unreadable(kind) => format!("cannot read {path}: {kind}"),
            _ => format!("{absence} {path}"),
        }
    }

    /// Whether nothing was written between two sights.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.mark(), self.stamp) == (other.mark(), other.stamp)
    }

    /// Looks again, and reads the file unless its stamp proves it unchanged.
    pub fn renewed(&self, file: &Path) -> Self {
        self.again(file, self.is_settled)
    }

    /// Likewise, but trusts a recent stamp: for where [`renewed`](Self::renewed) follows.
    pub fn glanced(&self, file: &Path) -> Self {
        self.again(file, self.is_settled || self.presence == Presence::Present)
    }

    fn again(&self, file: &Path, trusts_stamp: bool) -> Self {
        let read = fs::metadata(file).and_then(|metadata| {
            if !metadata.is_file() {
                Ok(Self::absent())
            } else if trusts_stamp && Stamp::of(&metadata) == self.stamp {
                Ok(Self { presence: Presence::Present, ..*self })
            } else {
                Self::read(file)
            }
        });
        read.unwrap_or_else(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                Self::absent()
            }
            kind => Self { presence: Presence::Unreadable(kind), ..Self::default() },
        })
    }

    /// The stamp is taken first, so a write during the read leaves it out of date.
    fn read(path: &Path) -> io::Result<Self> {
        let (now, mut file) = (SystemTime::now(), File::open(path)?);
        let metadata = file.metadata()?;
        let (stamp, content) =
            (Stamp::of(&metadata), Content::read(&mut file, &metadata, &mut io::sink())?);
        Ok(Self { presence: Presence::Present, stamp, content, is_settled: stamp.is_settled(now) })
    }
}
