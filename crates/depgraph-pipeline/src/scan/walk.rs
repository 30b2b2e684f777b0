//! Listing a project's files.
//!
//! No link is followed, so no loop can form and no file is listed twice. A reference through a
//! link is taken to where the link leads.

use std::fs::{self, DirEntry};
use std::io;

use super::home::{self, Home};
use super::listing::{Entry, Listing, Presence};
use crate::base::path::child;
use crate::base::stamp::Stamp;
use crate::base::{Code, Error, Problem, Progress, Severity, path};
use crate::scan::Workspace;
use crate::walk::{self, Item};

pub(super) fn walk(project: &Workspace, progress: &dyn Progress) -> Result<Listing, Error> {
    progress.begin("listing", 0);
    fs::read_dir(project.folder()).map_err(|cause| Error::io("list", project.folder(), &cause))?;
    let mut all = Listing::default();
    let visits = walk::walk(
        project.folder(),
        (String::new(), Home::loose()),
        |folder, home, items, deeper| {
            let mut visit = Visit { project, found: Listing::default(), deeper };
            if let Err(cause) = items.and_then(|items| visit.folder(folder, items, &home)) {
                visit.unreadable(folder, format!("cannot list the folder: {cause}"));
                visit.found.closed.push((folder.to_owned(), home));
            }
            progress.advance(visit.found.entries.len() as u64);
            visit.found
        },
    );
    for found in visits {
        all.entries.extend(found.entries);
        all.folders.extend(found.folders);
        all.links.extend(found.links);
        all.closed.extend(found.closed);
        all.problems.extend(found.problems);
    }
    all.sort();
    Ok(all)
}

struct Visit<'a> {
    project: &'a Workspace,
    found: Listing,
    deeper: &'a mut Vec<(String, Home)>,
}

impl Visit<'_> {
    fn folder(&mut self, folder: &str, mut items: Vec<Item>, outer: &Home) -> io::Result<()> {
        let place = self.project.folder().join(folder);
        for item in items.extract_if(.., |item| item.is_garbled) {
            self.unreadable(
                &child(folder, &item.name),
                "its name is not UTF-8, so it is left out".to_owned(),
            );
        }
        let names: Vec<_> = items.iter().map(|item| item.name.as_str()).collect();
        if !folder.is_empty() && home::is_marked(&names) {
            return Ok(());
        }
        let home = outer.of(folder, &names, || {
            let mut assets = fs::read_dir(place.join("Assets")).into_iter().flatten().flatten();
            assets.any(|item| item.file_name().as_encoded_bytes().ends_with(b".meta"))
        });
        for Item { name, entry: item, .. } in &items {
            match self.item(folder, name, item, &home) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                // It was deleted just now.
                _ => {}
            }
        }
        self.found.folders.insert(folder.to_owned(), home);
        Ok(())
    }

    fn item(&mut self, folder: &str, name: &str, item: &DirEntry, home: &Home) -> io::Result<()> {
        let (kind, path) = (item.file_type()?, child(folder, name));
        let is_ignored = || self.project.config.ignore.iter().any(|glob| glob.matches(&path));
        if home.hides(folder, name, kind.is_dir()) || is_ignored() {
        } else if kind.is_dir() {
            self.deeper.push((path, home.clone()));
        } else if kind.is_file() {
            let presence = Presence::OnDisk(Stamp::of(&item.metadata()?, || item.path()));
            self.found.entries.push(Entry::new(path, home.clone(), presence));
        } else if let Some(target) = kind.is_symlink().then(|| self.project.locate(&path)).flatten()
        {
            if path::is_outside(&target) {
                let message = "the link leaves the project, and is not followed".to_owned();
                let problem = Problem::error(Code::OutsideProject, &path, 0, &path, message);
                self.found.problems.push(problem.with(Severity::Warning));
            }
            self.found.links.insert(path, target);
        }
        Ok(())
    }

    fn unreadable(&mut self, file: &str, message: String) {
        let problem = Problem::error(Code::Unreadable, file, 0, "", message);
        self.found.problems.push(problem.with(Severity::Warning));
    }
}
