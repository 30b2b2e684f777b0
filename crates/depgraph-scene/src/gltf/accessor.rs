//! From accessors to floats: strided, quantized or sparse.

use alloc::{string::String, vec, vec::Vec};
use std::path::Path;

use serde::Deserialize;

use super::budget::Budget;
use super::buffer::Buffers;
use super::document::{Document, List};
use super::error::{Error, Place, refuse};
use super::json::{Real, Whole};
use super::view::{Elements, Views};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an accessor object")]
struct Accessor {
    buffer_view: Option<Whole>,
    byte_offset: Option<Whole>,
    component_type: Whole,
    normalized: Option<bool>,
    count: Whole,
    #[serde(rename = "type")]
    shape: String,
    sparse: Option<Sparse>,
}

#[derive(Deserialize)]
#[serde(expecting = "a sparse object")]
struct Sparse {
    count: Whole,
    indices: Option<SparseArray>,
    values: Option<SparseArray>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a bufferView")]
struct SparseArray {
    buffer_view: Whole,
    byte_offset: Option<Whole>,
    component_type: Option<Whole>,
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

pub(super) struct Accessors<'a> {
    declarations: &'a List<'a>,
    views: Views<'a>,
    budget: Budget,
}

impl<'a> Accessors<'a> {
    pub fn new(
        document: &'a Document<'a>,
        binary_chunk: Option<&'a [u8]>,
        folder: Option<&'a Path>,
        file_len: usize,
    ) -> Self {
        let views =
            Views::new(&document.views, Buffers::new(&document.buffers, binary_chunk, folder));
        Self { declarations: &document.accessors, views, budget: Budget::new(file_len) }
    }

    /// The finite elements of an accessor of times (`N` is 1), vectors (3) or rotations (4).
    pub fn read<const N: usize>(&mut self, index: usize) -> Result<Vec<[f32; N]>, Error> {
        let accessor = self.declarations.get(index)?;
        self.decode(&accessor).at(format_args!("accessor {index}"))
    }

    /// The largest value that a scalar accessor declares, which needs no buffer.
    pub fn declared_max(&self, index: usize) -> Option<f32> {
        #[derive(Deserialize)]
        struct Bounds {
            max: [Real; 1],
        }
        self.declarations.try_get(index).map(|Bounds { max: [max] }| max.0)
    }

    fn decode<const N: usize>(&mut self, accessor: &Accessor) -> Result<Vec<[f32; N]>, Error> {
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        if accessor.shape != shape {
            refuse!("its type is {:?}, but {shape} is needed here", accessor.shape);
        }
        let component = Component::new(accessor.component_type)?;
        let normalized = accessor.normalized.unwrap_or(false);
        if N == 4 && component != Component::F32 && !normalized {
            refuse!("it holds rotations as integers, so it needs \"normalized\": true");
        }
        let (count, size) = (accessor.count.0, N * component.size());
        let element = |bytes: &[u8]| -> [f32; N] {
            core::array::from_fn(|i| component.float(&bytes[i * component.size()..], normalized))
        };

        // The view goes first: if it is too short, that says more than the limit would.
        let dense = accessor.buffer_view.map(|Whole(view)| {
            let offset = accessor.byte_offset.unwrap_or_default().0;
            self.views.read(Elements { view, offset, count, size }, &mut self.budget)
        });
        let dense = dense.transpose()?;
        self.budget.spend(count, size_of::<[f32; N]>())?;
        let mut elements = match dense {
            Some((bytes, stride)) => bytes.chunks(stride).map(element).collect(),
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = accessor.sparse.as_ref().filter(|sparse| sparse.count.0 > 0) {
            self.substitute(sparse, size, element, &mut elements).at("sparse")?;
        }
        if let Some(i) = elements.iter().position(|element| !element.iter().all(|c| c.is_finite()))
        {
            refuse!("element {i} is not finite: {:?}", elements[i]);
        }
        Ok(elements)
    }

    fn substitute<T>(
        &mut self,
        sparse: &Sparse,
        size: usize,
        element: impl Fn(&[u8]) -> T,
        elements: &mut [T],
    ) -> Result<(), Error> {
        let (count, len) = (sparse.count.0, elements.len());
        let (Some(indices), Some(values)) = (&sparse.indices, &sparse.values) else {
            refuse!("it needs both indices and values");
        };
        if count > len {
            refuse!("its count of {count} is more than the accessor's {len}");
        }
        let component = Component::new(indices.component_type.unwrap_or_default()).at("indices")?;
        if !matches!(component, Component::U8 | Component::U16 | Component::U32) {
            refuse!("indices must be unsigned integers");
        }
        let indices = indices.elements(count, component.size());
        let (bytes, stride) = self.views.read(indices, &mut self.budget).at("indices")?;
        let indices: Vec<_> = bytes.chunks(stride).map(|bytes| component.bits(bytes)).collect();

        let values = values.elements(count, size);
        let (bytes, stride) = self.views.read(values, &mut self.budget).at("values")?;
        for (index, bytes) in indices.into_iter().zip(bytes.chunks(stride)) {
            let Some(slot) = elements.get_mut(index as usize) else {
                refuse!("index {index} is out of range 0 to {}", len - 1);
            };
            *slot = element(bytes);
        }
        Ok(())
    }
}

impl SparseArray {
    fn elements(&self, count: usize, size: usize) -> Elements {
        let offset = self.byte_offset.unwrap_or_default().0;
        Elements { view: self.buffer_view.0, offset, count, size }
    }
}

impl Component {
    fn new(Whole(code): Whole) -> Result<Self, Error> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => refuse!("componentType {code} is not one of glTF 2.0's"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The little-endian component at the start of `bytes`.
    fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size()].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn float(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.bits(bytes);
        let (value, max) = match self {
            Self::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
            Self::U8 => (bits as f32, f32::from(u8::MAX)),
            Self::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
            Self::U16 => (bits as f32, f32::from(u16::MAX)),
            Self::U32 => (bits as f32, u32::MAX as f32),
            Self::F32 => return f32::from_bits(bits),
        };
        if normalized { (value / max).max(-1.0) } else { value }
    }
}
