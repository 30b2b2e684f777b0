//! The flags for a server.

use std::{env, num::NonZero, path::PathBuf, time::Duration};

use depgraph_pipeline::bake::{Remote, RemoteMode};

use crate::Failure;

/// Headers, one a line. Other users of a machine can read a command's flags, but not this.
const HEADERS: &str = "DEPGRAPH_REMOTE_HEADERS";

#[derive(clap::Args)]
#[group(id = "server")]
#[command(next_help_heading = "Remote")]
pub(super) struct Args {
    /// A server of the Bazel Remote Execution API: grpc://HOST:PORT, or grpcs:// for TLS
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// How much of the server to use
    #[arg(long, value_name = "MODE", default_value = "execute", requires = "remote")]
    remote_mode: Mode,
    /// The server's instance
    #[arg(long, value_name = "NAME", requires = "remote")]
    remote_instance: Option<String>,
    /// A header for every request; DEPGRAPH_REMOTE_HEADERS holds more, one a line
    #[arg(long, value_name = "NAME=VALUE", requires = "remote")]
    remote_header: Vec<String>,
    /// The authorities to trust, in place of the system's
    #[arg(long, value_name = "PEM", requires = "remote")]
    remote_ca: Option<PathBuf>,
    /// A certificate to show the server
    #[arg(long, value_name = "PEM", requires = "remote", requires = "remote_key")]
    remote_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, value_name = "PEM", requires = "remote_cert")]
    remote_key: Option<PathBuf>,
    /// A property that a worker must have
    #[arg(long, value_name = "NAME=VALUE", requires = "remote")]
    remote_platform: Vec<String>,
    /// How many steps may wait for the server at once [default: 32]
    #[arg(long, value_name = "N", requires = "remote")]
    remote_jobs: Option<NonZero<usize>>,
    /// After this much silence, check that the server is there [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds, requires = "remote")]
    remote_timeout: Option<Duration>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// Its cache, and its workers if it has any
    Execute,
    /// Read and fill its cache, and run steps here
    Cache,
    /// Only read its cache
    Read,
}

impl Args {
    pub fn parse(&self) -> Result<Option<Remote>, Failure> {
        let Some(mut remote) = self.remote.as_ref().map(Remote::new) else { return Ok(None) };
        remote.mode = match self.remote_mode {
            Mode::Execute => RemoteMode::Execute,
            Mode::Cache => RemoteMode::Cache,
            Mode::Read => RemoteMode::Read,
        };
        remote.instance = self.remote_instance.clone().unwrap_or_default();
        let more = env::var(HEADERS).unwrap_or_default();
        let headers = self.remote_header.iter().map(String::as_str).chain(more.lines());
        remote.headers = pairs(headers, &['=', ':']).ok_or("a header is written NAME=VALUE")?;
        let platform = self.remote_platform.iter().map(String::as_str);
        remote.platform = pairs(platform, &['=']).ok_or("a property is written NAME=VALUE")?;
        remote.authority.clone_from(&self.remote_ca);
        remote.identity = self.remote_cert.clone().zip(self.remote_key.clone());
        remote.jobs = self.remote_jobs.map_or(remote.jobs, NonZero::get);
        remote.timeout = self.remote_timeout.unwrap_or(remote.timeout);
        Ok(Some(remote))
    }
}

fn pairs<'a>(
    texts: impl Iterator<Item = &'a str>,
    signs: &[char],
) -> Option<Vec<(String, String)>> {
    let pair = |text: &str| text.split_once(signs).map(|(name, value)| (name.into(), value.into()));
    texts.filter(|text| !text.trim().is_empty()).map(pair).collect()
}
