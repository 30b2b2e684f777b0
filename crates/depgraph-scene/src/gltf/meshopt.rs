//! The part of `EXT_meshopt_compression` and `KHR_meshopt_compression` that animations use:
//! attribute streams of versions 0 and 1, with the quaternion and exponential filters.

use alloc::{string::String, vec, vec::Vec};
use core::{f32::consts::FRAC_1_SQRT_2, fmt};

use serde::Deserialize;

use super::budget::Budget;
use super::buffer::Buffers;
use super::error::{Error, refuse};
use super::json::Whole;

/// Deltas are packed this many at a time.
const GROUP: usize = 16;
/// The most elements in a block.
const BLOCK: usize = 256;

/// Either extension's object on a buffer view.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a meshopt compression object")]
pub(super) struct Compression {
    buffer: Whole,
    byte_offset: Option<Whole>,
    byte_length: Whole,
    byte_stride: Whole,
    count: Whole,
    mode: String,
    filter: Option<String>,
}

impl Compression {
    pub fn is_supported(&self) -> bool {
        self.mode == "ATTRIBUTES" && matches!(self.filter(), "NONE" | "QUATERNION" | "EXPONENTIAL")
    }

    /// The whole view, decompressed.
    pub fn read(&self, buffers: &mut Buffers, budget: &mut Budget) -> Result<Vec<u8>, Error> {
        let (count, stride, filter) = (self.count.0, self.byte_stride.0, self.filter());
        let fits_filter = filter != "QUATERNION" || stride == 8;
        if !(4..=256).contains(&stride) || !stride.is_multiple_of(4) || !fits_filter {
            refuse!("byteStride {stride} is not valid with {self}");
        }
        let offset = self.byte_offset.unwrap_or_default().0;
        let stream = buffers.read(self.buffer.0, offset, self.byte_length.0, budget)?;
        budget.spend(count, stride)?;
        let Some(mut bytes) = attributes(&stream, count, stride) else {
            refuse!("the compressed data is corrupt, or of an unknown version");
        };
        match filter {
            "QUATERNION" => bytes.as_chunks_mut().0.iter_mut().for_each(unfilter_quaternion),
            "EXPONENTIAL" => bytes.as_chunks_mut().0.iter_mut().for_each(unfilter_exponential),
            _ => {}
        }
        Ok(bytes)
    }

    fn filter(&self) -> &str {
        self.filter.as_deref().unwrap_or("NONE")
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mode {:?} and filter {:?}", self.mode, self.filter())
    }
}

/// Decodes a stream: blocks of deltas, one plane for each byte of an element, and then a tail
/// with the value that the first deltas start from. Four planes make a channel.
fn attributes(mut stream: &[u8], count: usize, stride: usize) -> Option<Vec<u8>> {
    let (mode_bytes, least_tail) = match stream.split_off_first()? {
        0xa0 => (0, 32),
        0xa1 => (stride / 4, 24),
        _ => return None,
    };
    let tail_len = stride + mode_bytes;
    let tail = stream.split_off(stream.len().checked_sub(tail_len.max(least_tail))?..)?;
    let (baseline, modes) = tail[tail.len() - tail_len..].split_at(stride);
    let mut previous = baseline.as_chunks::<4>().0.to_vec();

    let mut bytes = vec![0; count * stride];
    let block_len = (8192 / stride / GROUP * GROUP).min(BLOCK);
    for block in bytes.chunks_mut(block_len * stride) {
        let controls = stream.split_off(..mode_bytes)?;
        for (channel, value) in previous.iter_mut().enumerate() {
            let mut planes = [[0; BLOCK]; 4];
            for (byte, deltas) in planes.iter_mut().enumerate() {
                let control = controls.get(channel).map(|control| control >> (2 * byte) & 3);
                plane(&mut stream, control, &mut deltas[..block.len() / stride])?;
            }
            let mode = modes.get(channel).copied().unwrap_or(0);
            for (i, element) in block.chunks_mut(stride).enumerate() {
                *value = add_delta(mode, *value, planes.each_ref().map(|deltas| deltas[i]))?;
                element[4 * channel..][..4].copy_from_slice(value);
            }
        }
    }
    stream.is_empty().then_some(bytes)
}

/// Fills `deltas`, which start as zeros. Version 0 has no `control`.
fn plane(stream: &mut &[u8], control: Option<u8>, deltas: &mut [u8]) -> Option<()> {
    let widths = match control {
        None => [0, 2, 4, 8],
        Some(0) => [0, 1, 2, 4],
        Some(1) => [1, 2, 4, 8],
        Some(2) => return Some(()),
        Some(_) => {
            deltas.copy_from_slice(stream.split_off(..deltas.len())?);
            return Some(());
        }
    };
    let header = stream.split_off(..deltas.len().div_ceil(4 * GROUP))?;
    for (i, deltas) in deltas.chunks_mut(GROUP).enumerate() {
        let width = widths[usize::from(header[i / 4] >> (i % 4 * 2) & 3)];
        deltas.copy_from_slice(&group(stream, width)?[..deltas.len()]);
    }
    Some(())
}

/// Unpacks deltas of `width` bits. All ones means that the real delta follows as a byte.
fn group(stream: &mut &[u8], width: usize) -> Option<[u8; GROUP]> {
    let packed = stream.split_off(..GROUP * width / 8)?;
    let mut deltas = [0; GROUP];
    if width == 0 || width == 8 {
        deltas[..packed.len()].copy_from_slice(packed);
        return Some(deltas);
    }
    let ones = (1 << width) - 1;
    for (i, delta) in deltas.iter_mut().enumerate() {
        let bit = i * width;
        let shift = if width == 1 { bit % 8 } else { 8 - width - bit % 8 };
        let short = packed[bit / 8] >> shift & ones;
        *delta = if short == ones { *stream.split_off_first()? } else { short };
    }
    Some(deltas)
}

/// A channel's next value: zigzag deltas of bytes or of pairs, or a rotated exclusive or.
fn add_delta(mode: u8, value: [u8; 4], delta: [u8; 4]) -> Option<[u8; 4]> {
    let add = |value: u16, zigzag: u16| {
        value.wrapping_add((zigzag >> 1) ^ (zigzag & 1).wrapping_neg()).to_le_bytes()
    };
    let pair = |bytes: [u8; 4], i: usize| u16::from_le_bytes([bytes[i], bytes[i + 1]]);
    match mode {
        0 => Some([0, 1, 2, 3].map(|i| add(value[i].into(), delta[i].into())[0])),
        1 => {
            let [[a, b], [c, d]] = [0, 2].map(|i| add(pair(value, i), pair(delta, i)));
            Some([a, b, c, d])
        }
        _ if mode & 15 == 2 => {
            let flips = u32::from_le_bytes(delta).rotate_right((mode >> 4).into());
            Some((u32::from_le_bytes(value) ^ flips).to_le_bytes())
        }
        _ => None,
    }
}

/// The three smallest components are stored; the fourth word holds their scale, and the index of
/// the one left out.
fn unfilter_quaternion(element: &mut [u8; 8]) {
    let words = element.as_chunks_mut().0;
    let [x, y, z, last] = [0, 1, 2, 3].map(|i| i16::from_le_bytes(words[i]));
    let [x, y, z] = [x, y, z].map(|c| f32::from(c) / f32::from(last | 3) * FRAC_1_SQRT_2);
    let largest = libm::sqrtf((1.0 - x * x - y * y - z * z).max(0.0));
    for (i, component) in [largest, x, y, z].into_iter().enumerate() {
        let word = libm::roundf(component * 32767.0) as i16;
        words[((last & 3) as usize + i) % 4] = word.to_le_bytes();
    }
}

/// A signed 8-bit exponent above a signed 24-bit mantissa.
fn unfilter_exponential(word: &mut [u8; 4]) {
    let bits = i32::from_le_bytes(*word);
    *word = libm::ldexpf((bits << 8 >> 8) as f32, bits >> 24).to_le_bytes();
}
