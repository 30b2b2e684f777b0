//! What is saved opens again as it was.

use depgraph_capture::{Capture, from_bytes, to_bytes};
use serde_json::{Value, json};

use crate::fixture::{game, hostile};
use crate::generated::{LARGE, large, nested, random};

/// Every later release must open this file as it is.
pub const VERSION_1: &[u8] = include_bytes!("../version-1.json");

#[test]
fn the_sample_of_version_1_opens_whole() {
    assert_eq!(from_bytes(VERSION_1), Ok(game()));
}

#[test]
fn random_captures_come_back_equal() {
    for seed in 0..500 {
        let capture = random(seed);
        assert_eq!(from_bytes(&to_bytes(&capture)), Ok(capture), "seed {seed}");
    }
}

#[test]
fn empty_hostile_and_deep_captures_come_back_equal() {
    for capture in [Capture::default(), hostile(), nested()] {
        assert!(from_bytes(&to_bytes(&capture)) == Ok(capture));
    }
}

#[test]
fn a_run_in_a_large_capture_takes_under_30_bytes() {
    let capture = large(2);
    let bytes = to_bytes(&capture);
    assert!(bytes.len() - to_bytes(&large(0)).len() < 2 * 30 * LARGE as usize);
    assert!(from_bytes(&bytes) == Ok(capture));
}

#[test]
fn unknown_fields_and_flags_are_ignored() {
    let mut file: Value = serde_json::from_slice(VERSION_1).unwrap();
    for place in
        ["", "/nodes", "/edges", "/frames/0", "/frames/0/runs", "/frames/0/skips", "/findings/0"]
    {
        file.pointer_mut(place).unwrap()["later"] = json!([{"a": null}]);
    }
    file["nodes"]["flags"][0] = json!(64);
    assert_eq!(from_bytes(file.to_string().as_bytes()), Ok(game()));
}

#[test]
fn a_file_that_an_editor_has_reformatted_opens() {
    let file: Value = serde_json::from_slice(VERSION_1).unwrap();
    let text = format!("\u{feff}\n{file:#}\n").replace('\n', "\r\n");
    assert_eq!(from_bytes(text.as_bytes()), Ok(game()));
}

#[test]
fn rates_and_reads_before_the_writers_take_version_2() {
    let mut graph = depgraph_core::Graph::new();
    let place = graph.atom("place", 0);
    graph.set_history(1).unwrap();
    graph.node("move").writes(place).add(|_| {}).unwrap();
    graph.node("steer").reads_before(place).every(1).add(|_| {}).unwrap();
    graph.run().unwrap();
    let bytes = to_bytes(&graph.capture());
    let file: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(file["version"], 2);
    assert!(file["edges"]["kind"].as_array().unwrap().contains(&7.into()));
    assert_eq!(file["frames"][0]["runs"]["reason"][0], 8);
    assert_eq!(from_bytes(&bytes), Ok(graph.capture()));
}
