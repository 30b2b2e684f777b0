//! Bytes by their digest. Small ones go in batches, and large ones are streamed.

use std::cell::Cell;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use api::content_addressable_storage_client::ContentAddressableStorageClient as Storage;
use bazel_remote_apis::google::bytestream::{self, byte_stream_client::ByteStreamClient};
use bazel_remote_apis::google::rpc;
use foldhash::{HashMap, HashSet};
use prost::Message;
use sha2::{Digest as _, Sha256};
use tonic::Status;

use super::link::{PATIENCE, Trouble};
use super::{Server, api};
use crate::bake::digest::{Content, Digest};
use crate::bake::locked;

/// More than a blob's digest and framing take of a message.
const OVERHEAD: u64 = 256;
const CHUNK: u64 = 1 << 18;
/// The most that is taken in one answer, or held of a blob that is no file.
pub const MOST_HELD: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blob {
    digest: Digest,
    bytes: u64,
}

impl Blob {
    pub fn of(bytes: &[u8]) -> Self {
        Self { digest: Digest::of(bytes), bytes: bytes.len() as u64 }
    }

    pub fn parse(digest: Option<&api::Digest>) -> Result<Self, Trouble> {
        let parse = |it: &api::Digest| {
            Some(Self { digest: Digest::parse(&it.hash)?, bytes: it.size_bytes.try_into().ok()? })
        };
        digest.and_then(parse).ok_or_else(|| Trouble::Failed("it gave a malformed digest".into()))
    }

    pub fn message(self) -> api::Digest {
        api::Digest { hash: self.digest.to_string(), size_bytes: self.bytes.cast_signed() }
    }

    pub fn content(self, is_executable: bool) -> Content {
        Content { digest: self.digest, bytes: self.bytes, is_executable }
    }

    fn corrupt(self) -> Trouble {
        Trouble::Failed(format!("what it sent does not have the digest {}", self.digest))
    }
}

impl From<Content> for Blob {
    fn from(Content { digest, bytes, .. }: Content) -> Self {
        Self { digest, bytes }
    }
}

pub enum Source {
    File(PathBuf),
    Bytes(Vec<u8>),
}

impl Source {
    fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Bytes(bytes) => Box::new(io::Cursor::new(bytes.clone())),
        })
    }
}

/// What a server must have.
#[derive(Default)]
pub struct Parcel(pub HashMap<Blob, Source>);

impl Parcel {
    pub fn add(&mut self, bytes: Vec<u8>) -> api::Digest {
        let blob = Blob::of(&bytes);
        self.0.insert(blob, Source::Bytes(bytes));
        blob.message()
    }
}

/// A lock for each large blob, so that many steps that need one tool send it once.
pub type Streams = Mutex<HashMap<Blob, Arc<Mutex<()>>>>;

impl From<io::Error> for Trouble {
    fn from(cause: io::Error) -> Self {
        Self::Failed(cause.to_string())
    }
}

pub fn checked(status: Option<&rpc::Status>) -> Result<(), Status> {
    let failed = status.filter(|status| status.code != 0);
    failed.map_or(Ok(()), |it| {
        Err(Status::with_details(it.code.into(), &*it.message, it.encode_to_vec().into()))
    })
}

impl Server<'_> {
    fn storage(&self) -> Storage<tonic::transport::Channel> {
        Storage::new(self.link.channel()).max_decoding_message_size(MOST_HELD)
    }

    fn limit(&self) -> u64 {
        self.abilities().map_or(0, |abilities| abilities.batch_bytes)
    }

    /// The batches, and the blobs that are too large for any.
    fn batches(&self, blobs: impl Iterator<Item = Blob>) -> (Vec<Vec<Blob>>, Vec<Blob>) {
        let (mut batches, mut large, mut room) = (Vec::<Vec<_>>::new(), Vec::new(), 0);
        let limit = self.limit().saturating_sub(OVERHEAD);
        for blob in blobs {
            let bytes = blob.bytes.saturating_add(OVERHEAD);
            match batches.last_mut() {
                _ if bytes > limit => large.push(blob),
                Some(batch) if bytes <= room => (room, _) = (room - bytes, batch.push(blob)),
                _ => (room, _) = (limit - bytes, batches.push(vec![blob])),
            }
        }
        (batches, large)
    }

    fn resource(&self, rest: String) -> String {
        let instance = &self.settings.instance;
        if instance.is_empty() { rest } else { format!("{instance}/{rest}") }
    }

    fn missing(&self, blobs: &[Blob]) -> Result<HashSet<Blob>, Trouble> {
        let mut missing = HashSet::default();
        for blobs in blobs.chunks(8192) {
            let request = api::FindMissingBlobsRequest {
                instance_name: self.settings.instance.clone(),
                blob_digests: blobs.iter().map(|blob| blob.message()).collect(),
                ..Default::default()
            };
            let ask = async || {
                self.storage().find_missing_blobs(self.link.request(request.clone())).await
            };
            for digest in self.link.call(ask)?.missing_blob_digests {
                missing.insert(Blob::parse(Some(&digest))?);
            }
        }
        Ok(missing)
    }

    /// Sends what the server lacks. A file that no longer has its digest is never sent whole.
    pub(super) fn upload(&self, Parcel(sources): &Parcel) -> Result<(), Trouble> {
        let all: Vec<_> = sources.keys().copied().filter(|blob| blob.bytes > 0).collect();
        let missing = self.missing(&all)?;
        let (batches, large) = self.batches(all.into_iter().filter(|blob| missing.contains(blob)));
        for batch in batches {
            self.send_batch(batch.iter().map(|blob| (*blob, &sources[blob])))?;
        }
        for blob in large {
            let turn = locked(&self.streams).entry(blob).or_default().clone();
            let _turn = locked(&turn);
            if !self.missing(&[blob])?.is_empty() {
                self.send_stream(blob, &sources[&blob])?;
            }
        }
        Ok(())
    }

    fn send_batch<'s>(
        &self,
        batch: impl Iterator<Item = (Blob, &'s Source)>,
    ) -> Result<(), Trouble> {
        let instance_name = self.settings.instance.clone();
        let mut request = api::BatchUpdateBlobsRequest { instance_name, ..Default::default() };
        for (blob, source) in batch {
            let mut data = Vec::new();
            source.open()?.take(blob.bytes + 1).read_to_end(&mut data)?;
            if Blob::of(&data) != blob {
                return Err(Trouble::Absent);
            }
            let digest = Some(blob.message());
            request.requests.push(api::batch_update_blobs_request::Request {
                digest,
                data,
                compressor: 0,
            });
        }
        let send = async || {
            let answer =
                self.storage().batch_update_blobs(self.link.request(request.clone())).await?;
            answer.get_ref().responses.iter().try_for_each(|it| checked(it.status.as_ref()))?;
            Ok(answer)
        };
        self.link.call(send).map(drop)
    }

    /// After a break it goes on from what the server has.
    fn send_stream(&self, blob: Blob, source: &Source) -> Result<(), Trouble> {
        let (chunk, client) =
            (CHUNK.min(self.limit().max(1024)), ByteStreamClient::new(self.link.channel()));
        let new_name =
            || self.resource(format!("uploads/{}/blobs/{}/{}", uuid(), blob.digest, blob.bytes));
        let (mut name, mut start, mut furthest, has_advanced) =
            (new_name(), 0, 0, Cell::new(false));
        self.link.retry_while_advancing(&has_advanced, || {
            let chunks =
                tokio_stream::iter(chunks(blob, source.open()?, name.clone(), [start, chunk]));
            let patience =
                PATIENCE.saturating_add((blob.bytes >> 20).try_into().unwrap_or(u32::MAX));
            let status =
                match self.link.wait(client.clone().write(self.link.request(chunks)), patience)? {
                    Ok(answer) if answer.get_ref().committed_size == blob.bytes.cast_signed() => {
                        return Ok(Ok(()));
                    }
                    answer => {
                        answer.err().unwrap_or_else(|| Status::aborted("an upload was cut short"))
                    }
                };
            let query = self
                .link
                .request(bytestream::QueryWriteStatusRequest { resource_name: name.clone() });
            match self
                .link
                .wait(client.clone().query_write_status(query), PATIENCE)?
                .map(|it| it.into_inner())
            {
                Ok(written) if written.complete => return Ok(Ok(())),
                Ok(written) if written.committed_size.cast_unsigned() < blob.bytes => {
                    start = written.committed_size.cast_unsigned()
                }
                _ => (name, start) = (new_name(), 0),
            }
            has_advanced.set(start > furthest);
            furthest = furthest.max(start);
            Ok(Err(status))
        })
    }

    /// Writes each blob where `open` says, which starts it afresh. A bad one may be left written.
    pub(super) fn download<W: Write>(
        &self,
        blobs: &[Blob],
        mut open: impl FnMut(usize) -> io::Result<W>,
    ) -> Result<(), Trouble> {
        let mut places = HashMap::<_, Vec<_>>::default();
        for (at, &blob) in blobs.iter().enumerate() {
            if blob == Blob::of(&[]) {
                drop(open(at)?)
            } else {
                places.entry(blob).or_default().push(at)
            }
        }
        let (batches, large) = self.batches(places.keys().copied());
        for batch in batches {
            let mut fetched = self.fetch_batch(&batch)?;
            for blob in batch {
                let data = fetched.remove(&blob).ok_or_else(|| blob.corrupt())?;
                places[&blob].iter().try_for_each(|&at| open(at)?.write_all(&data))?;
            }
        }
        let mut large =
            large.iter().flat_map(|blob| places[blob].iter().map(move |&at| (*blob, at)));
        large.try_for_each(|(blob, at)| self.fetch_stream(blob, open(at)?))
    }

    /// By the digests that they really have.
    fn fetch_batch(&self, batch: &[Blob]) -> Result<HashMap<Blob, Vec<u8>>, Trouble> {
        let request = api::BatchReadBlobsRequest {
            instance_name: self.settings.instance.clone(),
            digests: batch.iter().map(|blob| blob.message()).collect(),
            ..Default::default()
        };
        let fetch = async || {
            let answer =
                self.storage().batch_read_blobs(self.link.request(request.clone())).await?;
            answer.get_ref().responses.iter().try_for_each(|it| checked(it.status.as_ref()))?;
            Ok(answer)
        };
        Ok(self
            .link
            .call(fetch)?
            .responses
            .into_iter()
            .map(|it| (Blob::of(&it.data), it.data))
            .collect())
    }

    /// After a break it goes on from what it has.
    fn fetch_stream(&self, blob: Blob, mut to: impl Write) -> Result<(), Trouble> {
        let (mut hasher, mut bytes, has_advanced) = (Sha256::new(), 0_u64, Cell::new(false));
        self.link.retry_while_advancing(&has_advanced, || {
            let resource_name = self.resource(format!("blobs/{}/{}", blob.digest, blob.bytes));
            let request = self.link.request(bytestream::ReadRequest {
                resource_name,
                read_offset: bytes.cast_signed(),
                read_limit: 0,
            });
            let mut client =
                ByteStreamClient::new(self.link.channel()).max_decoding_message_size(MOST_HELD);
            let mut stream = match self.link.wait(client.read(request), PATIENCE)? {
                Ok(stream) => stream.into_inner(),
                Err(status) => return Ok(Err(status)),
            };
            while bytes < blob.bytes {
                match self.link.wait(stream.message(), PATIENCE)? {
                    Ok(Some(chunk)) => {
                        hasher.update(&chunk.data);
                        to.write_all(&chunk.data)?;
                        bytes += chunk.data.len() as u64;
                        has_advanced.set(has_advanced.get() || !chunk.data.is_empty());
                    }
                    Ok(None) => break,
                    Err(status) => return Ok(Err(status)),
                }
            }
            Ok(Ok(()))
        })?;
        let found = Blob { digest: Digest(hasher.finalize().into()), bytes };
        if found == blob { Ok(()) } else { Err(blob.corrupt()) }
    }

    /// A blob that is no file.
    pub(super) fn fetch(&self, blob: Blob) -> Result<Vec<u8>, Trouble> {
        if blob.bytes > MOST_HELD as u64 {
            return Err(Trouble::Failed(format!("a log or a listing has {} bytes", blob.bytes)));
        }
        let mut bytes = Vec::new();
        match self.batches([blob].into_iter()).0.pop() {
            _ if blob.bytes == 0 => {}
            Some(batch) => {
                bytes = self.fetch_batch(&batch)?.remove(&blob).ok_or_else(|| blob.corrupt())?
            }
            None => self.fetch_stream(blob, &mut bytes)?,
        }
        Ok(bytes)
    }
}

/// It ends with no `finish_write` if the bytes can't be read, or are not the blob's.
fn chunks(
    blob: Blob,
    mut source: impl Read,
    mut resource_name: String,
    [start, chunk]: [u64; 2],
) -> impl Iterator<Item = bytestream::WriteRequest> {
    let (mut hasher, mut offset) = (Sha256::new(), 0);
    std::iter::from_fn(move || {
        // What the server has already is only hashed.
        offset +=
            io::copy(&mut (&mut source).take(start.saturating_sub(offset)), &mut hasher).ok()?;
        let mut data = vec![0; Some(chunk.min(blob.bytes - offset)).filter(|&it| it > 0)? as usize];
        source.read_exact(&mut data).ok()?;
        hasher.update(&data);
        let write_offset = offset.cast_signed();
        offset += data.len() as u64;
        let finish_write = offset == blob.bytes;
        let resource_name = std::mem::take(&mut resource_name);
        (!finish_write || Digest(hasher.finalize_reset().into()) == blob.digest)
            .then_some(bytestream::WriteRequest { resource_name, write_offset, finish_write, data })
    })
}

/// Of version 4.
fn uuid() -> String {
    let [a, b] = [(); 2].map(|()| RandomState::new().hash_one(()));
    let parts = (a >> 32, a >> 16 & 0xffff, a & 0xfff, b >> 50 | 0x8000, b & 0xffff_ffff_ffff);
    format!("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", parts.0, parts.1, parts.2, parts.3, parts.4)
}
