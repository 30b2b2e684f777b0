//! A server of the Bazel Remote Execution API, as a shared cache and as workers.
//!
//! Whatever goes wrong there costs only time: the step then runs here.

mod blobs;
mod execute;
mod link;
mod results;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::{fmt, time::Duration};

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use foldhash::HashSet;

use super::{Observer, Stop, locked};
use crate::base::Error;
use link::{Link, Trouble};

/// Which server to bake with, and how.
#[derive(Clone)]
#[non_exhaustive]
pub struct Remote {
    /// `grpc://HOST:PORT`, or `grpcs://HOST:PORT` for TLS.
    pub url: String,
    /// The server's name for the instance to use. Most have one, whose name is empty.
    pub instance: String,
    /// Names and values that every request has, such as `authorization`.
    pub headers: Vec<(String, String)>,
    /// A PEM file of the authorities to trust, in place of the system's.
    pub authority: Option<PathBuf>,
    /// The PEM files of a certificate and its key, for a server that asks for one.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// The properties that a worker must have.
    pub platform: Vec<(String, String)>,
    /// How much of the server is used.
    pub mode: RemoteMode,
    /// How many steps may wait for the server at once.
    pub jobs: usize,
    /// After this much silence the server is asked whether it is there, and has as long to answer.
    pub timeout: Duration,
}

/// How much of a [`Remote`] is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RemoteMode {
    /// Its cache, and its workers if it has any.
    #[default]
    Execute,
    /// Its cache is read and filled, and steps run here.
    Cache,
    /// Its cache is only read.
    Read,
}

impl Remote {
    /// With 32 jobs, and a time-out of 10 seconds.
    pub fn new(url: impl Into<String>) -> Self {
        let (instance, headers, authority, identity, platform, mode) = Default::default();
        let (url, jobs, timeout) = (url.into(), 32, Duration::from_secs(10));
        Self { url, instance, headers, authority, identity, platform, mode, jobs, timeout }
    }
}

/// Headers hold secrets.
impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("url", &self.url).finish_non_exhaustive()
    }
}

pub(super) struct Server<'a> {
    root: &'a Path,
    settings: &'a Remote,
    observer: &'a dyn Observer,
    link: Link<'a>,
    /// Asked for at the first step, so that a bake with nothing to do needs no server.
    abilities: OnceLock<Option<Abilities>>,
    streams: blobs::Streams,
    /// Whether any worker has taken a step.
    has_workers: AtomicBool,
    /// The rules whose time-outs it has refused.
    refused_rules: Mutex<HashSet<usize>>,
    warned: Mutex<HashSet<String>>,
}

struct Abilities {
    batch_bytes: u64,
    stores: AtomicBool,
    executes: AtomicBool,
}

impl<'a> Server<'a> {
    /// Checks the settings, and does not yet connect.
    pub fn new(
        root: &'a Path,
        settings: &'a Remote,
        stop: &'a Stop,
        observer: &'a dyn Observer,
    ) -> Result<Self, Error> {
        let (abilities, streams, has_workers, refused_rules, warned) = Default::default();
        let link = Link::new(settings, stop)?;
        Ok(Self {
            root,
            settings,
            observer,
            link,
            abilities,
            streams,
            has_workers,
            refused_rules,
            warned,
        })
    }

    /// None if the server is of no more use.
    fn abilities(&self) -> Option<&Abilities> {
        let ask = || self.ask_abilities().map_err(|it| self.complain("use", it.fatal())).ok();
        self.abilities.get_or_init(ask).as_ref().filter(|_| !self.link.is_gone())
    }

    fn ask_abilities(&self) -> Result<Abilities, Trouble> {
        const SHA_256: i32 = api::digest_function::Value::Sha256 as i32;
        /// gRPC's usual limit on a message.
        const MOST_BYTES: u64 = 4 << 20;
        let all = self.link.capabilities()?;
        let (cache, mode) = (all.cache_capabilities.unwrap_or_default(), self.settings.mode);
        if !cache.digest_functions.is_empty() && !cache.digest_functions.contains(&SHA_256) {
            return Err(Trouble::Failed("it does not take SHA-256 digests".into()));
        }
        let limit = u64::try_from(cache.max_batch_total_size_bytes).ok().filter(|&it| it > 0);
        // Some servers that take results do not say so. One that does not will refuse the first.
        let stores = mode != RemoteMode::Read;
        let executes = all.execution_capabilities.is_some_and(|it| it.exec_enabled);
        Ok(Abilities {
            batch_bytes: limit.map_or(MOST_BYTES, |limit| limit.min(MOST_BYTES)),
            stores: stores.into(),
            executes: (executes && mode == RemoteMode::Execute).into(),
        })
    }

    fn complain(&self, verb: &str, trouble: Trouble) {
        let url = &self.settings.url;
        // It is gone only if it does not even say what it can do.
        let trouble = match trouble {
            Trouble::Unavailable(cause) => {
                self.link.capabilities().map_or_else(Trouble::fatal, |_| Trouble::Failed(cause))
            }
            other => other,
        };
        match trouble {
            Trouble::Gone(cause)
            | Trouble::Unauthenticated(cause)
            | Trouble::Unavailable(cause) => {
                self.link.give_up();
                self.warn("", format!("cannot use {url}: {cause}; the bake goes on locally"));
            }
            Trouble::Denied(cause) | Trouble::Failed(cause) | Trouble::Invalid(cause) => {
                self.warn(verb, format!("cannot {verb} {url}: {cause}"));
            }
            Trouble::Absent | Trouble::Stopped => {}
        }
    }

    /// Only the first on each topic is heard.
    fn warn(&self, topic: &str, message: String) {
        if locked(&self.warned).insert(topic.to_owned()) {
            self.observer.warn(&message);
        }
    }

    fn can(&self, ability: impl FnOnce(&Abilities) -> &AtomicBool) -> Option<&AtomicBool> {
        self.abilities().map(ability).filter(|it| it.load(Relaxed))
    }
}
