use depgraph_scene::Transform;
use depgraph_scene::glam::{Mat4, Quat, Vec3};
use depgraph_scene::gltf::{Error, Model};

use crate::fixture::{assert_close, assert_refused, import};

fn nodes(nodes: &str) -> Result<Model, Error> {
    import(format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{nodes}]}}"#))
}

#[test]
fn every_node_keeps_its_index_name_and_local_whichever_scene_it_is_in() {
    let model = import(
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [1]}, {}], "nodes": [
            {"translation": [1, 2, 3], "rotation": [0, 1, 0, 0], "scale": [4, 5, 6]},
            {"name": "hips", "children": [0, 0]},
            {"name": "stray"}]}"#,
    );
    let model = model.unwrap();
    let (translation, scale) = (Vec3::new(1., 2., 3.), Vec3::new(4., 5., 6.));
    let first = Transform::new(translation, Quat::from_xyzw(0., 1., 0., 0.), scale);
    assert_eq!(model.template().locals(), [first, Transform::IDENTITY, Transform::IDENTITY]);
    assert_eq!(model.template().parents(), [Some(1), None, None]);
    assert_eq!([0, 1, 2, 3].map(|i| model.node_name(i)), [None, Some("hips"), Some("stray"), None]);
}

#[test]
fn a_file_with_no_nodes_is_an_empty_model() {
    let model = import(r#"{"asset": {"version": "2.0"}}"#).unwrap();
    assert!(model.template().is_empty() && model.clips().is_empty());
}

#[test]
fn a_matrix_survives_turns_mirrors_and_zero_scales() {
    for [x, y, z] in [
        [[0., 2., 0.], [-3., 0., 0.], [0., 0., 1.]],
        [[1., 0., 0.], [0., -2., 0.], [0., 0., 1.]],
        [[0., 2., 0.], [0.; 3], [3., 0., 0.]],
        [[0.; 3]; 3],
    ] {
        let matrix = [&x[..], &[0.], &y, &[0.], &z, &[0., 5., 6., 7., 1.]].concat();
        let model = nodes(&format!(r#"{{"matrix": {matrix:?}, "scale": [9, 9, 9]}}"#)).unwrap();
        let Transform { translation, rotation, scale } = model.template().locals()[0];
        let rebuilt = Mat4::from_scale_rotation_translation(scale, rotation, translation);
        assert_close(rebuilt.to_cols_array(), matrix.try_into().unwrap());
    }
}

#[test]
fn a_cycle_is_named_by_its_nodes_in_order() {
    let ring = r#"{"children": [2]}, {"children": [0]}, {"children": [1]}"#;
    assert_refused(nodes(ring), &["node cycle: 0 -> 2 -> 1 -> 0"]);
    assert_refused(nodes(r#"{"children": [0]}"#), &["node cycle: 0 -> 0"]);
}

#[test]
fn a_cycle_under_a_root_is_called_a_cycle() {
    let root_first = r#"{"children": [1]}, {"children": [2]}, {"children": [1]}"#;
    assert_refused(nodes(root_first), &["node cycle: 1 -> 2 -> 1"]);
    let root_last = r#"{"children": [1]}, {"children": [0]}, {"children": [0]}"#;
    assert_refused(nodes(root_last), &["node cycle: 0 -> 1 -> 0"]);
}

#[test]
fn a_node_with_two_parents_is_refused() {
    let shared = r#"{"children": [2]}, {"children": [2]}, {}"#;
    assert_refused(nodes(shared), &["node 2 has two parents, nodes 0 and 1"]);
}

#[test]
fn a_child_or_root_that_does_not_exist_is_refused() {
    assert_refused(nodes(r#"{"children": [1]}"#), &["node 0: children: node 1 is out of range"]);
    let scene = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}]}"#;
    assert_refused(import(scene), &["scene 0: node 0 is out of range"]);
}

#[test]
fn a_transform_that_is_not_finite_numbers_is_refused() {
    for number in ["1e39", "NaN", "-Infinity", "null", "\"1\""] {
        let node = format!(r#"{{}}, {{"scale": [1, {number}, 1]}}"#);
        assert_refused(nodes(&node), &["node 1", "finite", "line 1"]);
    }
    assert_refused(nodes(r#"{"scale": [1, 1e999, 1]}"#), &["node 0", "out of range"]);
    assert_refused(nodes(r#"{"rotation": [0, 0, 1]}"#), &["node 0: rotation has 3 numbers"]);
    let huge = format!(r#"{{"matrix": {:?}}}"#, [3e38; 16]);
    assert_refused(nodes(&huge), &["node 0", "finite"]);
}

#[test]
fn a_chain_of_a_million_nodes_imports() {
    let chain: String =
        (1..1_000_000).map(|child| format!(r#"{{"children":[{child}]}},"#)).collect();
    let model = nodes(&(chain + "{}")).unwrap();
    assert_eq!(model.template().parents()[999_999], Some(999_998));
}

#[test]
fn deeply_nested_extras_are_skipped() {
    let extras = r#"[{"a":"#.repeat(200_000) + "0" + &"}]".repeat(200_000);
    let model = nodes(&format!(r#"{{"extras": {extras}, "name": "deep"}}"#)).unwrap();
    assert_eq!(model.node_name(0), Some("deep"));
}

#[test]
fn no_name_stops_an_import() {
    let text = br#"{"asset": {"version": "2.0"}, "nodes": [
        {"name": "caf?"}, {"name": "a\ud800"}, {"name": 5}, {"name": "\"NaN\" \u00e9"}]}"#;
    let model = import(text.map(|byte| if byte == b'?' { 0xe9 } else { byte })).unwrap();
    assert_eq!(model.node_name(0), Some("caf\u{fffd}"));
    assert!(model.node_name(1).unwrap().starts_with("a\u{fffd}"));
    assert_eq!(model.node_name(2), None);
    assert_eq!(model.node_name(3), Some("\"NaN\" é"));
}
