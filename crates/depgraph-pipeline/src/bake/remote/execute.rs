//! Running a step on one of the server's workers.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use api::execution_client::ExecutionClient;
use api::execution_stage::Value as Stage;
use bazel_remote_apis::google::longrunning::{Operation, operation};
use bazel_remote_apis::google::protobuf;
use prost::Message;
use tonic::{Code, Status, Streaming};

use super::blobs::{MOST_HELD, Parcel, checked};
use super::link::Trouble;
use super::{Server, api};
use crate::bake::run::{Action, Farm, Input, Job, depfile, project_path};
use crate::bake::{locked, rules::Recipe};
use crate::base::{path, text};

const PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// How many time-outs a step waits for a worker.
const QUEUE_PATIENCE: u32 = 6;

/// A step that the server has taken.
struct Ticket {
    /// Its operation's, once known.
    name: Option<String>,
    /// Since when it has waited for a worker, or has had one.
    since: Instant,
    is_executing: bool,
    timeout: Option<Duration>,
}

impl Farm for Server<'_> {
    fn jobs(&self) -> usize {
        self.settings.jobs
    }

    fn has_workers(&self) -> bool {
        self.can(|it| &it.executes).is_some()
    }

    fn execute(&self, action: &Action, recipe: &Recipe, is_forced: bool) -> Option<Job> {
        let executes = self.can(|it| &it.executes)?;
        if action.inputs.iter().any(|input| path::is_outside(&input.path))
            || locked(&self.refused_rules).contains(&recipe.rule)
        {
            return None;
        }
        let job = self.try_execute(action, recipe, is_forced).map_err(Trouble::of_a_write).map_err(
            |trouble| {
                executes.fetch_and(!matches!(trouble, Trouble::Denied(_)), Relaxed);
                let is_refused = matches!(trouble, Trouble::Invalid(_)) && action.timeout.is_some();
                locked(&self.refused_rules).extend(is_refused.then_some(recipe.rule));
                self.complain("run steps on", trouble);
            },
        );
        job.ok()
    }

    fn ran_here(&self, rule: &str, step: &str, why: &str) {
        let url = &self.settings.url;
        let message = format!("`{step}` ran locally, as on {url} it {why}");
        self.warn(&format!("rule {rule}"), message);
    }
}

impl Server<'_> {
    fn try_execute(
        &self,
        action: &Action,
        recipe: &Recipe,
        is_forced: bool,
    ) -> Result<Job, Trouble> {
        let mut parcel = Parcel::default();
        let digest = self.describe(action, recipe, &mut parcel);
        let attempt = |skip_cache_lookup| {
            self.upload(&parcel)?;
            match self.run(action, &digest, skip_cache_lookup)? {
                Some(response) => self.judge(action, response),
                None => Ok(Job::Failed("timed out".to_owned())),
            }
        };
        match attempt(is_forced) {
            // What the server remembered does not count, or it has lost some of the files.
            Err(Trouble::Absent) => attempt(true),
            judged => judged,
        }
    }

    fn describe(&self, action: &Action, recipe: &Recipe, parcel: &mut Parcel) -> api::Digest {
        let is_apart = |file: &&String| {
            action.out_dir.as_ref().is_none_or(|folder| path::below(file, folder).is_none())
        };
        let files = action.outputs.iter().chain(&action.depfile).filter(is_apart);
        let mut output_paths: Vec<_> = files.chain(&action.out_dir).cloned().collect();
        output_paths.sort();
        output_paths.dedup();
        let tool = action.tool.as_ref().filter(|tool| path::is_outside(&tool.path));
        let folder = tool.map(|tool| path::folder(&tool.path));
        let folder =
            folder.filter(|it| it.starts_with('/') && !PATH.split(':').any(|known| known == *it));
        let is_windows = self
            .settings
            .platform
            .iter()
            .any(|it| it.0 == "OSFamily" && it.1.eq_ignore_ascii_case("windows"));
        let mut variables = action.environment.elsewhere(|name| recipe.sets(name));
        if !is_windows {
            variables
                .entry("PATH".into())
                .or_insert(folder.map_or(PATH.to_owned(), |folder| format!("{folder}:{PATH}")));
        }
        let properties: BTreeSet<_> = self.settings.platform.iter().cloned().collect();
        let properties =
            properties.into_iter().map(|(name, value)| api::platform::Property { name, value });
        let platform = Some(api::Platform { properties: properties.collect() });
        #[expect(deprecated, reason = "older servers know only these fields")]
        let command = api::Command {
            arguments: action.arguments.clone(),
            environment_variables: variables
                .into_iter()
                .map(|(name, value)| api::command::EnvironmentVariable { name, value })
                .collect(),
            output_files: output_paths
                .iter()
                .filter(|&it| Some(it) != action.out_dir.as_ref())
                .cloned()
                .collect(),
            output_directories: action.out_dir.iter().cloned().collect(),
            output_paths,
            platform: platform.clone(),
            ..Default::default()
        };
        let timeout = action.timeout.map(|timeout| protobuf::Duration {
            seconds: timeout.as_secs().try_into().unwrap_or(i64::MAX),
            nanos: timeout.subsec_nanos().cast_signed(),
        });
        let described = api::Action {
            command_digest: Some(parcel.add(command.encode_to_vec())),
            input_root_digest: Some(self.input_root(action, parcel)),
            // The tool is not sent, but another build of it must not get these results.
            salt: tool
                .iter()
                .flat_map(|tool| tool.content.digest.0)
                .chain(action.version.bytes())
                .collect(),
            timeout,
            platform,
            do_not_cache: false,
        };
        parcel.add(described.encode_to_vec())
    }

    /// A stream that breaks is taken up again, so the step is not run twice. None if it timed out.
    fn run(
        &self,
        action: &Action,
        digest: &api::Digest,
        skip_cache_lookup: bool,
    ) -> Result<Option<api::ExecuteResponse>, Trouble> {
        let mut ticket = Ticket {
            name: None,
            since: Instant::now(),
            is_executing: false,
            timeout: action.timeout,
        };
        let has_advanced = Cell::new(false);
        let ended = self.link.retry_while_advancing(&has_advanced, || {
            let mut client =
                ExecutionClient::new(self.link.channel()).max_decoding_message_size(MOST_HELD);
            let opened = match ticket.name.clone() {
                Some(name) => self.wait_for(
                    client.wait_execution(self.link.request(api::WaitExecutionRequest { name })),
                    &ticket,
                )?,
                None => {
                    let request = api::ExecuteRequest {
                        instance_name: self.settings.instance.clone(),
                        action_digest: Some(digest.clone()),
                        skip_cache_lookup,
                        ..Default::default()
                    };
                    self.wait_for(client.execute(self.link.request(request)), &ticket)?
                }
            };
            let ended = match opened {
                Ok(stream) => self.follow(stream.into_inner(), &mut ticket, &has_advanced)?,
                Err(status) => Err(status),
            };
            // A status means the same from the call, the operation and the response.
            match ended
                .and_then(|response| checked(response.status.as_ref()).map(|()| Some(response)))
            {
                Err(status) => match status.code() {
                    Code::NotFound if ticket.name.take().is_some() => {
                        Ok(Err(Status::aborted("it lost the step")))
                    }
                    Code::DeadlineExceeded if ticket.name.is_none() => Ok(Ok(None)),
                    Code::FailedPrecondition => Err(Trouble::Absent),
                    _ => Ok(Err(status)),
                },
                response => Ok(response),
            }
        });
        self.has_workers
            .fetch_or(matches!(&ended, Ok(Some(response)) if !response.cached_result), Relaxed);
        ended
    }

    fn follow(
        &self,
        mut stream: Streaming<Operation>,
        ticket: &mut Ticket,
        has_advanced: &Cell<bool>,
    ) -> Result<Result<api::ExecuteResponse, Status>, Trouble> {
        loop {
            let operation = match self.wait_for(stream.message(), ticket)? {
                Ok(Some(operation)) => operation,
                Ok(None) => return Ok(Err(Status::aborted("it gave no result"))),
                Err(status) => return Ok(Err(status)),
            };
            let metadata =
                operation.metadata.map(|it| api::ExecuteOperationMetadata::decode(&*it.value));
            if !ticket.is_executing
                && metadata.and_then(Result::ok).is_some_and(|it| it.stage() == Stage::Executing)
            {
                (ticket.is_executing, ticket.since) = (true, Instant::now());
                self.has_workers.store(true, Relaxed);
            }
            ticket.name = Some(operation.name).filter(|_| !operation.done);
            has_advanced.set(!operation.done);
            match operation.result.filter(|_| operation.done) {
                Some(operation::Result::Response(any)) => {
                    return Ok(api::ExecuteResponse::decode(&*any.value)
                        .map_err(|_| Status::data_loss("its result is malformed")));
                }
                Some(operation::Result::Error(error)) => {
                    return Ok(checked(Some(&error)).and(Err(Status::unknown("it gave no result"))));
                }
                None => {}
            }
        }
    }

    /// Waits for as long as the server is there, and the step has been neither queued nor running too long.
    fn wait_for<T>(&self, future: impl Future<Output = T>, ticket: &Ticket) -> Result<T, Trouble> {
        let (mut future, patience) =
            (pin!(future), self.settings.timeout.saturating_mul(QUEUE_PATIENCE));
        loop {
            let waited = ticket.since.elapsed();
            if !ticket.is_executing && waited >= patience {
                let cause = format!(
                    "no worker took a step in {} s, so it runs locally",
                    patience.as_secs_f64()
                );
                return Err(if self.has_workers.load(Relaxed) {
                    Trouble::Failed(cause)
                } else {
                    Trouble::Denied(cause)
                });
            } else if ticket.is_executing
                && ticket.timeout.is_some_and(|it| waited >= it.saturating_add(patience))
            {
                return Err(Trouble::Failed(
                    "a worker has kept a step past its time-out, so it runs locally".into(),
                ));
            }
            match self.link.poll(future.as_mut())? {
                Some(output) => return Ok(output),
                None => _ = self.link.capabilities().map_err(Trouble::fatal)?,
            }
        }
    }

    fn judge(&self, action: &Action, response: api::ExecuteResponse) -> Result<Job, Trouble> {
        let result = response.result.ok_or_else(|| Trouble::Failed("it gave no result".into()))?;
        let is_cached = response.cached_result;
        let mut log = self.printed(&result)?;
        let mut outputs = self.outputs(action, &result)?;
        let reads = match (result.exit_code, action.lacking(&outputs)) {
            (0, None) => self.reads(action, &outputs)?,
            (0, Some(output)) => Err(format!("did not write {output}")),
            (code, _) => {
                let text = String::from_utf8_lossy(&log);
                let mut lines = text.lines().filter(|line| !line.trim().is_empty());
                let line = lines.clone().find(|line| line.to_lowercase().contains("error"));
                let line = line.or_else(|| lines.next_back()).unwrap_or("it printed nothing");
                Err(format!("exited with status {code}: {line}"))
            }
        };
        // The server knows neither that a failure may pass, nor what was read outside the project.
        if is_cached
            && !reads.as_ref().is_ok_and(|reads| !reads.iter().any(|it| path::is_outside(it)))
        {
            return Err(Trouble::Absent);
        }
        let reads = match reads {
            Ok(reads) => reads,
            Err(why) => return Ok(Job::Failed(why)),
        };
        outputs.retain(|it| {
            action.depfile.as_ref() != Some(&it.path) || action.outputs.contains(&it.path)
        });
        self.stage(action, &outputs)?;
        log.truncate(1 << 20);
        Ok(Job::Made { reads, log, is_cached })
    }

    /// What the depfile names besides the inputs; or why the result is not that of a run here.
    fn reads(
        &self,
        action: &Action,
        outputs: &[Input],
    ) -> Result<Result<Vec<String>, String>, Trouble> {
        let Some(name) = &action.depfile else { return Ok(Ok(Vec::new())) };
        let Some(file) = outputs.iter().find(|output| output.path == *name) else {
            return Ok(Err(format!("did not write {name}")));
        };
        let Ok(named) = depfile::parse(&text::decode(&self.fetch(file.content.into())?)) else {
            return Ok(Err(format!("wrote a malformed {name}")));
        };
        let is_sent =
            |path: &str| action.inputs.binary_search_by(|it| (*it.path).cmp(path)).is_ok();
        // The worker's own folder is not known, and not here.
        let is_on_worker = |path: &str| {
            path::is_outside(path)
                && !self.root.join(path).exists()
                && path.match_indices('/').any(|(at, _)| is_sent(&path[at + 1..]))
        };
        let mut reads: Vec<_> = named.iter().map(|it| project_path(self.root, it)).collect();
        reads.retain(|path| !is_sent(path) && !action.may_write(path) && !is_on_worker(path));
        Ok(match reads.iter().find(|it| !path::is_outside(it) && self.root.join(it).exists()) {
            Some(unsent) => Err(format!("lacked {unsent}; add that to the rule's `inputs`")),
            None => Ok(reads),
        })
    }
}
