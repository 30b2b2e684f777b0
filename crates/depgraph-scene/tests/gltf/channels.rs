use serde_json::{Value, json};

use crate::fixture::{File, assert_close, assert_refused, assert_slides, import};

fn pointer(pointer: &str) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
}

#[test]
fn what_concerns_only_meshes_and_materials_never_stops_an_import() {
    let mut file = File::sliding();
    let required = ["KHR_draco_mesh_compression", "KHR_texture_basisu", "ACME_unknown"];
    file.set("/extensionsRequired", json!(required));
    file.set("/meshes", json!([{"primitives": [{"attributes": {"POSITION": 99}}]}]));
    file.set("/materials", json!("none"));
    file.set("/images", json!([{"uri": "missing.png"}]));
    file.set("/skins", json!([{"joints": [-1]}]));
    file.set("/nodes/0/mesh", json!(12));
    file.set("/nodes/0/weights", json!([null]));
    file.push("/accessors", json!({"count": -1, "type": 3, "bufferView": 99, "min": ["BARE"]}));
    file.push("/bufferViews", json!({"buffer": "none"}));
    file.push("/buffers", json!({"uri": "meshes.bin", "byteLength": 1e12}));
    for number in ["0", "1e999", "NaN", "Infinity", "-Infinity"] {
        assert_slides(import(file.gltf().replace("\"BARE\"", number)));
    }
}

#[test]
fn channels_that_move_no_node_are_ignored_however_broken() {
    for target in [
        json!({"node": 99, "path": "weights"}),
        json!({"node": -1, "path": "ACME_colour"}),
        json!({"path": "translation"}),
        json!({"node": null, "path": "translation", "extensions": []}),
        pointer("/materials/0/emissiveFactor"),
        pointer("/nodes/0/weights"),
        pointer("/nodes/0/extensions/KHR_node_visibility/visible"),
        Value::Null,
    ] {
        let mut file = File::sliding();
        file.channel(target, json!({"input": 99, "output": "none"}));
        file.push("/animations/0/channels", Value::Null);
        assert_slides(file.import());
    }
}

#[test]
fn a_pointer_to_a_part_of_a_node_animates_it() {
    let target = "/animations/0/channels/0/target";
    assert_slides(File::sliding_with(target, pointer("/nodes/0/translation")).import());
    assert_close(File::sliding_with(target, pointer("/nodes/0/scale")).at(1.).scale, [1., 2., 3.]);
    let file = File::sliding_with(target, pointer("/nodes/2/rotation"));
    assert_refused(file.import(), &["channel 0: node 2 is out of range"]);
}

#[test]
fn duration_is_the_last_key_of_any_node_or_morph_channel() {
    let duration = |file: &File| file.import().unwrap().clips()[0].duration();
    let mut file = File::sliding();
    assert_eq!(duration(&file), 2.);
    file.animate(1, "scale", "STEP", &[3.], &[1.; 3]);
    assert_eq!(duration(&file), 3.);
    let input = file.push("/accessors", json!({"bufferView": 99, "max": [4.5]}));
    file.channel(json!({"node": 0, "path": "weights"}), json!({"input": input, "output": 99}));
    assert_eq!(duration(&file), 4.5);
}

#[test]
fn animations_that_move_nothing_keep_their_index() {
    let mut file = File::sliding();
    let moving = file.json["animations"][0].clone();
    file.set("/animations", json!([{"name": "blink"}, null, moving]));
    let model = file.import().unwrap();
    let clips: Vec<_> = model.clips().iter().map(|clip| (clip.name(), clip.duration())).collect();
    assert_eq!(clips, [(Some("blink"), 0.), (None, 0.), (Some("move"), 2.)]);
}

#[test]
fn a_channel_with_no_keys_moves_nothing() {
    assert_close(File::animating("scale", "LINEAR", &[], &[]).at(1.).scale, [1.; 3]);
}

#[test]
fn the_last_of_two_channels_with_one_target_wins() {
    let mut file = File::sliding();
    file.animate(0, "translation", "STEP", &[0.], &[8.; 3]);
    assert_close(file.at(1.).translation, [8.; 3]);
}

#[test]
fn nulls_and_whole_numbers_with_a_point_are_accepted() {
    for (pointer, value) in [
        ("/scenes", Value::Null),
        ("/nodes/1", Value::Null),
        ("/nodes/0/matrix", Value::Null),
        ("/nodes/0/children", json!([1.0, null])),
        ("/animations/0/samplers/0/interpolation", Value::Null),
        ("/animations/0/samplers/0/output", json!(1.0)),
        ("/accessors/1/componentType", json!(5126.0)),
        ("/accessors/1/sparse", Value::Null),
        ("/accessors/1/sparse", json!({"count": 0})),
        ("/bufferViews/1/byteStride", json!(0)),
        ("/bufferViews/1/extensions", Value::Null),
        ("/asset/version", json!(2.0)),
    ] {
        assert_slides(File::sliding_with(pointer, value).import());
    }
}

#[test]
fn a_broken_channel_is_named() {
    for (pointer, value, cause) in [
        ("channels/0/target/node", json!(2), "node 2 is out of range 0 to 1"),
        ("channels/0/target/node", json!(-1), "whole number"),
        ("channels/0/target/path", json!("Rotation "), "path \"Rotation \" is not"),
        ("channels/0/target/path", Value::Null, "path \"\" is not"),
        ("channels/0/sampler", json!(1), "sampler 1 is out of range"),
        ("channels/0/sampler", Value::Null, "no sampler"),
        ("samplers/0", json!({"input": 0}), "sampler 0: missing field `output`"),
        ("samplers/0/input", json!(7), "accessor 7 is out of range"),
        ("samplers/0/interpolation", json!("BEZIER"), "\"BEZIER\" is not STEP"),
        ("samplers/0/interpolation", json!("CUBICSPLINE"), "2 keys need 6"),
    ] {
        let file = File::sliding_with(&format!("/animations/0/{pointer}"), value);
        assert_refused(file.import(), &["animation 0 channel 0: ", cause]);
    }
}
