//! Buffer views: ranges of buffers, plain or compressed.

use alloc::collections::{BTreeMap, btree_map::Entry};
use alloc::{borrow::Cow, vec::Vec};

use serde::Deserialize;

use super::budget::Budget;
use super::buffer::Buffers;
use super::document::List;
use super::error::{Error, Place, refuse};
use super::json::Whole;
use super::meshopt::Compression;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a bufferView object")]
struct View {
    buffer: Whole,
    byte_offset: Option<Whole>,
    byte_length: Whole,
    byte_stride: Option<Whole>,
    extensions: Option<Extensions>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object of extensions")]
struct Extensions {
    #[serde(rename = "EXT_meshopt_compression")]
    ext: Option<Compression>,
    #[serde(rename = "KHR_meshopt_compression")]
    khr: Option<Compression>,
}

/// The elements that an accessor wants from a view.
#[derive(Clone, Copy)]
pub(super) struct Elements {
    pub view: usize,
    pub offset: usize,
    pub count: usize,
    pub size: usize,
}

pub(super) struct Views<'a> {
    declarations: &'a List<'a>,
    buffers: Buffers<'a>,
    /// Thousands of accessors may share a view, which is parsed and decompressed only once.
    parsed: BTreeMap<usize, (View, Option<Vec<u8>>)>,
}

impl<'a> Views<'a> {
    pub fn new(declarations: &'a List<'a>, buffers: Buffers<'a>) -> Self {
        Self { declarations, buffers, parsed: BTreeMap::new() }
    }

    /// Bytes that hold exactly these elements, and the stride between them.
    pub fn read(
        &mut self,
        elements: Elements,
        budget: &mut Budget,
    ) -> Result<(Cow<'_, [u8]>, usize), Error> {
        let index = elements.view;
        let (view, decompressed) = match self.parsed.entry(index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((self.declarations.get(index)?, None)),
        };
        view.read(elements, decompressed, &mut self.buffers, budget)
            .at(format_args!("bufferView {index}"))
    }
}

impl View {
    fn read<'v>(
        &self,
        elements: Elements,
        decompressed: &'v mut Option<Vec<u8>>,
        buffers: &'v mut Buffers,
        budget: &mut Budget,
    ) -> Result<(Cow<'v, [u8]>, usize), Error> {
        let (len, stride) = self.extent(elements)?;
        let offset = elements.offset;
        let start = self.byte_offset.unwrap_or_default().0.saturating_add(offset);
        let bytes = match self.compression() {
            None => buffers.read(self.buffer.0, start, len, budget)?,
            Some((extension, compression)) if !compression.is_supported() => {
                buffers.read(self.buffer.0, start, len, budget).at(format_args!(
                    "{extension} with {compression} is not supported, so export the file without \
                     it; its fallback failed"
                ))?
            }
            Some((extension, compression)) => {
                let bytes = match decompressed {
                    Some(bytes) => bytes,
                    None => decompressed.insert(compression.read(buffers, budget).at(extension)?),
                };
                let Some(bytes) = bytes.get(offset..offset + len) else {
                    refuse!("{extension}: it decodes to less than the view's byteLength");
                };
                bytes.into()
            }
        };
        Ok((bytes, stride))
    }

    /// The bytes that the elements span, and their stride. The last needs no padding after it.
    fn extent(
        &self,
        Elements { offset, count, size, .. }: Elements,
    ) -> Result<(usize, usize), Error> {
        let stride = match self.byte_stride.unwrap_or_default().0 {
            0 => size,
            stride if stride < size => refuse!("byteStride is {stride}, but elements take {size}"),
            stride => stride,
        };
        let len = match count.checked_sub(1) {
            Some(last) => last.checked_mul(stride).and_then(|start| start.checked_add(size)),
            None => Some(0),
        };
        let room = self.byte_length.0;
        match (len, room.checked_sub(offset)) {
            (Some(len), Some(left)) if len <= left => Ok((len, stride)),
            _ => refuse!(
                "too short: its {room} bytes do not hold {count} elements of {size} bytes from \
                 byte {offset}"
            ),
        }
    }

    fn compression(&self) -> Option<(&'static str, &Compression)> {
        let Extensions { ext, khr } = self.extensions.as_ref()?;
        let ext = ext.as_ref().map(|compression| ("EXT_meshopt_compression", compression));
        ext.or(khr.as_ref().map(|compression| ("KHR_meshopt_compression", compression)))
    }
}
