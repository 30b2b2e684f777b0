//! The loader's calls that ask how far it is, what has failed, and who keeps what.

use std::fmt;

use super::catalog::Slot;
use super::handle::Handle;
use super::lists::Search;
use super::loader::Loader;
use super::schedule::State;
use super::streaming::Streaming;
use crate::{Error, ErrorKind};

/// What has become of a handle, as of the last [`poll`](Loader::poll).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LoadState {
    /// All that it keeps is in memory and up to date.
    Loaded,
    /// Something could not be loaded or reloaded, and nothing else is left to do.
    Failed,
    /// It waits for a task.
    Loading,
}

/// How far a handle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Whether anything is left to do.
    pub state: LoadState,
    /// Whether the asset can be used. That stays so while it is reloaded, and if that fails.
    pub is_usable: bool,
    /// The size of those of its files that are in memory and up to date.
    pub loaded_bytes: u64,
    /// The size of all its files.
    pub total_bytes: u64,
}

/// A handle that keeps an asset in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Holder {
    /// Its [label](Loader::set_label). A prefetch with none says what it is for.
    pub label: String,
    /// A shortest chain of ids, from what the handle keeps to the asset.
    pub chain: Vec<String>,
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.label.is_empty() { "a handle" } else { &self.label };
        write!(f, "{label}: {}", self.chain.join(" -> "))
    }
}

impl Streaming {
    /// What some roots lead to, up to what is done.
    pub(super) fn unfinished(&self, roots: &[Slot]) -> Search {
        Search::new(roots, |slot| {
            self.catalog.needs.get(slot).iter().copied().filter(|&it| self.state(it) != State::Done)
        })
    }

    fn bytes_of(&self, slots: impl Iterator<Item = Slot>) -> u64 {
        slots.fold(0, |sum, slot| sum.saturating_add(self.catalog.definition(slot).version.bytes))
    }

    fn ids(&self, chain: &[Slot]) -> Vec<String> {
        chain.iter().map(|&slot| self.catalog.id(slot).to_owned()).collect()
    }
}

impl Loader {
    /// How far a handle is, for a loading bar. While it is loading, that costs in proportion to what is left.
    pub fn progress(&mut self, handle: &Handle) -> Result<Progress, Error> {
        self.request(handle)?;
        let streaming = &self.streaming;
        let (roots, known) = streaming
            .requests
            .get(handle.request)
            .map_or((&[][..], None), |it| (&it.roots, it.bytes));
        let state = |&root: &Slot| match streaming.state(root) {
            State::Done => LoadState::Loaded,
            State::Open => LoadState::Loading,
            State::Outdated | State::Failed => LoadState::Failed,
        };
        let state = roots.iter().map(state).max().unwrap_or(LoadState::Loaded);
        let is_usable = roots.iter().all(|&root| streaming.memory.get(root).is_usable);
        let all = || Search::new(roots, |slot| streaming.catalog.needs.get(slot).iter().copied());
        let total_bytes = known.unwrap_or_else(|| streaming.bytes_of(all().iter()));
        let left = match state {
            LoadState::Loaded => 0,
            _ => streaming.bytes_of(
                streaming
                    .unfinished(roots)
                    .iter()
                    .filter(|&it| streaming.memory.must_read(&streaming.catalog, it)),
            ),
        };
        self.request(handle)?.bytes = Some(total_bytes);
        Ok(Progress {
            state,
            is_usable,
            loaded_bytes: total_bytes.saturating_sub(left),
            total_bytes,
        })
    }

    /// Why a handle has failed or is going to, with the chain from its asset to the one at fault.
    pub fn error(&mut self, handle: &Handle) -> Option<Error> {
        let roots = match self.request(handle) {
            Ok(request) => request.roots.clone(),
            Err(error) => return Some(error),
        };
        let Streaming { catalog, memory, .. } = &self.streaming;
        let chain = self
            .streaming
            .unfinished(&roots)
            .chain(|it| !catalog.definition(it).is_found || memory.has_failed(it))?;
        let failure =
            memory.failures.get(chain.last()?).map(|reason| Error::new(ErrorKind::Io, reason));
        Some(
            failure
                .or_else(|| catalog.lack(*chain.last()?))?
                .within(self.streaming.ids(&chain).join(" -> ")),
        )
    }

    /// Whether an asset is in memory with all that it needs, held or cached.
    pub fn is_loaded(&self, id: &str) -> bool {
        let resident = self
            .streaming
            .catalog
            .find(id)
            .and_then(|it| self.streaming.memory.residents.get(it as usize));
        resident.is_some_and(|it| it.is_usable)
    }

    /// The size of the files that are in memory or being read.
    pub fn bytes(&self) -> u64 {
        self.streaming.memory.bytes
    }

    /// The handles that keep an asset, the most urgent first. One that is loaded and has none is only cached.
    pub fn why(&mut self, id: &str) -> Vec<Holder> {
        self.streaming.catch_up();
        let Streaming { catalog, memory, requests, .. } = &self.streaming;
        let (goal, needs) = (catalog.find(id), |slot| {
            catalog.needs.get(slot).iter().copied().chain(memory.still_needs(slot))
        });
        let holders = requests.in_order().into_iter().filter_map(|request| {
            let chain = self
                .streaming
                .ids(&Search::new(&request.roots, needs).chain(|it| Some(it) == goal)?);
            let label = match request.is_prefetch && request.label.is_empty() {
                true => format!("the prefetch for {}", catalog.id(request.slot)),
                false => request.label.clone(),
            };
            Some(Holder { label, chain })
        });
        holders.collect()
    }
}
