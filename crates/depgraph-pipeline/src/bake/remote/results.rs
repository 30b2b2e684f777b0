//! The server's action cache, holding results from any machine.
//!
//! A result's key is its step's, with the digests of what else it read. Those are not known
//! before it runs, so the step's key alone holds the lists that it has been seen to name. Each is
//! stored as the result of an action that never runs, with its data as standard output.

use std::sync::atomic::Ordering::Relaxed;

use api::action_cache_client::ActionCacheClient;
use prost::Message;

use super::blobs::{Blob, MOST_HELD, Parcel, Source};
use super::link::Trouble;
use super::{Server, api};
use crate::bake::Observer;
use crate::bake::cache::{Cache, Entry, IsCurrent, RESULTS};
use crate::bake::digest::Digest;
use crate::bake::run::Action;

/// It has the version of this scheme.
const COMMAND: &str = "depgraph-cache-1";

type Reads = Vec<(String, Option<Digest>)>;

fn encoded(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("strings and lists can be serialized")
}

/// With no `reads`, that of the lists. Some servers want the action that a result is of.
fn key(action: &Action, reads: Option<&Reads>, parcel: &mut Parcel) -> api::Digest {
    let arguments = vec![COMMAND.into(), Digest::of(&encoded(&(action.key(), reads))).to_string()];
    let command = api::Command { arguments, ..Default::default() };
    let action = api::Action {
        command_digest: Some(parcel.add(command.encode_to_vec())),
        input_root_digest: Some(parcel.add(Vec::new())),
        ..Default::default()
    };
    parcel.add(action.encode_to_vec())
}

impl Server<'_> {
    fn results(&self) -> ActionCacheClient<tonic::transport::Channel> {
        ActionCacheClient::new(self.link.channel()).max_decoding_message_size(MOST_HELD)
    }

    fn get(&self, action: &Action, reads: Option<&Reads>) -> Result<api::ActionResult, Trouble> {
        let request = api::GetActionResultRequest {
            instance_name: self.settings.instance.clone(),
            action_digest: Some(key(action, reads, &mut Parcel::default())),
            ..Default::default()
        };
        self.link.call(async || {
            self.results().get_action_result(self.link.request(request.clone())).await
        })
    }

    fn put(
        &self,
        key: api::Digest,
        output_files: Vec<api::OutputFile>,
        data: api::Digest,
    ) -> Result<(), Trouble> {
        let result =
            api::ActionResult { output_files, stdout_digest: Some(data), ..Default::default() };
        let request = api::UpdateActionResultRequest {
            instance_name: self.settings.instance.clone(),
            action_digest: Some(key),
            action_result: Some(result),
            ..Default::default()
        };
        let put =
            async || self.results().update_action_result(self.link.request(request.clone())).await;
        self.link.call(put).map(drop)
    }

    /// Its standard output, then its standard error.
    pub(super) fn printed(&self, result: &api::ActionResult) -> Result<Vec<u8>, Trouble> {
        let one = |raw: &Vec<u8>, digest: &Option<api::Digest>| match digest {
            Some(digest) if raw.is_empty() && digest.size_bytes > 0 => {
                self.fetch(Blob::parse(Some(digest))?)
            }
            _ => Ok(raw.clone()),
        };
        Ok([
            one(&result.stdout_raw, &result.stdout_digest)?,
            one(&result.stderr_raw, &result.stderr_digest)?,
        ]
        .concat())
    }

    fn lists(&self, action: &Action) -> Result<Vec<Reads>, Trouble> {
        match self.get(action, None).and_then(|result| self.printed(&result)) {
            Ok(bytes) => Ok(postcard::from_bytes(&bytes).unwrap_or_default()),
            Err(Trouble::Absent) => Ok(Vec::new()),
            Err(trouble) => Err(trouble),
        }
    }

    fn look_up(&self, action: &Action, is_current: IsCurrent) -> Result<Entry, Trouble> {
        let lists = self.lists(action)?;
        let holds = |reads: &Reads| reads.iter().all(|(path, digest)| is_current(path, *digest));
        let reads = lists.into_iter().find(holds).ok_or(Trouble::Absent)?;
        let result = self.get(action, Some(&reads))?;
        let (outputs, log) = (self.outputs(action, &result)?, self.printed(&result)?);
        if result.exit_code != 0 || action.lacking(&outputs).is_some() {
            return Err(Trouble::Absent);
        }
        self.stage(action, &outputs)?;
        Ok(Entry { reads, outputs, log })
    }

    fn publish(&self, action: &Action, entry: &Entry) -> Result<(), Trouble> {
        let (mut parcel, mut files) = (Parcel::default(), Vec::new());
        for output in &entry.outputs {
            parcel.0.insert(output.content.into(), Source::File(self.root.join(&output.path)));
            files.push(api::OutputFile {
                path: output.path.clone(),
                digest: Some(Blob::from(output.content).message()),
                is_executable: output.content.is_executable,
                ..Default::default()
            });
        }
        let mut results = vec![(
            key(action, Some(&entry.reads), &mut parcel),
            files,
            parcel.add(entry.log.clone()),
        )];
        let others = self.lists(action)?.into_iter().filter(|reads| *reads != entry.reads);
        let lists: Vec<_> = [entry.reads.clone()].into_iter().chain(others).take(RESULTS).collect();
        results.push((key(action, None, &mut parcel), Vec::new(), parcel.add(encoded(&lists))));
        self.upload(&parcel)?;
        results.into_iter().try_for_each(|(key, files, data)| self.put(key, files, data))
    }
}

impl Cache for Server<'_> {
    fn restore(&self, action: &Action, is_current: IsCurrent) -> Option<Entry> {
        self.abilities()?;
        self.look_up(action, is_current).map_err(|it| self.complain("read the cache of", it)).ok()
    }

    fn store(&self, action: &Action, entry: &Entry, _: &dyn Observer) {
        if let Some(stores) = self.can(|it| &it.stores)
            && let Err(trouble) = self.publish(action, entry)
        {
            let trouble = trouble.of_a_write();
            stores.fetch_and(!matches!(trouble, Trouble::Denied(_)), Relaxed);
            self.complain("add to the cache of", trouble);
        }
    }
}
