//! A server on loopback, which can be told to misbehave.

mod worker;

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::bytestream;
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;
use tonic::codegen::http;
use tonic::server::Grpc;
use tonic::transport::server::{Server, ServerTlsConfig, TcpIncoming};
use tonic::{Request, Response, Status, Streaming, body::Body};
use tonic_prost::ProstCodec;
use tower::service_fn;
pub use worker::{MADE, Reply};

/// The most bytes in one batch.
pub const LIMIT: usize = 10_000;

#[derive(Default)]
pub struct State {
    /// By hash.
    pub blobs: HashMap<String, Vec<u8>>,
    pub results: HashMap<String, api::ActionResult>,
    /// The method of each call.
    pub calls: Vec<String>,
    pub token: Option<&'static str>,
    /// Every other call of a method is turned away.
    pub is_flaky: bool,
    /// What a write is refused with.
    pub refusal: Option<Status>,
    /// Each stream of bytes breaks after one chunk.
    pub cuts_streams: bool,
    /// What has arrived of each stream, by its name.
    pub uploads: HashMap<String, Vec<u8>>,
    /// The worker's next answers, after which it does each step. With none there is no worker.
    pub replies: Option<VecDeque<Reply>>,
    /// What it was asked to execute.
    pub actions: Vec<api::Action>,
    /// After this many calls it answers no more.
    pub hangs_after: Option<usize>,
}

type Shared = Arc<Mutex<State>>;

pub struct Mock {
    pub port: u16,
    state: Shared,
    _runtime: Runtime,
}

impl Mock {
    pub fn start(state: State, tls: Option<ServerTlsConfig>) -> Self {
        let (runtime, state) = (Runtime::new().unwrap(), Arc::new(Mutex::new(state)));
        let _inside = runtime.enter();
        let incoming =
            TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
        let (port, shared) = (incoming.local_addr().unwrap().port(), state.clone());
        let server = tls.into_iter().fold(Server::builder(), |it, tls| it.tls_config(tls).unwrap());
        let service = service_fn(move |request| serve(shared.clone(), request));
        runtime.spawn(server.serve_with_incoming(service, incoming));
        Self { port, state, _runtime: runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// How often a method was called.
    pub fn count(&self, method: &str) -> usize {
        self.state().count(method)
    }

    pub fn flag(&self) -> String {
        format!("--remote grpc://127.0.0.1:{}", self.port)
    }
}

async fn serve(
    shared: Shared,
    request: http::Request<Body>,
) -> Result<http::Response<Body>, Infallible> {
    let method = request.uri().path().rsplit('/').next().unwrap().to_owned();
    let token = request.headers().get("authorization").map(|it| it.to_str().unwrap());
    let admitted = shared.lock().unwrap().admit(&method, token);
    macro_rules! answer {
        ($kind:ident, $method:ident) => {{
            let call = move |request: Request<_>| {
                std::future::ready(
                    shared.lock().unwrap().$method(request.into_inner()).map(Response::new),
                )
            };
            Grpc::new(ProstCodec::default()).$kind(service_fn(call), request).await
        }};
    }
    Ok(match (admitted, &*method) {
        (Err(status), _) => status.into_http(),
        (Ok(false), _) => std::future::pending().await,
        (_, "GetCapabilities") => answer!(unary, capabilities),
        (_, "FindMissingBlobs") => answer!(unary, missing),
        (_, "BatchUpdateBlobs") => answer!(unary, update),
        (_, "BatchReadBlobs") => answer!(unary, read_batch),
        (_, "GetActionResult") => answer!(unary, get),
        (_, "UpdateActionResult") => answer!(unary, put),
        (_, "Read") => answer!(server_streaming, read),
        (_, "QueryWriteStatus") => answer!(unary, written),
        (_, "Execute") => answer!(server_streaming, execute),
        (_, "WaitExecution") => answer!(server_streaming, reply),
        (_, "Write") => {
            let call = move |request: Request<_>| write(shared.clone(), request.into_inner());
            Grpc::new(ProstCodec::default()).client_streaming(service_fn(call), request).await
        }
        _ => Status::unimplemented(method).into_http(),
    })
}

async fn write(
    shared: Shared,
    mut chunks: Streaming<bytestream::WriteRequest>,
) -> Result<Response<bytestream::WriteResponse>, Status> {
    let mut name = String::new();
    while let Some(chunk) = chunks.message().await? {
        name += &chunk.resource_name;
        let mut state = shared.lock().unwrap();
        let data = state.uploads.entry(name.clone()).or_default();
        assert_eq!(chunk.write_offset as usize, data.len());
        data.extend(chunk.data);
        if chunk.finish_write {
            let data = state.uploads.remove(&name).unwrap();
            let committed_size = state.keep(data).size_bytes;
            return Ok(Response::new(bytestream::WriteResponse { committed_size }));
        } else if state.cuts_streams {
            break;
        }
    }
    Err(cut())
}

fn cut() -> Status {
    Status::unavailable("a proxy has cut the stream")
}

fn within_limit(bytes: usize) -> Result<(), Status> {
    if bytes <= LIMIT { Ok(()) } else { Err(Status::invalid_argument("the batch is too large")) }
}

impl State {
    /// Whether to answer.
    fn admit(&mut self, method: &str, token: Option<&str>) -> Result<bool, Status> {
        self.calls.push(method.to_owned());
        if token != self.token {
            Err(Status::unauthenticated("bad token"))
        } else if self.is_flaky && self.count(method) % 2 == 1 {
            Err(Status::unavailable("busy"))
        } else if let Some(refusal) = self.refusal.clone().filter(|_| method.contains("Update")) {
            Err(refusal)
        } else {
            Ok(self.hangs_after.is_none_or(|most| self.calls.len() <= most))
        }
    }

    fn count(&self, method: &str) -> usize {
        self.calls.iter().filter(|it| *it == method).count()
    }

    fn keep(&mut self, data: Vec<u8>) -> api::Digest {
        let (hash, size_bytes) = (format!("{:x}", Sha256::digest(&data)), data.len() as i64);
        self.blobs.insert(hash.clone(), data);
        api::Digest { hash, size_bytes }
    }

    fn written(
        &self,
        request: bytestream::QueryWriteStatusRequest,
    ) -> Result<bytestream::QueryWriteStatusResponse, Status> {
        let data = self.uploads.get(&request.resource_name).ok_or_else(|| Status::not_found(""))?;
        Ok(bytestream::QueryWriteStatusResponse {
            committed_size: data.len() as i64,
            complete: false,
        })
    }

    fn blob(&self, hash: &str) -> Result<Vec<u8>, Status> {
        self.blobs.get(hash).cloned().ok_or_else(|| Status::not_found(hash))
    }

    fn capabilities(
        &self,
        _: api::GetCapabilitiesRequest,
    ) -> Result<api::ServerCapabilities, Status> {
        let cache = api::CacheCapabilities {
            max_batch_total_size_bytes: LIMIT as i64,
            ..Default::default()
        };
        let workers = api::ExecutionCapabilities {
            exec_enabled: self.replies.is_some(),
            ..Default::default()
        };
        Ok(api::ServerCapabilities {
            cache_capabilities: Some(cache),
            execution_capabilities: Some(workers),
            ..Default::default()
        })
    }

    fn missing(
        &self,
        request: api::FindMissingBlobsRequest,
    ) -> Result<api::FindMissingBlobsResponse, Status> {
        let mut missing_blob_digests = request.blob_digests;
        missing_blob_digests.retain(|digest| !self.blobs.contains_key(&digest.hash));
        Ok(api::FindMissingBlobsResponse { missing_blob_digests })
    }

    fn update(
        &mut self,
        request: api::BatchUpdateBlobsRequest,
    ) -> Result<api::BatchUpdateBlobsResponse, Status> {
        within_limit(request.requests.iter().map(|blob| blob.data.len()).sum())?;
        request.requests.into_iter().for_each(|blob| _ = self.keep(blob.data));
        Ok(Default::default())
    }

    fn read_batch(
        &self,
        request: api::BatchReadBlobsRequest,
    ) -> Result<api::BatchReadBlobsResponse, Status> {
        within_limit(request.digests.iter().map(|digest| digest.size_bytes as usize).sum())?;
        let responses = request.digests.into_iter().map(|digest| {
            let (data, digest) = (self.blob(&digest.hash)?, Some(digest));
            Ok(api::batch_read_blobs_response::Response { data, digest, ..Default::default() })
        });
        Ok(api::BatchReadBlobsResponse { responses: responses.collect::<Result<_, Status>>()? })
    }

    fn read(
        &self,
        request: bytestream::ReadRequest,
    ) -> Result<
        impl tokio_stream::Stream<Item = Result<bytestream::ReadResponse, Status>> + use<>,
        Status,
    > {
        let data = self.blob(request.resource_name.rsplit('/').nth(1).unwrap())?;
        let chunks = data[request.read_offset as usize..]
            .chunks(LIMIT / 2)
            .map(|data| Ok(bytestream::ReadResponse { data: data.into() }));
        let mut chunks: Vec<_> = chunks.collect();
        if self.cuts_streams && chunks.len() > 1 {
            chunks.splice(1.., [Err(cut())]);
        }
        Ok(tokio_stream::iter(chunks))
    }

    fn get(&self, request: api::GetActionResultRequest) -> Result<api::ActionResult, Status> {
        self.results
            .get(&request.action_digest.unwrap().hash)
            .cloned()
            .ok_or_else(|| Status::not_found(""))
    }

    fn put(
        &mut self,
        request: api::UpdateActionResultRequest,
    ) -> Result<api::ActionResult, Status> {
        let result = request.action_result.unwrap();
        self.results.insert(request.action_digest.unwrap().hash, result.clone());
        Ok(result)
    }
}
