//! A bad file gets an error that names the cause and the place.

use depgraph_capture::{ErrorKind, from_bytes, to_bytes, to_dot, to_page, to_trace};
use depgraph_core::capture::EdgeKind;
use serde_json::{Value, json};

use crate::fixture::{edge, game, hostile};
use crate::generated::{LARGE, Random, large};
use crate::round_trip::VERSION_1;

#[track_caller]
fn assert_refused(bytes: &[u8], kind: ErrorKind, part: &str) {
    let error = from_bytes(bytes).map(drop).unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(part), "{error}");
}

fn edited(place: &str, value: Value) -> Vec<u8> {
    let mut file: Value = serde_json::from_slice(VERSION_1).unwrap();
    *file.pointer_mut(place).unwrap() = value;
    file.to_string().into_bytes()
}

#[test]
fn a_file_cut_at_any_byte_is_truncated() {
    for file in [VERSION_1, &to_bytes(&hostile())] {
        for length in 1..file.trim_ascii_end().len() {
            assert_refused(&file[..length], ErrorKind::Truncated, &format!("at byte {length};"));
        }
    }
    assert_refused(b"", ErrorKind::Truncated, "empty");
    assert_refused(b" \n", ErrorKind::Truncated, "empty");
}

#[test]
fn another_kind_of_file_is_foreign() {
    let deep = format!("{{\"a\":{}", "[".repeat(1_000_000));
    for (bytes, part) in [
        (&b"\x89PNG"[..], "does not begin with a JSON object"),
        (b"[\"depgraph-capture\", 1]", "does not begin with a JSON object"),
        (b"\xff\xfe{\0", "UTF-16"),
        (b"\x1f\x8b\x08", "compressed"),
        (b"{ oops", "line 1 column 3"),
        (br#"{"format": 3, "version": 9}"#, "no \"format\""),
        (to_trace(&game()).as_bytes(), "no \"format\""),
        (deep.as_bytes(), "not valid JSON"),
    ] {
        assert_refused(bytes, ErrorKind::Foreign, part);
    }
}

#[test]
fn a_newer_version_is_refused_by_name_whatever_it_holds() {
    let file = br#"{"nodes": 7, "format": "depgraph-capture", "version": 3}"#;
    assert_refused(file, ErrorKind::Newer, "version 3, and this release reads up to version 2");
}

#[test]
fn an_inconsistent_file_is_refused_with_the_place() {
    for (place, value, part) in [
        ("/version", json!(0), "\"version\" must be"),
        ("/version", json!("1"), "\"version\" must be"),
        ("/edges", json!({}), "missing field `from` at line 1 column"),
        ("/edges/to/0", json!(-1), "at line 1 column"),
        ("/edges/from/2", json!(19), "edges.from[2] is 19, but there are 19 nodes"),
        ("/edges/to/3", json!(99), "edges.to[3] is 99"),
        ("/edges/from", json!([]), "edges.to has 18 values, but from has 0"),
        ("/nodes/kind/1", json!(6), "nodes.kind[1] is 6, which is not a known code"),
        ("/nodes/group/1", json!(-2), "nodes.group[1] is -2"),
        ("/nodes/group/1", json!(99), "nodes.group[1] is 99"),
        ("/nodes/group/1", json!(0), "nodes.group[1] is 0 \"input\", which is not a group"),
        ("/nodes/group/4", json!(6), r#"itself: 4 "physics" -> 6 "joints" -> 4 "physics""#),
        ("/edges/kind/8", json!(0), r#"no feedback: 7 "axle" -> 8 "wheel" -> 7 "axle""#),
        ("/edges/to/0", json!(0), r#"no feedback: 0 "input" -> 0 "input""#),
        ("/frames/1/runs/node/4", json!(99), "frames[1].runs.node[4] is 99"),
        ("/frames/1/runs/by/4", json!(99), "frames[1].runs.by[4] is 99"),
        ("/frames/1/runs/through/4", json!(99), "frames[1].runs.through[4] is 99"),
        ("/frames/1/runs/worker/4", json!(2), "worker[4] is 2, but there are 2 workers"),
        ("/frames/1/runs/outcome", json!([0]), "frames[1].runs.outcome has 1 values"),
        ("/frames/0/skips/node/1", json!(99), "frames[0].skips.node[1] is 99"),
        ("/frames/0/skips/by/1", json!(99), "frames[0].skips.by[1] is 99"),
        ("/frames/1/unsettled/0", json!(99), "frames[1].unsettled[0] is 99"),
        ("/findings/1/nodes/1", json!(99), "findings[1].nodes[1] is 99"),
        ("/findings/1/kind", json!(99), "findings[1].kind is 99"),
    ] {
        assert_refused(&edited(place, value), ErrorKind::Invalid, part);
    }
}

#[test]
fn a_very_long_cycle_gets_a_short_error() {
    let mut capture = large(0);
    capture.edges.retain(|edge| edge.from != 0);
    capture.edges.push(edge(LARGE, 1, EdgeKind::Depend));
    let end = r#"8 "link 7" -> 99992 more -> 1 "link 0""#;
    assert_refused(&to_bytes(&capture), ErrorKind::Invalid, end);
}

#[test]
fn a_file_with_a_changed_byte_is_refused_or_is_a_sound_capture() {
    let (mut random, mut opened) = (Random(0), 0);
    for _ in 0..5000 {
        let mut bytes = VERSION_1.to_vec();
        bytes[random.below(VERSION_1.len() as u32) as usize] =
            *random.pick(b"0123456789-,[]\"\xff");
        if let Ok(capture) = from_bytes(&bytes) {
            opened += 1;
            assert_eq!(from_bytes(&to_bytes(&capture)), Ok(capture));
        }
    }
    assert!((100..4900).contains(&opened), "{opened} opened");
}

#[test]
fn an_inconsistent_capture_in_memory_is_exported_without_a_panic() {
    let mut capture = game();
    capture.nodes.truncate(8);
    (capture.nodes[0].group, capture.nodes[4].group) = (Some(99), Some(6));
    assert!(to_dot(&capture).contains("n0 [label=\"input\"]"));
    assert!(serde_json::from_str::<Value>(&to_trace(&capture)).is_ok());
    assert!(to_page(&capture).contains("nodes.group[0] is 99, but there are 8 nodes"));
}
