//! The mock's worker. It runs nothing, and writes [`MADE`] to every output.

use std::pin::Pin;

use bazel_remote_apis::google::longrunning::{Operation, operation};
use bazel_remote_apis::google::{protobuf::Any, rpc};
use prost::Message;
use tokio_stream::{Stream, StreamExt};
use tonic::{Code, Status};

use super::{State, api};

pub const MADE: &str = "made by a worker";

/// How one call of `Execute` or `WaitExecution` is answered.
#[derive(Clone)]
pub enum Reply {
    Refuse(Status),
    /// It reaches this stage, and says no more.
    Stall(api::execution_stage::Value),
    /// The step runs, and the stream breaks.
    Cut,
    /// The step ends, with this code in its response.
    End(Code),
}

type Operations = Pin<Box<dyn Stream<Item = Result<Operation, Status>> + Send>>;

fn any(message: &impl Message) -> Any {
    Any { type_url: String::new(), value: message.encode_to_vec() }
}

fn at_stage(stage: api::execution_stage::Value) -> Operation {
    let metadata = api::ExecuteOperationMetadata { stage: stage.into(), ..Default::default() };
    Operation { name: "step".into(), metadata: Some(any(&metadata)), ..Default::default() }
}

impl State {
    pub fn message<M: Message + Default>(&self, digest: &Option<api::Digest>) -> M {
        M::decode(&*self.blobs[&digest.as_ref().unwrap().hash]).unwrap()
    }

    /// That of the last action.
    pub fn command(&self) -> api::Command {
        self.message(&self.actions.last().unwrap().command_digest)
    }

    pub(super) fn execute(&mut self, request: api::ExecuteRequest) -> Result<Operations, Status> {
        self.actions.push(self.message(&request.action_digest));
        self.reply(Default::default())
    }

    pub(super) fn reply(&mut self, _: api::WaitExecutionRequest) -> Result<Operations, Status> {
        let replies = self.replies.as_mut().unwrap();
        let code = match replies.pop_front().unwrap_or(Reply::End(Code::Ok)) {
            Reply::Refuse(status) => return Err(status),
            Reply::Stall(stage) => {
                let said = tokio_stream::iter([stage; 2].map(at_stage).map(Ok));
                return Ok(Box::pin(said.chain(tokio_stream::pending())));
            }
            Reply::Cut => {
                let running = at_stage(api::execution_stage::Value::Executing);
                return Ok(Box::pin(tokio_stream::iter([Ok(running), Err(super::cut())])));
            }
            Reply::End(code) => code,
        };
        let digest = Some(self.keep(MADE.into()));
        #[expect(deprecated, reason = "a server of version 2.0 reads only this field")]
        let files = self.command().output_files.into_iter();
        let files = files.map(|path| api::OutputFile {
            path,
            digest: digest.clone(),
            ..Default::default()
        });
        let response = api::ExecuteResponse {
            result: Some(api::ActionResult { output_files: files.collect(), ..Default::default() }),
            status: Some(rpc::Status { code: code.into(), ..Default::default() }),
            ..Default::default()
        };
        if code == Code::FailedPrecondition {
            self.blobs.clear();
        }
        let result = Some(operation::Result::Response(any(&response)));
        Ok(Box::pin(tokio_stream::once(Ok(Operation { done: true, result, ..Default::default() }))))
    }
}
