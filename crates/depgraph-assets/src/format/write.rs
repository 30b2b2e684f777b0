//! Laying out a file.

use super::{
    ELSEWHERE, HEADER_BYTES, Index, KIND_SHIFT, Layout, MAGIC, MOST_ASSETS, NONE, ROOT, VERSION,
};
use crate::hash::HashMap;
use crate::{EdgeKind, Error, ErrorKind};

pub(crate) struct AssetRow<'a> {
    pub id: &'a str,
    pub file: Option<&'a str>,
    pub bytes: u64,
    pub digest: u64,
    pub is_root: bool,
    /// The other package that has it.
    pub package: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub(crate) struct EdgeRow<'a> {
    pub from: Index,
    pub to: Index,
    pub kind: EdgeKind,
    pub variant: &'a str,
    /// Empty for the referrer itself.
    pub file: &'a str,
    pub line: u32,
}

/// The strings that follow the ids.
struct Strings<'a> {
    all: Vec<&'a str>,
    numbers: HashMap<&'a str, Index>,
}

impl<'a> Strings<'a> {
    fn number(&mut self, string: &'a str) -> Index {
        if string.is_empty() {
            return NONE;
        }
        *self.numbers.entry(string).or_insert_with(|| {
            self.all.push(string);
            self.all.len() as Index - 1
        })
    }
}

/// Both lists are sorted.
pub(crate) fn write<'a>(assets: &[AssetRow<'a>], edges: &[EdgeRow<'a>]) -> Result<Vec<u8>, Error> {
    let ids = assets.iter().map(|asset| asset.id).collect();
    let mut strings = Strings { all: ids, numbers: HashMap::default() };
    let mut files = Vec::with_capacity(assets.len());
    for (index, asset) in (0..).zip(assets) {
        let file = asset.file.unwrap_or_default();
        let file = if file == asset.id { index } else { strings.number(file) };
        files.push(file | if asset.is_root { ROOT } else { 0 });
    }
    let version = if assets.iter().any(|asset| asset.package.is_some()) { VERSION } else { 1 };
    let content = |asset: &AssetRow<'a>| match asset.package {
        Some(package) => [ELSEWHERE, strings.number(package).into()],
        None => {
            [asset.bytes.min(if version == 1 { u64::MAX } else { ELSEWHERE - 1 }), asset.digest]
        }
    };
    let contents = Vec::from_iter(assets.iter().map(content));
    let mut notes = Vec::new();
    for (index, edge) in edges.iter().enumerate() {
        if !(edge.file.is_empty() && edge.variant.is_empty()) {
            notes.extend([index as Index, strings.number(edge.file), strings.number(edge.variant)]);
        }
    }
    let strings = strings.all;
    let text = strings.iter().map(|string| string.len()).sum();

    let counts = [assets.len(), edges.len(), notes.len() / 3, strings.len(), text];
    let fits = assets.len() <= MOST_ASSETS && counts.iter().all(|&count| count < NONE as usize);
    let counts = counts.map(|count| count as u32);
    let layout = Layout::new(version, counts).filter(|_| fits).ok_or_else(|| {
        let limits = "a database holds 2^29 assets, 2^31 edges and 2 GiB of names";
        Error::new(ErrorKind::TooLarge, limits)
    })?;

    let incoming = starts(assets.len(), edges.iter().map(|edge| edge.to));
    let (mut users, mut next) = (vec![0; edges.len()], incoming.clone());
    for (index, edge) in (0..).zip(edges) {
        users[next[edge.to as usize] as usize] = index;
        next[edge.to as usize] += 1;
    }
    let string_ends = strings.iter().scan(0, |end, string| {
        *end += string.len() as u32;
        Some(*end)
    });

    let mut out = Vec::with_capacity(layout.length());
    out.extend(MAGIC);
    put(&mut out, [version].into_iter().chain(counts).chain([0; 2]));
    contents.iter().for_each(|[bytes, _]| out.extend(bytes.to_le_bytes()));
    contents.iter().for_each(|[_, digest]| out.extend(digest.to_le_bytes()));
    put(&mut out, files);
    put(&mut out, starts(assets.len(), edges.iter().map(|edge| edge.from)));
    put(&mut out, incoming);
    put(&mut out, edges.iter().map(|edge| edge.to | (edge.kind as u32) << KIND_SHIFT));
    put(&mut out, edges.iter().map(|edge| edge.line));
    put(&mut out, users);
    put(&mut out, notes);
    put(&mut out, [0].into_iter().chain(string_ends));
    strings.iter().for_each(|string| out.extend(string.as_bytes()));
    let checksum = super::checksum(&out);
    out[HEADER_BYTES - 8..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
    Ok(out)
}

/// Where each asset's run starts when the keys are sorted, and where the last ends.
fn starts(assets: usize, keys: impl Iterator<Item = Index>) -> Vec<Index> {
    let mut starts = vec![0; assets + 1];
    keys.for_each(|key| starts[key as usize + 1] += 1);
    (0..assets).for_each(|asset| starts[asset + 1] += starts[asset]);
    starts
}

fn put(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    words.into_iter().for_each(|word| out.extend(word.to_le_bytes()));
}
