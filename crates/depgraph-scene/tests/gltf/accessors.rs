use serde_json::{Value, json};

use crate::fixture::{File, assert_close, assert_refused, assert_slides, bytes};

/// A rotation whose one key is these normalized integers.
fn quantized(component_type: u32, key: &[u8]) -> File {
    let mut file = File::animating("rotation", "LINEAR", &[0.], &[0.; 4]);
    let view = file.view(key);
    file.set("/accessors/1/bufferView", json!(view));
    file.set("/accessors/1/componentType", json!(component_type));
    file.set("/accessors/1/normalized", json!(true));
    file
}

#[test]
fn all_four_integer_types_are_normalized() {
    let rotation = |component_type, key: &[u8]| quantized(component_type, key).at(0.).rotation;
    let signed_bytes = [-128, -127, 64, 127].map(i8::cast_unsigned);
    assert_close(rotation(5120, &signed_bytes), [-1., -1., 64. / 127., 1.]);
    assert_close(rotation(5121, &[0, 153, 204, 255]), [0., 0.6, 0.8, 1.]);
    let shorts = [-32768, -4681, 0, 32767].map(i16::to_le_bytes).concat();
    assert_close(rotation(5122, &shorts), [-1., -1. / 7., 0., 1.]);
    let shorts = [0, 39321, 52428, 65535].map(u16::to_le_bytes).concat();
    assert_close(rotation(5123, &shorts), [0., 0.6, 0.8, 1.]);
}

#[test]
fn integer_rotations_must_say_that_they_are_normalized() {
    let mut file = quantized(5120, &[0, 0, 0, 127]);
    file.set("/accessors/1/normalized", json!(false));
    assert_refused(file.import(), &["accessor 1", "normalized"]);
}

#[test]
fn strided_integers_keep_their_values_and_need_no_padding_at_the_end() {
    let mut file = File::sliding();
    let view = file.view(&[9, 9, 9, 9, 0, 0, 0, 9, 2, 4, 6]);
    file.set("/bufferViews/2/byteStride", json!(4));
    file.set("/accessors/1/bufferView", json!(view));
    file.set("/accessors/1/byteOffset", json!(4));
    file.set("/accessors/1/componentType", json!(5121));
    assert_slides(file.import());
}

/// Keys of (1, 1, 1) at 0, 1 and 2 s, with one replaced by (2, 4, 6).
fn sparse(index_type: u32, index: &[u8]) -> File {
    let mut file = File::animating("translation", "LINEAR", &[0., 1., 2.], &[1.; 9]);
    let (indices, values) = (file.view(index), file.view(&bytes(&[9., 2., 4., 6.])));
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": indices, "componentType": index_type},
        "values": {"bufferView": values, "byteOffset": 4},
    });
    file.set("/accessors/1/sparse", sparse);
    file
}

#[test]
fn sparse_values_replace_dense_ones_with_each_index_type() {
    for file in [sparse(5121, &[1]), sparse(5123, &[1, 0]), sparse(5125, &[1, 0, 0, 0])] {
        assert_close(file.at(0.5).translation, [1.5, 2.5, 3.5]);
        assert_close(file.at(2.).translation, [1.; 3]);
    }
}

#[test]
fn a_sparse_accessor_with_no_view_starts_from_zeros() {
    let mut file = sparse(5121, &[1]);
    file.set("/accessors/1/bufferView", Value::Null);
    assert_close(file.at(1.5).translation, [1., 2., 3.]);
}

#[test]
fn sparse_values_may_be_quantized() {
    let mut file = quantized(5121, &[9; 4]);
    let indices = json!({"bufferView": file.view(&[0]), "componentType": 5121});
    let values = json!({"bufferView": file.view(&[0, 153, 0, 204])});
    file.set("/accessors/1/sparse", json!({"count": 1, "indices": indices, "values": values}));
    assert_close(file.at(0.).rotation, [0., 0.6, 0., 0.8]);
}

#[test]
fn a_broken_sparse_accessor_is_named() {
    assert_refused(sparse(5121, &[3]).import(), &["accessor 1: sparse: index 3 is out of range"]);
    assert_refused(sparse(5126, &[0; 4]).import(), &["accessor 1", "unsigned"]);
    assert_refused(sparse(5125, &[1]).import(), &["sparse: indices: bufferView 2: too short"]);
}

#[test]
fn a_broken_accessor_is_named_with_its_channel() {
    for (pointer, value, cause) in [
        ("/accessors/1/type", json!("VEC4"), "VEC3 is needed"),
        ("/accessors/1/componentType", json!(5130), "componentType 5130"),
        ("/accessors/1/count", json!(1), "1 elements, but 2 keys need 2"),
        ("/accessors/1/count", json!(3), "too short"),
        ("/accessors/1/count", json!(u64::MAX), "too short"),
        ("/accessors/1/count", json!(1.5), "whole number"),
        ("/accessors/1/count", json!(-2), "whole number"),
        ("/accessors/1/byteOffset", json!(u64::MAX), "too short"),
        ("/accessors/1/bufferView", json!(2), "bufferView 2 is out of range"),
        ("/bufferViews/1/byteStride", json!(4), "byteStride is 4"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "buffer 0: too short"),
        ("/bufferViews/1/buffer", json!(1), "buffer 1 is out of range"),
    ] {
        let file = File::sliding_with(pointer, value);
        assert_refused(file.import(), &["animation 0 channel 0: accessor 1", cause]);
    }
}

#[test]
fn keys_that_are_not_finite_are_refused() {
    let values = [0., 0., 0., 1., f32::NAN, 1.];
    let file = File::animating("scale", "LINEAR", &[0., 1.], &values);
    assert_refused(file.import(), &["accessor 1: element 1 is not finite"]);
    let file = File::animating("scale", "LINEAR", &[0., f32::INFINITY], &[1.; 6]);
    assert_refused(file.import(), &["accessor 0: element 1 is not finite"]);
}

#[test]
fn key_times_that_go_back_are_refused() {
    let file = File::animating("scale", "LINEAR", &[0., 2., 1.], &[1.; 9]);
    assert_refused(file.import(), &["accessor 0: key times go back from 2 to 1 after key 1"]);
}

#[test]
fn a_huge_count_with_no_data_meets_the_limit() {
    for count in [1 << 30, u64::MAX] {
        let accessor = json!({"componentType": 5126, "type": "SCALAR", "count": count});
        let file = File::sliding_with("/accessors/0", accessor);
        assert_refused(file.import(), &["accessor 0", "limit", "128 MiB"]);
    }
}

/// 2,000 nodes with 100,000 keys each: 2.4 GB, if each had its own copy.
fn crowd(output: impl Fn(&mut File) -> usize) -> File {
    let numbers: Vec<_> = (0..300_000).map(|i| i as f32).collect();
    let mut file = File::animating("translation", "LINEAR", &numbers[..100_000], &numbers);
    for _ in 0..2000 {
        let (node, output) = (file.push("/nodes", json!({})), output(&mut file));
        file.channel(json!({"node": node, "path": "scale"}), json!({"input": 0, "output": output}));
    }
    file
}

#[test]
fn samplers_that_share_an_accessor_share_its_keys() {
    let model = crowd(|_| 1).import().unwrap();
    assert_close(crate::fixture::pose(&model, 1.)[2001].scale, [3., 4., 5.]);
}

#[test]
fn many_accessors_over_the_same_bytes_meet_the_limit() {
    let file = crowd(|file| file.push("/accessors", file.json["accessors"][1].clone()));
    assert_refused(file.import(), &["limit"]);
}
