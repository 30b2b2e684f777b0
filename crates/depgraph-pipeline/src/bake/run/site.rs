//! The place where a step writes: cleared before it runs, and searched after.

use std::fs;
use std::path::Path;

use foldhash::HashMap;

use super::report::Report;
use super::{Action, Input, depfile};
use crate::bake::listing::walk;
use crate::bake::state::Sight;
use crate::bake::sweep::{aside, move_file, prune, remove, set_aside};
use crate::stamp::Stamp;
use crate::{Error, path, text};

/// Errors are worded to follow a step's name.
pub struct Site<'a> {
    root: &'a Path,
    action: &'a Action,
    /// Whether a path in the `out_dir` is this step's, and not that of another inside it.
    is_own: &'a dyn Fn(&str) -> bool,
    /// What was in the `out_dir`, apart from the step's old outputs.
    pub bystanders: HashMap<String, Option<Stamp>>,
    /// Files that no bake had made, and that the step may write over.
    strangers: Vec<Stranger>,
}

#[derive(Clone)]
pub struct Stranger {
    pub path: String,
    /// Where it is kept.
    pub aside: String,
}

fn failed<'a>(verb: &'a str, path: &'a str) -> impl FnOnce(std::io::Error) -> String + 'a {
    move |cause| format!("cannot {verb} {path}: {cause}")
}

impl<'a> Site<'a> {
    /// Sets aside what is in the way and not among the `old` outputs.
    pub fn enter(
        root: &'a Path,
        action: &'a Action,
        old: &[String],
        is_own: &'a dyn Fn(&str) -> bool,
    ) -> Result<Self, String> {
        let (bystanders, strangers) = Default::default();
        let mut site = Self { root, action, is_own, bystanders, strangers };
        for path in action.outputs.iter().chain(&action.depfile).filter(|it| !old.contains(it)) {
            let aside = set_aside(root, path).map_err(failed("move", path))?;
            site.strangers.extend(aside.map(|aside| Stranger { path: path.clone(), aside }));
        }
        site.bystanders = site.contents()?.collect();
        old.iter().for_each(|output| _ = site.bystanders.remove(output));
        // These stay where they are, as most steps leave them be.
        for path in site.bystanders.keys().filter(|it| is_own(it) && root.join(it).is_file()) {
            let aside = aside(root, path);
            fs::create_dir_all(root.join(path::folder(&aside)))
                .and_then(|()| fs::copy(root.join(path), root.join(&aside)))
                .map_err(failed("copy", path))?;
            site.strangers.push(Stranger { path: path.clone(), aside });
        }
        Ok(site)
    }

    fn contents(&self) -> Result<impl Iterator<Item = (String, Option<Stamp>)> + use<'a>, String> {
        let (root, folder) = (self.root, self.action.out_dir.as_deref());
        let files = folder
            .map(|it| walk(root, it).map(|below| below.files).map_err(failed("list", it)))
            .transpose()?;
        Ok(files.into_iter().flatten().map(move |file| {
            let stamp = fs::symlink_metadata(root.join(&file)).ok().map(|it| Stamp::of(&it));
            (file, stamp)
        }))
    }

    /// Removes the old outputs, so that none can pass for new.
    pub fn clear(&self, old: &[String]) -> Result<(), String> {
        old.iter().chain(&self.action.depfile).try_for_each(|file| self.discard(file))
    }

    /// Gives a tool the folders that it would have in a clean bake, and no other empty ones.
    pub fn prepare(&self) -> Result<(), String> {
        let Action { outputs, out_dir, depfile, .. } = self.action;
        if let Some(top) = out_dir {
            let inner = walk(self.root, top).map_err(failed("list", top))?.folders;
            let inner = inner.iter().rev().filter(|folder| (self.is_own)(folder));
            inner.for_each(|folder| _ = fs::remove_dir(self.root.join(folder)));
        }
        let files = outputs.iter().chain(depfile).map(|file| path::folder(file));
        let mut folders: Vec<_> = files.chain(out_dir.as_deref()).collect();
        folders.dedup();
        folders.retain(|folder| !self.root.join(folder).is_dir());
        let make =
            |it| fs::create_dir_all(self.root.join(it)).map_err(failed("make the folder", it));
        folders.into_iter().try_for_each(make)
    }

    fn discard(&self, file: &str) -> Result<(), String> {
        remove(self.root, file).map_err(failed("remove", file))?;
        if let Some(out_dir) = &self.action.out_dir {
            prune(self.root, file, |it| path::below(it, out_dir).is_some() && (self.is_own)(it));
        }
        Ok(())
    }

    /// A file that was in the `out_dir`, and that the tool may have taken for its own finished work.
    pub fn litter(&self) -> Option<&String> {
        self.bystanders.keys().filter(|file| (self.is_own)(file)).min()
    }

    /// The files that the depfile names. It is then removed, unless it is an output.
    pub fn take_depfile(&self) -> Result<Vec<String>, String> {
        let Some(file) = &self.action.depfile else { return Ok(Vec::new()) };
        let bytes = fs::read(self.root.join(file)).map_err(|cause| match cause.kind() {
            std::io::ErrorKind::NotFound => format!("did not write its depfile {file}"),
            _ => failed("read", file)(cause),
        })?;
        if !self.action.outputs.contains(file) {
            remove(self.root, file).map_err(failed("remove", file))?;
        }
        depfile::parse(&text::decode(&bytes))
            .map_err(|line| format!("{file}:{line}: expected `TARGET: FILES`, as Make reads it"))
    }

    /// What has been written in the `out_dir`.
    fn written(&self) -> Result<impl Iterator<Item = String>, String> {
        let new = self.contents()?.filter(|(file, stamp)| self.bystanders.get(file) != Some(stamp));
        Ok(new.map(|(file, _)| file).filter(|file| (self.is_own)(file)))
    }

    /// Every output, by path.
    pub fn collect(&self, report: Option<&str>) -> Result<Vec<(String, Sight)>, String> {
        let mut outputs = self.action.outputs.clone();
        outputs.extend(self.written()?);
        if let Some(report) = report.filter(|report| self.root.join(report).is_file()) {
            for output in Report::read(self.root, report, self.action.out_dir.as_deref())?.outputs {
                let path = output.path;
                if !self.action.may_write(&path) || !(self.is_own)(&path) {
                    return Err(format!(
                        "reports {path}, which is not in its `outputs` or `out_dir`"
                    ));
                }
                outputs.push(path);
            }
        }
        outputs.sort_unstable();
        outputs.dedup();
        let look = |output: String| match Sight::default().renewed(&self.root.join(&output)) {
            sight if sight.content().is_some() => Ok((output, sight)),
            sight => Err(sight.lack(&output, "did not write its output")),
        };
        outputs.into_iter().map(look).collect()
    }

    /// Removes what a step that failed has written. Returns whether all is gone.
    pub fn abandon(&self) -> bool {
        let Ok(written) = self.written() else { return false };
        let named = self.action.outputs.iter().chain(&self.action.depfile).cloned();
        let is_ours = |file: &String| !self.bystanders.contains_key(file);
        named.chain(written.filter(is_ours)).filter(|it| self.discard(it).is_err()).count() == 0
    }

    /// Drops what was set aside where its path has the same bytes again, and returns the rest.
    pub fn settle(&self) -> Vec<Stranger> {
        let digest =
            |file: &str| Sight::default().renewed(&self.root.join(file)).content().copied();
        let is_same = |it: &Stranger| {
            digest(&it.path).is_some_and(|new| Some(new) == digest(&it.aside))
                && remove(self.root, &it.aside).is_ok()
        };
        self.strangers.iter().filter(|it| !is_same(it)).cloned().collect()
    }

    pub fn put_back(&self, Stranger { path, aside }: &Stranger) -> Result<(), Error> {
        move_file(self.root, aside, path).map_err(|cause| Error::io("move", aside, &cause))
    }
}

/// An empty file in an output's place, for a cache to fill.
pub fn create_output(root: &Path, output: &Input) -> std::io::Result<fs::File> {
    fs::create_dir_all(root.join(path::folder(&output.path)))?;
    remove(root, &output.path)?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    if output.content.is_executable {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    }
    options.write(true).create_new(true).open(root.join(&output.path))
}

/// A path that a tool wrote: from the project's folder if it is inside, and else absolute.
pub fn project_path(root: &Path, written: &str) -> String {
    let plain = path::join("", written);
    let has_own_backslash = cfg!(unix) && written.contains('\\') && root.join(written).exists();
    let climbs = written.split(['/', '\\']).any(|part| part == "..");
    if !has_own_backslash && !climbs && !path::is_outside(&plain) {
        return plain;
    }
    // Only the system knows where `..` leads from a folder that is a link.
    let mut full =
        root.join(if has_own_backslash { written.into() } else { written.replace('\\', "/") });
    if (climbs || !full.starts_with(root))
        && let Some((folder, name)) = full.parent().zip(full.file_name())
        && let Ok(folder) = fs::canonicalize(folder)
        && (climbs || folder.starts_with(root))
    {
        full = folder.join(name);
    }
    match full.strip_prefix(root).ok().map(Path::to_str) {
        Some(Some(inside)) if has_own_backslash => inside.to_owned(),
        Some(Some(inside)) => path::join("", inside),
        _ => full.to_str().map_or(plain, str::to_owned),
    }
}
