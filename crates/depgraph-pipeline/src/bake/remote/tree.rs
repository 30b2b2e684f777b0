//! Files as the API's trees of folders, both ways.

use std::collections::BTreeMap;

use foldhash::HashMap;
use prost::Message;

use super::blobs::{Blob, Parcel, Source};
use super::link::Trouble;
use super::{Server, api};
use crate::bake::run::{Action, Input, create_output};
use crate::base::path::folders;

use crate::base::path;

/// Folders that hold each other many times could otherwise list without end.
const MOST_ENTRIES: usize = 1 << 22;

impl Server<'_> {
    /// Adds a step's inputs and its empty `out_dir` to a parcel, and gives their root.
    pub(super) fn input_root(&self, action: &Action, parcel: &mut Parcel) -> api::Digest {
        let mut all = BTreeMap::<&str, api::Directory>::new();
        for Input { path, content } in &action.inputs {
            parcel.0.insert((*content).into(), Source::File(self.root.join(path)));
            all.entry(path::folder(path)).or_default().files.push(api::FileNode {
                name: path::name(path).to_owned(),
                digest: Some(Blob::from(*content).message()),
                // Windows has no such bit, and a worker may need it for any script.
                is_executable: content.is_executable
                    || cfg!(windows)
                    || action.tool.as_ref().is_some_and(|it| it.path == *path),
                node_properties: None,
            });
        }
        // Some workers do not make the outputs' folders, as they should.
        let places = action.outputs.iter().chain(&action.depfile).flat_map(|file| folders(file));
        places.chain(action.out_dir.as_deref()).for_each(|it| _ = all.entry(it).or_default());
        // A folder sorts before all that is in it.
        loop {
            let (folder, mut directory) = all.pop_last().unwrap_or_default();
            directory.files.sort_by(|a, b| a.name.cmp(&b.name));
            directory.directories.sort_by(|a, b| a.name.cmp(&b.name));
            let digest = parcel.add(directory.encode_to_vec());
            if folder.is_empty() {
                return digest;
            }
            let node = api::DirectoryNode { name: path::name(folder).into(), digest: Some(digest) };
            all.entry(path::folder(folder)).or_default().directories.push(node);
        }
    }

    /// The files of a result. Fails if any is not the step's to write.
    pub(super) fn outputs(
        &self,
        action: &Action,
        result: &api::ActionResult,
    ) -> Result<Vec<Input>, Trouble> {
        let mut files = Vec::new();
        for file in &result.output_files {
            let content = Blob::parse(file.digest.as_ref())?.content(file.is_executable);
            files.push(Input { path: file.path.clone(), content });
        }
        for folder in &result.output_directories {
            let tree = self.fetch(Blob::parse(folder.tree_digest.as_ref())?)?;
            list(&folder.path, &tree, &mut files)?;
        }
        let is_foreign = |file: &&Input| {
            !action.may_write(&file.path) && action.depfile.as_ref() != Some(&file.path)
        };
        match files.iter().find(is_foreign) {
            Some(file) => {
                Err(Trouble::Failed(format!("it gave {}, which is no output", file.path)))
            }
            None => Ok(files),
        }
    }

    pub(super) fn stage(&self, action: &Action, files: &[Input]) -> Result<(), Trouble> {
        let blobs: Vec<_> = files.iter().map(|file| file.content.into()).collect();
        self.download(&blobs, |at| create_output(self.root, action, &files[at]))
    }
}

/// A `Tree` whose folders are left as they came, since their digests are of those very bytes.
#[derive(Message)]
struct RawTree {
    #[prost(bytes = "vec", tag = "1")]
    root: Vec<u8>,
    #[prost(bytes = "vec", repeated, tag = "2")]
    children: Vec<Vec<u8>>,
}

fn list(top: &str, tree: &[u8], files: &mut Vec<Input>) -> Result<(), Trouble> {
    let malformed = || Trouble::Failed(format!("its listing of {top} is malformed"));
    let tree = RawTree::decode(tree).map_err(|_| malformed())?;
    let children: HashMap<_, _> = tree.children.iter().map(|it| (Blob::of(it), &**it)).collect();
    let (mut open, mut entries) = (vec![(top.to_owned(), &*tree.root)], 0);
    while let Some((folder, bytes)) = open.pop() {
        let directory = api::Directory::decode(bytes).map_err(|_| malformed())?;
        entries += directory.files.len() + directory.directories.len();
        if entries > MOST_ENTRIES {
            return Err(Trouble::Failed(format!("{top} holds over {MOST_ENTRIES} files")));
        }
        if let Some(link) = directory.symlinks.first() {
            let name = &link.name;
            return Err(Trouble::Failed(format!(
                "{folder}/{name} is a link, so its step runs locally"
            )));
        }
        for file in directory.files {
            let content = Blob::parse(file.digest.as_ref())?.content(file.is_executable);
            files.push(Input { path: format!("{folder}/{}", file.name), content });
        }
        for child in directory.directories {
            let blob = Blob::parse(child.digest.as_ref())?;
            let bytes = children.get(&blob).copied().or((blob == Blob::of(&[])).then_some(&[]));
            open.push((format!("{folder}/{}", child.name), bytes.ok_or_else(malformed)?));
        }
    }
    Ok(())
}
