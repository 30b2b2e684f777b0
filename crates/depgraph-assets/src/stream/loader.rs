//! The loader's calls that change something.

use std::{fmt, io, path::Path, sync::Arc};

use super::handle::{Finisher, Handle};

use super::requests::Request;

use super::streaming::{Outdated, Streaming};
use super::task::{Task, Ticket};
use crate::{Database, Error, Variant};

/// Says what to load, reload and unload, and in which order. The engine does the work, with its own I/O
/// and threads.
///
/// ```
/// use depgraph_assets::{DatabaseBuilder, EdgeKind, Loader};
///
/// let mut builder = DatabaseBuilder::new();
/// builder.asset("level");
/// builder.asset("tiles");
/// builder.edge("level", "tiles", EdgeKind::Hard);
///
/// let mut loader = Loader::new();
/// loader.mount("game", builder.build()?);
/// let _level = loader.acquire("level");
/// let mut files = Vec::new();
/// while let Some(task) = loader.poll() {
///     let ticket = task.ticket;
///     files.push(task.file().to_owned());
///     loader.finish(ticket, Ok(()))?;
/// }
/// assert_eq!(files, ["tiles", "level"]);
/// # Ok::<(), depgraph_assets::Error>(())
/// ```
pub struct Loader {
    pub(super) streaming: Streaming,
    limit: usize,
}

impl Default for Loader {
    fn default() -> Self {
        Self { streaming: Streaming::default(), limit: 8 }
    }
}

impl Loader {
    /// It has nothing mounted, caches nothing, and lets 8 tasks be in flight.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a package's database, whose assets override those of the earlier ones. With a name that is
    /// mounted already, it takes that one's place. What is held and now differs is reloaded.
    pub fn mount(&mut self, name: &str, database: impl Into<Arc<Database>>) {
        self.streaming.catalog.mount(name, database.into());
        self.streaming.outdate(Outdated::Catalog);
    }

    /// Mounts the database in a file, unless that is absent or is mounted under this name already. Says
    /// whether it has. This is how a game takes what `depgraph bake --watch` has published.
    pub fn mount_if_changed(&mut self, name: &str, path: impl AsRef<Path>) -> Result<bool, Error> {
        let (path, mounted) = (path.as_ref(), self.streaming.catalog.database(name));
        match mounted.map_or_else(|| path.metadata().map(|_| false), |it| it.is_in(path)) {
            Ok(true) => Ok(false),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
            _ => Database::open(path).map(|database| self.mount(name, database)).map(|()| true),
        }
    }

    /// Takes a package away. What is held goes back to an earlier package's file, or else stays as it is.
    pub fn unmount(&mut self, name: &str) -> Result<(), Error> {
        if !self.streaming.catalog.unmount(name) {
            return Err(Error::not_found(format!("no package is mounted as `{name}`")));
        }
        self.streaming.outdate(Outdated::Catalog);
        Ok(())
    }

    /// Chooses the locale, the quality and the like. Only the files that differ are read again.
    pub fn set_variant(&mut self, variant: Variant) {
        if self.streaming.catalog.set_variant(variant) {
            self.streaming.outdate(Outdated::Catalog);
        }
    }

    /// With a budget, what nobody holds stays in memory until its room is needed. What is held is always loaded.
    pub fn set_budget(&mut self, bytes: Option<u64>) {
        self.streaming.keeper.budget = bytes;
    }

    /// How many tasks may be in flight at once. With 0, none starts.
    pub fn set_limit(&mut self, tasks: usize) {
        self.limit = tasks;
    }

    /// Asks for an asset, at priority 0. If no mounted package has it, the handle has
    /// [failed](Self::error) until one does.
    pub fn acquire(&mut self, id: &str) -> Handle {
        Handle {
            request: self.streaming.request(id, false),
            messages: self.streaming.messages.clone(),
        }
    }

    /// Asks for what an asset and all that it needs refer to softly, at priority -1.
    pub fn prefetch(&mut self, id: &str) -> Handle {
        Handle {
            request: self.streaming.request(id, true),
            messages: self.streaming.messages.clone(),
        }
    }

    /// Of the tasks that can start, those of the highest priority go first.
    pub fn set_priority(&mut self, handle: &Handle, priority: i32) -> Result<(), Error> {
        if std::mem::replace(&mut self.request(handle)?.priority, priority) != priority {
            self.streaming.outdate(Outdated::Queues);
        }
        Ok(())
    }

    /// Says who has the handle, for [`why`](Self::why).
    pub fn set_label(&mut self, handle: &Handle, label: &str) -> Result<(), Error> {
        self.request(handle).map(|request| request.label = label.into())
    }

    /// Tries the loads that have failed for a handle again.
    pub fn retry(&mut self, handle: &Handle) -> Result<(), Error> {
        let (roots, streaming) = (self.request(handle)?.roots.clone(), &mut self.streaming);
        for slot in streaming.unfinished(&roots).iter() {
            streaming.memory.failures.remove(&slot);
        }
        streaming.outdate(Outdated::States);
        Ok(())
    }

    /// Calls `listener` each time the handle's asset has become usable, or has been reloaded or relinked, until the
    /// handle is dropped. That is within [`poll`](Self::poll), and at once if it is usable now. A listener that
    /// wakes a node makes the asset an input of that node.
    pub fn on_arrival(
        &mut self,
        handle: &Handle,
        mut listener: impl FnMut() + Send + 'static,
    ) -> Result<(), Error> {
        let (slot, streaming) = (self.request(handle)?.slot, &mut self.streaming);
        if streaming.memory.get(slot).is_usable {
            listener();
        }
        streaming
            .requests
            .listeners
            .entry(slot)
            .or_default()
            .push((handle.request, Box::new(listener)));
        streaming.schedule.arrivals.get_or_insert_default();
        Ok(())
    }

    /// The next thing to do. Call it until it gives none, at any point of a frame. With nothing to do it
    /// allocates nothing.
    #[inline]
    pub fn poll(&mut self) -> Option<Task<'_>> {
        let (kind, slot, ticket) = self.streaming.poll(self.limit)?;
        Some(Task { kind, ticket, slot, catalog: &self.streaming.catalog })
    }

    /// Says that a load, a reload or a relink has ended, or why it has failed.
    #[inline]
    pub fn finish(&mut self, ticket: Ticket, result: Result<(), String>) -> Result<(), Error> {
        let unknown = || Error::invalid("no task in flight has this ticket");
        self.streaming.finish(ticket, result).then_some(()).ok_or_else(unknown)
    }

    /// A way to [`finish`](Self::finish) tasks on other threads.
    pub fn finisher(&self) -> Finisher {
        Finisher(self.streaming.messages.clone())
    }

    pub(super) fn request(&mut self, handle: &Handle) -> Result<&mut Request, Error> {
        self.streaming.catch_up();
        let is_own = Arc::ptr_eq(&handle.messages, &self.streaming.messages);
        let request = is_own.then(|| self.streaming.requests.get_mut(handle.request)).flatten();
        request.ok_or_else(|| Error::invalid("the handle is another loader's"))
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Loader with {} bytes in memory", self.bytes())
    }
}
