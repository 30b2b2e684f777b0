//! Holding a build against the plan.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use zip::ZipArchive;

use super::Packing;
use crate::base::path::{self, composed};
use crate::base::{Error, ErrorKind, Progress};
use crate::walk;

/// How a build differs from its packages. Each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The packages that it was held against.
    pub packages: Vec<String>,
    /// The files that it lacks.
    pub missing: Vec<String>,
    /// The files that it should not hold.
    pub extra: Vec<String>,
    /// The files whose content is not the project's, or is damaged.
    pub changed: Vec<String>,
}

impl Verdict {
    /// Whether nothing differs.
    pub fn is_clean(&self) -> bool {
        self.missing.is_empty() && self.extra.is_empty() && self.changed.is_empty()
    }
}

impl Packing<'_> {
    /// Holds a zip file or a folder against one package. With none named, that is the one whose
    /// name the build has, or else all the released ones together. A build may leave out sidecars,
    /// add licences and READMEs, and keep all its files in one top folder.
    pub fn verify(
        &self,
        build: impl AsRef<Path>,
        package: Option<&str>,
        progress: &dyn Progress,
    ) -> Result<Verdict, Error> {
        self.require_baked(false)?;
        let build = build.as_ref();
        let unreadable = |cause: io::Error| Error::io("read", build, &cause);
        let all = || self.plan.packages.iter();
        let is_its_name =
            |name: &&str| [build.file_name(), build.file_stem()].contains(&Some(name.as_ref()));
        let name = package.or_else(|| all().map(|it| it.name.as_str()).find(is_its_name));
        let packages: Vec<_> =
            all().filter(|it| name.map_or(it.is_released, |name| it.name == name)).collect();
        if let (Some(name), []) = (name, &*packages) {
            return Err(Error::new(ErrorKind::NotFound, format!("there is no package `{name}`")));
        }
        let allowed = packages.iter().flat_map(|package| self.contents(package));
        let allowed: BTreeMap<_, _> = allowed.map(|(path, file)| (composed(path), file)).collect();
        let needed =
            packages.iter().flat_map(|package| &package.files).filter_map(|asset| asset.file());
        let mut missing: BTreeSet<_> = needed.collect();

        let mut opened = Build::open(build).map_err(unreadable)?;
        let mut held = opened.paths(build).map_err(unreadable)?;
        // Finder adds these to what it zips or shows.
        held.iter_mut()
            .filter(|it| it.starts_with("__MACOSX/") || path::name(it) == ".DS_Store")
            .for_each(String::clear);
        let top = top_folder(&held, |path| allowed.contains_key(&composed(path)));
        let mut verdict = Verdict {
            packages: packages.iter().map(|it| it.name.clone()).collect(),
            ..Verdict::default()
        };
        progress.begin("verifying", held.len() as u64);
        for (number, whole) in held.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
            let path = path::below(whole, top).unwrap_or(whole);
            if let Some(file) = allowed.get(&composed(path)) {
                missing.remove(file);
                let original = self.scan.project.folder().join(file);
                let original =
                    File::open(original).map_err(|cause| Error::io("read", file, &cause))?;
                let mut copy = opened
                    .read(build, number, whole)
                    .map_err(|cause| Error::io("read", build.join(whole), &cause))?;
                if !is_same(original, &mut copy).unwrap_or(false) {
                    verdict.changed.push(path.to_owned());
                }
            } else if let (super::DATABASE, [package]) = (path, &*packages) {
                let copy = opened
                    .read(build, number, whole)
                    .map_err(|cause| Error::io("read", build.join(whole), &cause))?;
                if !is_same(self.database(package, &())?.as_bytes(), copy).unwrap_or(false) {
                    verdict.changed.push(path.to_owned());
                }
            } else if !crate::scanners::is_paperwork(path) || self.scan.project.forbids(path) {
                verdict.extra.push(path.to_owned());
            }
            progress.advance(1);
        }
        verdict.missing = missing.into_iter().map(str::to_owned).collect();
        verdict.extra.sort();
        verdict.changed.sort();
        Ok(verdict)
    }
}

/// The one folder that holds everything, if the paths make sense only without it.
fn top_folder(paths: &[String], is_known: impl Fn(&str) -> bool) -> &str {
    let mut files = paths.iter().filter(|path| !path.is_empty());
    let top = files.clone().next().and_then(|path| path.split_once('/')).map_or("", |(top, _)| top);
    if files.all(|path| !is_known(path) && path::below(path, top).is_some()) { top } else { "" }
}

enum Build {
    Folder,
    Zip(ZipArchive<BufReader<File>>),
}

impl Build {
    fn open(path: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder);
        }
        let archive = ZipArchive::new(BufReader::new(File::open(path)?));
        let archive = archive
            .map_err(|cause| io::Error::other(format!("it is no whole zip file ({cause})")))?;
        if count_entries(path, archive.central_directory_start())? > archive.len() {
            return Err(io::Error::other(
                "it has two entries of one name, and readers differ on which counts",
            ));
        }
        Ok(Self::Zip(archive))
    }

    /// By their numbers. A zip file's entry for a folder is empty.
    fn paths(&mut self, build: &Path) -> io::Result<Vec<String>> {
        let mut paths = Vec::new();
        if let Self::Zip(archive) = self {
            for number in 0..archive.len() {
                let entry = archive.by_index_raw(number)?;
                // Many tools write UTF-8 and do not say so.
                let name = str::from_utf8(entry.name_raw()).map(str::to_owned);
                let name = name.or_else(|_| entry.name().map(|name| name.to_string()))?;
                paths.push(if entry.is_dir() { String::new() } else { path::join("", &name) });
            }
            return Ok(paths);
        }
        Ok(walk::below(build, "")?.files)
    }

    fn read(&mut self, build: &Path, number: usize, path: &str) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Folder if !build.join(path).is_file() => Box::new(io::empty()),
            Self::Folder => Box::new(File::open(build.join(path))?),
            Self::Zip(archive) => Box::new(archive.by_index(number)?),
        })
    }
}

/// The library keeps one entry of each name, so this counts the headers of the central directory.
fn count_entries(path: &Path, start: u64) -> io::Result<usize> {
    let (mut file, mut header, mut count) = (BufReader::new(File::open(path)?), [0; 46], 0);
    file.seek(io::SeekFrom::Start(start))?;
    while file.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
        let lengths =
            header[28..34].as_chunks().0.iter().map(|&it| i64::from(u16::from_le_bytes(it)));
        file.seek_relative(lengths.sum())?;
        count += 1;
    }
    Ok(count)
}

/// It reads no more of the copy than the original's length, however far that would inflate.
fn is_same(mut original: impl Read, mut copy: impl Read) -> io::Result<bool> {
    const BLOCK: u64 = 1 << 16;
    let (mut a, mut b) = (Vec::new(), Vec::new());
    loop {
        a.clear();
        b.clear();
        (&mut original).take(BLOCK).read_to_end(&mut a)?;
        (&mut copy).take(BLOCK).read_to_end(&mut b)?;
        if a != b || a.is_empty() {
            return Ok(a == b);
        }
    }
}
