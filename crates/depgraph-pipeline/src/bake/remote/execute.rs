//! Running a step on one of the server's workers.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use api::execution_client::ExecutionClient;
use api::execution_stage::Value as Stage;
use bazel_remote_apis::google::longrunning::{Operation, operation};
use bazel_remote_apis::google::protobuf;
use prost::Message;
use tonic::{Code, Status, Streaming};

use super::blobs::{MOST_HELD, Parcel, checked};
use super::link::{PATIENCE, Trouble};
use super::{Server, api};
use crate::bake::run::{Action, Farm, Input, Job, depfile, project_path};
use crate::{path, text};

const PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// How many time-outs a step waits for a worker.
const QUEUE_PATIENCE: u32 = 6;

/// A step that the server has taken.
struct Ticket {
    /// Its operation's, once known.
    name: Option<String>,
    queued: Option<Instant>,
}

impl Farm for Server<'_> {
    fn jobs(&self) -> usize {
        self.settings.jobs
    }

    fn execute(&self, action: &Action) -> Option<Job> {
        let executes = self.can(|it| &it.executes)?;
        if action.inputs.iter().any(|input| path::is_outside(&input.path)) {
            return None;
        }
        let job = self.try_execute(action).map_err(|trouble| {
            executes.fetch_and(!matches!(trouble, Trouble::Denied(_)), Relaxed);
            self.complain("run steps on", trouble);
        });
        job.ok()
    }

    fn ran_here(&self, rule: &str, step: &str, why: &str) {
        let url = &self.settings.url;
        let message = format!("`{step}` ran locally, as on {url} it {why}");
        self.warn(&format!("rule {rule}"), message);
    }
}

impl Server<'_> {
    fn try_execute(&self, action: &Action) -> Result<Job, Trouble> {
        let mut parcel = Parcel::default();
        let digest = self.describe(action, &mut parcel);
        self.upload(&parcel)?;
        match self.judge(action, self.run(&digest, false)?) {
            // What the server remembered does not count, or it has lost some of the files.
            Err(Trouble::Absent) => self.judge(action, self.run(&digest, true)?),
            judged => judged,
        }
    }

    fn describe(&self, action: &Action, parcel: &mut Parcel) -> api::Digest {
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
        let value = folder.map_or(PATH.to_owned(), |folder| format!("{folder}:{PATH}"));
        let properties: BTreeMap<_, _> = self.settings.platform.iter().cloned().collect();
        let properties =
            properties.into_iter().map(|(name, value)| api::platform::Property { name, value });
        let platform = Some(api::Platform { properties: properties.collect() });
        #[expect(deprecated, reason = "older servers look for the platform in the command")]
        let command = api::Command {
            arguments: action.arguments.clone(),
            environment_variables: vec![api::command::EnvironmentVariable {
                name: "PATH".into(),
                value,
            }],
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
            salt: tool.map(|tool| tool.content.digest.0.into()).unwrap_or_default(),
            timeout,
            platform,
            do_not_cache: false,
        };
        parcel.add(described.encode_to_vec())
    }

    /// A stream that breaks is taken up again, so the step is not run twice.
    fn run(
        &self,
        digest: &api::Digest,
        skip_cache_lookup: bool,
    ) -> Result<api::ExecuteResponse, Trouble> {
        let mut ticket = Ticket { name: None, queued: None };
        self.link.retry(|| {
            let mut client =
                ExecutionClient::new(self.link.channel()).max_decoding_message_size(MOST_HELD);
            let opened = match ticket.name.clone() {
                Some(name) => {
                    let request = self.link.request(api::WaitExecutionRequest { name });
                    self.link.wait(client.wait_execution(request), u32::MAX)?
                }
                None => {
                    let request = api::ExecuteRequest {
                        instance_name: self.settings.instance.clone(),
                        action_digest: Some(digest.clone()),
                        skip_cache_lookup,
                        ..Default::default()
                    };
                    let patience = if self.has_workers.load(Relaxed) { u32::MAX } else { PATIENCE };
                    self.link.wait(client.execute(self.link.request(request)), patience)?
                }
            };
            let ended = match opened {
                Ok(stream) => self.follow(stream.into_inner(), &mut ticket)?,
                Err(status) => Err(status),
            };
            Ok(ended.map_err(|status| match status.code() {
                Code::NotFound if ticket.name.take().is_some() => {
                    Status::aborted("it lost the step")
                }
                _ => status,
            }))
        })
    }

    fn follow(
        &self,
        mut stream: Streaming<Operation>,
        ticket: &mut Ticket,
    ) -> Result<Result<api::ExecuteResponse, Status>, Trouble> {
        loop {
            self.check_queue(ticket)?;
            let operation = match self.link.poll(pin!(stream.message()))? {
                Some(Ok(Some(operation))) => operation,
                Some(Ok(None)) => return Ok(Err(Status::aborted("it gave no result"))),
                Some(Err(status)) => return Ok(Err(status)),
                None => {
                    self.link.capabilities().map_err(Trouble::fatal)?;
                    continue;
                }
            };
            let metadata =
                operation.metadata.map(|it| api::ExecuteOperationMetadata::decode(&*it.value));
            let is_queued =
                metadata.and_then(Result::ok).is_some_and(|it| it.stage() == Stage::Queued);
            ticket.queued = is_queued.then(|| ticket.queued.unwrap_or_else(Instant::now));
            self.has_workers.fetch_or(!is_queued && ticket.name.is_some(), Relaxed);
            ticket.name = Some(operation.name).filter(|_| !operation.done);
            match operation.result.filter(|_| operation.done) {
                Some(operation::Result::Response(any)) => {
                    let response = api::ExecuteResponse::decode(&*any.value);
                    return Ok(response.map_err(|_| Status::data_loss("its result is malformed")));
                }
                Some(operation::Result::Error(error)) => {
                    return Ok(Err(Status::new(error.code.into(), error.message)));
                }
                None => {}
            }
        }
    }

    fn check_queue(&self, ticket: &Ticket) -> Result<(), Trouble> {
        let limit = self.settings.timeout.saturating_mul(QUEUE_PATIENCE);
        if ticket.queued.is_none_or(|since| since.elapsed() < limit) {
            return Ok(());
        }
        let cause =
            format!("no worker took a step in {} s, so it runs locally", limit.as_secs_f64());
        Err(if self.has_workers.load(Relaxed) {
            Trouble::Failed(cause)
        } else {
            Trouble::Denied(cause)
        })
    }

    fn judge(&self, action: &Action, response: api::ExecuteResponse) -> Result<Job, Trouble> {
        match checked(response.status.as_ref()) {
            Err(status) if status.code() == Code::DeadlineExceeded && action.timeout.is_some() => {
                return Ok(Job::TimedOut);
            }
            Err(status) => return Ok(Job::Failed(format!("could not run: {}", status.message()))),
            Ok(()) => {}
        }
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
        self.place(&outputs)?;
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
