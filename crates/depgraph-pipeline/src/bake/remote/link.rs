//! The connection: TLS, headers, time-outs and retries. Callers block, each on its own thread.

use std::cell::Cell;
use std::error::Error as _;
use std::hash::{BuildHasher, RandomState};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};
use std::{fs, path::Path, thread};

use bazel_remote_apis::google::{protobuf, rpc};
use prost::Message;
use tokio::runtime::{Builder, Handle, Runtime};
use tonic::metadata::{AsciiMetadataKey, AsciiMetadataValue, MetadataMap};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Request, Response, Status};

use super::{Remote, api};
use crate::bake::Stop;
use crate::base::Error;

/// How often a wait is checked for a stop.
const TICK: Duration = Duration::from_millis(25);
/// Before each retry, in milliseconds.
const PAUSES: [u64; 4] = [50, 150, 400, 900];
/// The longest pause that a server may ask for.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How many time-outs a call may take, while the server answers others.
pub const PATIENCE: u32 = 12;

#[derive(Debug)]
pub enum Trouble {
    /// The server is of no more use.
    Gone(String),
    /// This call could not get through. It may only be busy.
    Unavailable(String),
    Unauthenticated(String),
    /// It will never take this request.
    Invalid(String),
    /// It does not allow this kind of call.
    Denied(String),
    /// This call failed, and the next may not.
    Failed(String),
    Absent,
    Stopped,
}

impl Trouble {
    pub fn fatal(self) -> Self {
        match self {
            Self::Denied(cause)
            | Self::Failed(cause)
            | Self::Unavailable(cause)
            | Self::Invalid(cause) => Self::Gone(cause),
            Self::Absent => Self::Gone("it has no such instance".into()),
            other => other,
        }
    }

    /// A server may ask for credentials only to write.
    pub fn of_a_write(self) -> Self {
        if let Self::Unauthenticated(cause) = self { Self::Denied(cause) } else { self }
    }
}

impl From<Status> for Trouble {
    fn from(status: Status) -> Self {
        let root = std::iter::successors(status.source(), |&cause| cause.source()).last();
        let text = || format!("{:?}: {}", status.code(), status.message());
        match status.code() {
            _ if root.is_some() => {
                Self::Unavailable(root.map(ToString::to_string).unwrap_or_default())
            }
            Code::NotFound => Self::Absent,
            Code::Unavailable => Self::Unavailable(text()),
            Code::Unauthenticated => Self::Unauthenticated(text()),
            Code::InvalidArgument => Self::Invalid(text()),
            Code::PermissionDenied | Code::Unimplemented => Self::Denied(text()),
            _ => Self::Failed(text()),
        }
    }
}

pub struct Link<'a> {
    settings: &'a Remote,
    stop: &'a Stop,
    /// It only drives the socket. None once dropped.
    runtime: Option<Runtime>,
    handle: Handle,
    channel: Channel,
    headers: MetadataMap,
    is_gone: AtomicBool,
}

impl<'a> Link<'a> {
    pub fn new(settings: &'a Remote, stop: &'a Stop) -> Result<Self, Error> {
        let (endpoint, headers) = (endpoint(settings)?, headers(settings)?);
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime.map_err(|cause| Error::io("connect to", &settings.url, &cause))?;
        let handle = runtime.handle().clone();
        let _inside = runtime.enter();
        let (channel, runtime, is_gone) = (endpoint.connect_lazy(), Some(runtime), false.into());
        Ok(Self { settings, stop, runtime, handle, channel, headers, is_gone })
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone.load(Relaxed)
    }

    pub fn give_up(&self) {
        self.is_gone.store(true, Relaxed);
    }

    pub fn channel(&self) -> Channel {
        self.channel.clone()
    }

    pub fn request<T>(&self, message: T) -> Request<T> {
        Request::from_parts(self.headers.clone(), Default::default(), message)
    }

    pub fn capabilities(&self) -> Result<api::ServerCapabilities, Trouble> {
        self.retry(|| self.probe())
    }

    fn probe(&self) -> Result<Result<api::ServerCapabilities, Status>, Trouble> {
        let mut client = api::capabilities_client::CapabilitiesClient::new(self.channel());
        let instance_name = self.settings.instance.clone();
        let call =
            client.get_capabilities(self.request(api::GetCapabilitiesRequest { instance_name }));
        let silence =
            || format!("it has not answered in {} s", self.settings.timeout.as_secs_f64());
        let answer = self.poll(pin!(call))?.ok_or_else(|| Trouble::Gone(silence()))?;
        Ok(answer.map(Response::into_inner))
    }

    /// Makes a call with one answer.
    pub fn call<T>(
        &self,
        call: impl AsyncFn() -> Result<Response<T>, Status>,
    ) -> Result<T, Trouble> {
        self.retry(|| Ok(self.wait(call(), PATIENCE)?.map(Response::into_inner)))
    }

    /// Tries again after a status that may pass.
    pub fn retry<T>(
        &self,
        attempt: impl FnMut() -> Result<Result<T, Status>, Trouble>,
    ) -> Result<T, Trouble> {
        self.retry_while_advancing(&Cell::new(false), attempt)
    }

    /// The same, with all its tries anew after one that has set `has_advanced`.
    pub fn retry_while_advancing<T>(
        &self,
        has_advanced: &Cell<bool>,
        mut attempt: impl FnMut() -> Result<Result<T, Status>, Trouble>,
    ) -> Result<T, Trouble> {
        use Code::{
            Aborted, Cancelled, DeadlineExceeded, Internal, ResourceExhausted, Unavailable, Unknown,
        };
        let mut pauses = PAUSES.iter();
        loop {
            let status = match attempt()? {
                Ok(answer) => return Ok(answer),
                Err(status) => status,
            };
            if has_advanced.take() {
                pauses = PAUSES.iter();
            }
            let may_pass = [
                Unavailable,
                Unknown,
                Internal,
                Aborted,
                Cancelled,
                ResourceExhausted,
                DeadlineExceeded,
            ]
            .contains(&status.code());
            let Some(&pause) = pauses.next().filter(|_| may_pass) else {
                return Err(status.into());
            };
            // Clients that were turned away together must not come back together.
            let jittered =
                Duration::from_millis(pause / 2 + RandomState::new().hash_one(()) % pause);
            let end = Instant::now()
                + retry_delay(&status).map_or(jittered, |delay| delay.min(LONGEST_PAUSE));
            while let Some(left) =
                end.checked_duration_since(Instant::now()).filter(|_| !self.stop.is_requested())
            {
                thread::sleep(left.min(TICK));
            }
        }
    }

    /// Waits for up to `patience` time-outs, as long as the server is there.
    pub fn wait<T>(&self, future: impl Future<Output = T>, patience: u32) -> Result<T, Trouble> {
        let mut future = pin!(future);
        for _ in 0..patience {
            match self.poll(future.as_mut())? {
                Some(output) => return Ok(output),
                None => _ = self.capabilities().map_err(Trouble::fatal)?,
            }
        }
        Err(Trouble::Gone("it leaves a request unanswered".into()))
    }

    /// None after one time-out.
    pub fn poll<T>(
        &self,
        mut future: Pin<&mut impl Future<Output = T>>,
    ) -> Result<Option<T>, Trouble> {
        struct Unpark(thread::Thread);
        impl Wake for Unpark {
            fn wake(self: Arc<Self>) {
                self.0.unpark();
            }
        }
        let (_inside, start) = (self.handle.enter(), Instant::now());
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        while start.elapsed() < self.settings.timeout {
            if self.stop.is_requested() || self.is_gone() {
                return Err(Trouble::Stopped);
            }
            match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(output) => return Ok(Some(output)),
                Poll::Pending => thread::park_timeout(TICK),
            }
        }
        Ok(None)
    }
}

impl Drop for Link<'_> {
    /// A plain drop would wait for a name lookup, and panic inside another runtime.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// `google.rpc.RetryInfo`.
#[derive(Message)]
struct RetryInfo {
    #[prost(message, optional, tag = "1")]
    retry_delay: Option<protobuf::Duration>,
}

fn retry_delay(status: &Status) -> Option<Duration> {
    let details = rpc::Status::decode(status.details()).ok()?.details;
    let info = details.iter().find(|it| it.type_url.ends_with("google.rpc.RetryInfo"))?;
    let delay = RetryInfo::decode(&*info.value).ok()?.retry_delay?;
    Some(
        Duration::from_secs(delay.seconds.try_into().ok()?)
            .saturating_add(Duration::from_nanos(delay.nanos.try_into().ok()?)),
    )
}

fn endpoint(settings: &Remote) -> Result<Endpoint, Error> {
    let url = &settings.url;
    let refuse = |why: &str| Error::invalid(format!("cannot use the server `{url}`: {why}"));
    let (scheme, host) = url.trim_end_matches('/').split_once("://").unwrap_or_default();
    let is_secure = match &*scheme.to_ascii_lowercase() {
        "grpc" | "http" => false,
        "grpcs" | "https" => true,
        _ => return Err(refuse("write grpc://HOST:PORT, or grpcs://HOST:PORT for TLS")),
    };
    if host.contains('@') {
        return Err(Error::invalid("a server's address holds no password; send it as a header"));
    } else if host.is_empty() || host.contains(['/', '?', '#']) {
        return Err(refuse("expected only a host and a port; an instance is named apart"));
    } else if !is_secure && (settings.authority.is_some() || settings.identity.is_some()) {
        return Err(refuse("certificates need grpcs://"));
    }
    let explain =
        |error: tonic::transport::Error| refuse(&error.source().unwrap_or(&error).to_string());
    let endpoint =
        Endpoint::from_shared(format!("http{}://{host}", if is_secure { "s" } else { "" }));
    let endpoint =
        endpoint.and_then(|it| it.user_agent(concat!("depgraph/", env!("CARGO_PKG_VERSION"))));
    let endpoint = endpoint.map_err(explain)?.http2_adaptive_window(true);
    if !is_secure {
        return Ok(endpoint);
    }
    let mut tls = match &settings.authority {
        Some(file) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem(file)?)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    if let Some((certificate, key)) = &settings.identity {
        tls = tls.identity(Identity::from_pem(pem(certificate)?, pem(key)?));
    }
    endpoint.tls_config(tls).map_err(explain)
}

fn pem(file: &Path) -> Result<String, Error> {
    let bytes = fs::read(file).map_err(|cause| Error::io("read", file, &cause))?;
    let text =
        Some(crate::base::text::decode(&bytes).into_owned()).filter(|it| it.contains("-----BEGIN"));
    text.ok_or_else(|| Error::invalid(format!("{} is no PEM file", file.display())))
}

fn headers(settings: &Remote) -> Result<MetadataMap, Error> {
    let mut headers = MetadataMap::new();
    for (number, (name, value)) in (1..).zip(&settings.headers) {
        // Either part may be a secret that was typed in the wrong place.
        let refuse =
            || Error::invalid(format!("header {number} has a character that HTTP forbids"));
        let name: AsciiMetadataKey = name.trim().to_lowercase().parse().map_err(|_| refuse())?;
        let mut value: AsciiMetadataValue = value.trim().parse().map_err(|_| refuse())?;
        value.set_sensitive(true);
        headers.append(name, value);
    }
    Ok(headers)
}
