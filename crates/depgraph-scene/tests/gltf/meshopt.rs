//! Streams here are written out by hand from the extensions' bitstream rules.

use serde_json::json;

use crate::fixture::{File, assert_close, assert_refused, assert_slides, bytes};

const EXT: &str = "EXT_meshopt_compression";
const KHR: &str = "KHR_meshopt_compression";

/// Replaces view 1, of two elements, with `stream`. The fallback buffer has no data.
fn compress(file: &mut File, extension: &str, filter: &str, stride: usize, stream: &[u8]) {
    let offset = file.binary.len();
    file.view(stream);
    let fallback = file.push("/buffers", json!({"byteLength": 2 * stride}));
    let compression = json!({
        "buffer": 0, "byteOffset": offset, "byteLength": stream.len(),
        "byteStride": stride, "count": 2, "mode": "ATTRIBUTES", "filter": filter,
    });
    let view = json!({"buffer": fallback, "byteLength": 2 * stride, "extensions": {extension: compression}});
    file.set("/bufferViews/1", view);
}

/// Version 0: each plane is one group of 2-bit deltas, whose second escapes to a byte.
fn version_0(first: &[u8], second: &[u8]) -> Vec<u8> {
    let mut stream = vec![0xa0];
    for (from, to) in first.iter().zip(second) {
        match to.wrapping_sub(*from).cast_signed() {
            0 => stream.push(0),
            delta => stream.extend([1, 0b0011_0000, 0, 0, 0, (delta << 1 ^ delta >> 7) as u8]),
        }
    }
    [&stream, &vec![0; 32 - first.len()], first].concat()
}

/// [`File::sliding`] in version 1, with a channel of each mode.
pub fn compressed_slide() -> File {
    let stream: [&[u8]; 7] = [
        // The version, and each plane's control: 2 is zeros, 3 literal and 0 packed.
        &[0xa1, 0b11_10_10_10, 0b11_11_10_10, 0b10_10_00_00],
        // 2.0 is 0x4000_0000: a byte delta of 0x40, whose zigzag is 0x80.
        &[0, 0x80],
        // 4.0 is 0x4080_0000: a pair delta of 0x4080, whose zigzag is 0x8100.
        &[0, 0x00, 0, 0x81],
        // 6.0 is 0x40c0_0000, or 0x0103 rotated left by 10: 3 as four bits, 1 as an escaped bit.
        &[3, 0x03, 0, 0, 0, 0, 0, 0, 0],
        &[1, 0b10, 0, 0x01],
        // Padding, a baseline of zeros, and the modes.
        &[0; 9 + 12],
        &[0, 1, 10 << 4 | 2],
    ];
    let mut file = File::sliding();
    compress(&mut file, KHR, "NONE", 12, &stream.concat());
    file
}

#[test]
fn version_0_streams_are_decoded() {
    let mut file = File::sliding();
    let stream = version_0(&bytes(&[-1., 0., 3.]), &bytes(&[3., 4., 3.]));
    compress(&mut file, EXT, "NONE", 12, &stream);
    assert_slides(file.import());
}

#[test]
fn version_1_streams_are_decoded_in_each_channel_mode() {
    assert_slides(compressed_slide().import());
}

#[test]
fn the_exponential_filter_gives_exact_floats() {
    let word =
        |(mantissa, exponent): (i32, i32)| (exponent << 24 | mantissa & 0xff_ffff).to_le_bytes();
    let second = [(-3, -1), (1, 2), (6, 0)].map(word).concat();
    let mut file = File::sliding();
    compress(&mut file, EXT, "EXPONENTIAL", 12, &version_0(&[0; 12], &second));
    assert_eq!(file.at(2.).translation.to_array(), [-1.5, 4., 6.]);
}

#[test]
fn the_quaternion_filter_restores_the_largest_component() {
    // With 12 bits, 2047 is the square root of a half. The low two bits say what is left out.
    let [first, second] = [[0, 0, 0, 2044 | 3], [0, -2047, 0, 2044 | 1]]
        .map(|words: [i16; 4]| words.map(i16::to_le_bytes).concat());
    let mut file = File::animating("rotation", "STEP", &[0., 1.], &[0.; 8]);
    file.set("/accessors/1/componentType", json!(5122));
    file.set("/accessors/1/normalized", json!(true));
    compress(&mut file, EXT, "QUATERNION", 8, &version_0(&first, &second));
    assert_close(file.at(0.).rotation, [0., 0., 0., 1.]);
    assert_close(file.at(1.).rotation, [0., 23170. / 32767., 0., -23170. / 32767.]);
}

#[test]
fn a_broken_stream_is_an_error_that_names_the_extension() {
    for (key, value, cause) in [
        ("byteLength", json!(30), "corrupt"),
        ("byteStride", json!(0), "byteStride 0"),
        ("count", json!(1u64 << 40), "limit"),
        ("filter", json!("COLOR"), "not supported"),
    ] {
        let mut file = compressed_slide();
        file.set(&format!("/bufferViews/1/extensions/{KHR}/{key}"), value);
        assert_refused(file.import(), &["bufferView 1", KHR, cause]);
    }
}

#[test]
fn an_unsupported_mode_uses_the_fallback_data() {
    let compression =
        json!({"buffer": 9, "byteLength": 1, "byteStride": 4, "count": 6, "mode": "INDICES"});
    let file = File::sliding_with("/bufferViews/1/extensions", json!({EXT: compression}));
    assert_slides(file.import());
}
