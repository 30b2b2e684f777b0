//! The place where a step writes. Its outputs are staged, and then renamed into place.
//!
//! A staged path is the real one with a prefix, so it is as deep and the same in each run. A tool that
//! cannot work there runs in place.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::owner::Owner;
use super::report::Report;
use super::{Action, Input, depfile};
use crate::bake::state::FileState;
use crate::base::stamp::Stamp;
use crate::base::{path, set_aside, text};
use crate::walk;

/// How every staged path starts.
pub const STAGE: &str = ".depgraph-stage-";

/// The prefix of a step's staged paths.
pub fn stage_of(key: &str) -> String {
    format!("{STAGE}{:012x}-", xxh3_64(key.as_bytes()) >> 16)
}

pub struct Made {
    pub path: String,
    pub state: FileState,
    pub is_staged: bool,
}

/// Why a run has left no outputs.
pub enum Lack {
    /// It may do better in place.
    Staged(String),
    Other(String),
}

impl From<String> for Lack {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

/// Errors are worded to follow a step's name.
pub struct OutputPlace<'a> {
    root: &'a Path,
    action: &'a Action,
    /// Whether a path in the `out_dir` is this step's, and not that of another inside it.
    is_own: &'a dyn Fn(&str) -> bool,
    /// The names in the project's folder that are staged.
    tops: HashSet<String>,
    /// In a run in place, what was in the `out_dir` before it.
    pub bystanders: Option<HashMap<String, Option<Stamp>>>,
}

pub fn failed<'a>(verb: &'a str, path: &'a str) -> impl FnOnce(io::Error) -> String + 'a {
    move |cause| format!("cannot {verb} {path}: {cause}")
}

fn top(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

impl<'a> OutputPlace<'a> {
    pub fn new(root: &'a Path, action: &'a Action, is_own: &'a dyn Fn(&str) -> bool) -> Self {
        let places = action.outputs.iter().chain(&action.out_dir).chain(&action.depfile);
        let tops = places.map(|place| action.staged(top(place))).collect();
        Self { root, action, is_own, tops, bystanders: None }
    }

    /// What goes before a path that the step writes.
    pub fn prefix(&self) -> &'a str {
        if self.bystanders.is_some() { "" } else { &self.action.stage }
    }

    /// Notes a path that the step has written, if it is staged.
    pub fn note_written(&mut self, path: &str) {
        self.tops.extend(path.starts_with(&self.action.stage).then(|| top(path).to_owned()));
    }

    pub fn clear_stage(&self) {
        self.tops.iter().for_each(|top| remove_staged(&self.root.join(top)));
    }

    /// Gives a tool the real places, as they would be in a clean bake.
    pub fn go_in_place(&mut self, owner: &mut Owner) -> Result<(), String> {
        self.clear_stage();
        for file in
            self.action.outputs.iter().chain(&self.action.depfile).cloned().chain(owner.paths())
        {
            owner.remove(&file)?;
        }
        let bystanders: HashMap<_, _> = self.contents()?.collect();
        // These stay where they are, as most steps leave them be.
        bystanders
            .keys()
            .filter(|file| (self.is_own)(file))
            .try_for_each(|file| owner.protect(file))?;
        self.bystanders = Some(bystanders);
        if let Some(top) = &self.action.out_dir {
            let inner = walk::below(self.root, top).map_err(failed("list", top))?.folders;
            let inner = inner.iter().rev().filter(|folder| (self.is_own)(folder));
            inner.for_each(|folder| _ = fs::remove_dir(self.root.join(folder)));
        }
        Ok(())
    }

    fn contents(&self) -> Result<impl Iterator<Item = (String, Option<Stamp>)> + use<'a>, String> {
        let (root, folder) = (self.root, self.action.out_dir.as_deref());
        let files =
            folder.map(|it| walk::below(root, it).map_err(failed("list", it))).transpose()?;
        Ok(files.into_iter().flat_map(|it| it.files).map(move |file| {
            let stamp = Stamp::of_link(&root.join(&file));
            (file, stamp)
        }))
    }

    pub fn make_folders(&self) -> Result<(), String> {
        let Action { outputs, out_dir, depfile, .. } = self.action;
        let staged = |path: &String| format!("{}{path}", self.prefix());
        let files =
            outputs.iter().chain(depfile).map(|file| path::folder(&staged(file)).to_owned());
        let mut folders: Vec<_> = files.chain(out_dir.iter().map(staged)).collect();
        folders.dedup();
        folders.iter().try_for_each(|it| {
            fs::create_dir_all(self.root.join(it)).map_err(failed("make the folder", it))
        })
    }

    /// The files that the depfile names, by their real paths. It is then removed, unless it is an output.
    pub fn take_depfile(&self) -> Result<Vec<String>, Lack> {
        let Some(name) = &self.action.depfile else { return Ok(Vec::new()) };
        let file = self.root.join(format!("{}{name}", self.prefix()));
        let bytes = fs::read(&file).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Lack::Staged(format!("did not write its depfile {name}")),
            _ => failed("read", name)(cause).into(),
        })?;
        if !self.action.outputs.contains(name) {
            fs::remove_file(file).map_err(failed("remove", name))?;
        }
        let named = depfile::parse(&text::decode(&bytes).replace(&self.action.stage, ""));
        Ok(named
            .map_err(|line| format!("{name}:{line}: expected `TARGET: FILES`, as Make reads it"))?)
    }

    /// What has been staged, or else written in the `out_dir`.
    pub fn written(&self) -> Result<Vec<String>, String> {
        if let Some(bystanders) = &self.bystanders {
            let new = self.contents()?.filter(|(file, stamp)| bystanders.get(file) != Some(stamp));
            return Ok(new.map(|(file, _)| file).filter(|file| (self.is_own)(file)).collect());
        }
        let mut files = Vec::new();
        for top in &self.tops {
            match self.root.join(top).symlink_metadata() {
                Ok(found) if found.is_dir() => {
                    files.extend(walk::below(self.root, top).map_err(failed("list", top))?.files)
                }
                found => files.extend(found.map(|_| top.clone())),
            }
        }
        Ok(files.iter().map(|file| file[self.action.stage.len()..].to_owned()).collect())
    }

    /// Every output, by path. `written` may hold more than the declared ones.
    pub fn collect(
        &self,
        mut written: Vec<String>,
        report: Option<&str>,
    ) -> Result<Vec<Made>, Lack> {
        let (prefix, may_write) =
            (self.prefix(), |path: &str| self.action.may_write(path) && (self.is_own)(path));
        let undeclared = written.iter().filter(|path| !may_write(path)).min().cloned();
        written.extend_from_slice(&self.action.outputs);
        if let Some(report) =
            report.filter(|report| self.root.join(format!("{prefix}{report}")).is_file())
        {
            self.unstage_text(report).map_err(failed("write", report))?;
            for output in
                Report::read(self.root, prefix, report, self.action.out_dir.as_deref())?.outputs
            {
                if !may_write(&output.path) {
                    return Err(format!(
                        "reports {}, which is not in its `outputs` or `out_dir`",
                        output.path
                    )
                    .into());
                }
                written.push(output.path);
            }
        }
        written.sort_unstable();
        written.dedup();
        let made = written.into_iter().map(|path| self.look(path)).collect::<Result<_, _>>()?;
        undeclared.map_or(Ok(made), |path| Err(undeclared_output(&path).into()))
    }

    /// A report names outputs by the paths that its tool was given.
    fn unstage_text(&self, report: &str) -> io::Result<()> {
        let file = self.root.join(format!("{}{report}", self.prefix()));
        let bytes = fs::read(&file)?;
        let text = str::from_utf8(&bytes).ok().filter(|text| text.contains(&self.action.stage));
        text.map_or(Ok(()), |text| fs::write(file, text.replace(&self.action.stage, "")))
    }

    fn look(&self, path: String) -> Result<Made, Lack> {
        let (file, stage) =
            (self.root.join(format!("{}{path}", self.prefix())), &self.action.stage);
        let digits = &stage[STAGE.len()..stage.len() - 1];
        let mut search = Search {
            words: [digits.to_owned(), digits.to_uppercase()],
            tail: Vec::new(),
            is_found: false,
        };
        let state = FileState::copied(&file, &mut search);
        fs::read_link(&file)
            .into_iter()
            .for_each(|target| _ = search.write(target.as_os_str().as_encoded_bytes()));
        match state.content() {
            None => Err(Lack::Staged(state.lack(&path, "did not write its output"))),
            Some(_) if search.is_found && self.bystanders.is_none() => {
                Err(Lack::Staged(String::new()))
            }
            Some(_) => Ok(Made { path, state, is_staged: self.bystanders.is_none() }),
        }
    }

    /// Puts the outputs in place of the old ones. The first declared one comes last, so that whoever
    /// watches it finds the others there.
    pub fn install(&self, made: &mut [Made], owner: &mut Owner) -> Result<(), String> {
        let out_dir = self.action.out_dir.as_deref();
        for old in owner.paths().filter(|old| made.binary_search_by(|it| it.path.cmp(old)).is_err())
        {
            owner.remove(&old)?;
            let is_inner = |it: &&str| {
                out_dir.is_some_and(|top| path::below(it, top).is_some()) && (self.is_own)(it)
            };
            let _ = path::folders(&old)
                .take_while(is_inner)
                .try_for_each(|it| fs::remove_dir(self.root.join(it)));
        }
        out_dir.into_iter().try_for_each(|it| {
            fs::create_dir_all(self.root.join(it)).map_err(failed("make the folder", it))
        })?;
        let mut staged: Vec<_> = made.iter_mut().filter(|it| it.is_staged).collect();
        staged.sort_by_key(|it| Some(&it.path) == self.action.outputs.first());
        for Made { path, state, .. } in staged {
            owner.protect(path)?;
            let (from, to) = (self.root.join(self.action.staged(path)), self.root.join(&*path));
            let rename = || set_aside::rename(&from, &to);
            let with_folder =
                |_| fs::create_dir_all(self.root.join(path::folder(path))).and_then(|()| rename());
            rename().or_else(with_folder).map_err(failed("write", path))?;
            state.stamp = fs::metadata(&to).map_or(state.stamp, |it| Stamp::of(&it, || &to));
        }
        Ok(())
    }
}

impl Drop for OutputPlace<'_> {
    fn drop(&mut self) {
        self.clear_stage();
    }
}

pub fn undeclared_output(path: &str) -> String {
    format!(
        "wrote {path}, which is not among its outputs; add it to `outputs`, or to `scratch` if nothing needs it"
    )
}

pub fn remove_staged(top: &Path) {
    crate::bake::disk::look(top);
    let _ = fs::remove_dir_all(top).or_else(|_| fs::remove_file(top));
}

/// Looks for words in what is written to it.
struct Search {
    words: [String; 2],
    /// The end of the last piece, since a word may lie across two.
    tail: Vec<u8>,
    is_found: bool,
}

impl Write for Search {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.words[0].len();
        self.tail.extend(&bytes[..bytes.len().min(length)]);
        let has = |text: &[u8]| {
            self.words.iter().any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
        };
        self.is_found |= has(&self.tail) || has(bytes);
        self.tail = bytes[bytes.len().saturating_sub(length)..].to_vec();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An empty staged output, for a cache to fill.
pub fn create_output(root: &Path, action: &Action, output: &Input) -> io::Result<fs::File> {
    let staged = action.staged(&output.path);
    fs::create_dir_all(root.join(path::folder(&staged)))?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    if output.content.is_executable {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    }
    options.write(true).create(true).truncate(true).open(root.join(staged))
}
