//! The trace export.

use depgraph_capture::{Capture, to_trace};
use serde_json::{Value, json};

use crate::fixture::{HOSTILE_NAMES, game, hostile};
use crate::generated::random;

fn events(capture: &Capture, key: &str, value: &str) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&to_trace(capture)).unwrap();
    let all = trace["traceEvents"].as_array().unwrap();
    all.iter().filter(|event| event[key] == value).cloned().collect()
}

#[test]
fn frames_and_each_worker_have_a_track() {
    let tracks = events(&game(), "name", "thread_name");
    let tracks: Vec<_> = tracks.iter().map(|t| json!([t["tid"], t["args"]["name"]])).collect();
    assert_eq!(json!(tracks), json!([[1, "frames"], [2, "worker 0"], [3, "worker 1"]]));
    let frame = json!({
        "name": "frame 8", "cat": "frame", "ph": "X", "ts": 128_000.0, "dur": 2000.0,
        "pid": 1, "tid": 1, "args": {"runs": 14, "skips": 1, "unsettled": ["joints"]},
    });
    assert_eq!(events(&game(), "cat", "frame")[1], frame);
}

#[test]
fn a_run_has_its_time_in_microseconds_its_reason_and_its_outcome() {
    let mut capture = game();
    capture.frames[1].runs[2].duration_ns = 1007;
    let run = json!({
        "name": "drive", "cat": "run", "ph": "X", "ts": 128_095.0, "dur": 1.007, "pid": 1, "tid": 2,
        "args": {
            "node": 2, "frame": 8, "reason": "changed", "outcome": "changed",
            "by": "input", "through": "throttle",
        },
    });
    assert_eq!(events(&capture, "name", "drive")[1], run);
    assert_eq!(events(&capture, "name", "audio")[0]["args"]["outcome"], "failed");
    assert_eq!(events(&capture, "name", "axle")[0]["args"]["group"], "joints");
}

#[test]
fn hostile_names_stay_whole() {
    let runs = events(&hostile(), "cat", "run");
    assert_eq!(runs.iter().map(|run| &run["name"]).collect::<Vec<_>>(), HOSTILE_NAMES);
    assert_eq!(runs[1]["args"]["by"], "</script>\"");
}

#[test]
fn with_no_clock_runs_follow_each_other() {
    let runs = events(&hostile(), "cat", "run");
    assert_eq!(json!([runs[3]["ts"], runs[3]["dur"], runs[4]["ts"]]), json!([3.0, 1.0, 4.0]));
}

#[test]
fn every_run_of_a_random_capture_is_one_event() {
    for capture in (0..50).map(random).chain([Capture::default()]) {
        let runs: usize = capture.frames.iter().map(|frame| frame.runs.len()).sum();
        assert_eq!(events(&capture, "cat", "run").len(), runs);
    }
}
