//! The frames in the Chrome trace event format, which Perfetto opens.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use depgraph_core::capture::{Capture, Frame, Run};
use serde_json::{Value, json};

use crate::format::codes::Coded;

/// Perfetto keeps thread 0 for the idle task.
const FRAMES_TRACK: u64 = 1;
const FIRST_WORKER_TRACK: u64 = 2;
/// What each run takes in a capture with no clock.
const STEP_NS: u64 = 1000;

/// A track of frames, and a track for each worker that ran anything.
///
/// In a capture with no clock, the runs follow each other and take a microsecond each.
pub fn to_trace(capture: &Capture) -> String {
    let names = capture.nodes.iter().map(|node| json!(node.name).to_string()).collect();
    Trace { capture, names }.to_string()
}

struct Trace<'a> {
    capture: &'a Capture,
    /// As JSON strings, escaped once for all runs.
    names: Vec<String>,
}

/// A start and a duration, in nanoseconds.
#[derive(Clone, Copy)]
struct Span(u64, u64);

impl Display for Span {
    /// The format counts microseconds. Through a float, neighbours could come to overlap.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(start, duration) = self;
        write!(f, r#""ph":"X","ts":{}.{:03},"#, start / 1000, start % 1000)?;
        write!(f, r#""dur":{}.{:03}"#, duration / 1000, duration % 1000)
    }
}

impl Display for Trace<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let frames = &self.capture.frames;
        let runs = || frames.iter().flat_map(|frame| &frame.runs);
        let has_clock = frames.iter().any(|frame| frame.start_ns > 0 || frame.duration_ns > 0)
            || runs().any(|run| run.start_ns > 0 || run.duration_ns > 0);

        let process = if has_clock { "depgraph" } else { "depgraph (no clock: order only)" };
        writeln!(f, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
        write!(f, "{}", metadata("process_name", FRAMES_TRACK, json!({"name": process})))?;
        write_track(f, FRAMES_TRACK, "frames")?;
        for worker in runs().map(|run| run.worker).collect::<BTreeSet<_>>() {
            write_track(f, FIRST_WORKER_TRACK + u64::from(worker), &format!("worker {worker}"))?;
        }
        let mut steps = 0;
        for frame in frames {
            let length = frame.runs.len() as u64 + 1;
            let span = |real, step, count| {
                if has_clock { real } else { Span((steps + step) * STEP_NS, count * STEP_NS) }
            };
            self.write_frame(f, frame, span(Span(frame.start_ns, frame.duration_ns), 0, length))?;
            for (step, run) in (0..).zip(&frame.runs) {
                self.write_run(f, frame, run, span(Span(run.start_ns, run.duration_ns), step, 1))?;
            }
            steps += length;
        }
        writeln!(f, "\n]}}")
    }
}

impl Trace<'_> {
    fn name(&self, node: u32) -> &str {
        self.names.get(node as usize).map_or(r#""?""#, String::as_str)
    }

    fn write_frame(&self, f: &mut Formatter<'_>, frame: &Frame, span: Span) -> fmt::Result {
        let (number, runs, skips) = (frame.number, frame.runs.len(), frame.skips.len());
        let unsettled: Vec<_> = frame.unsettled.iter().map(|&group| self.name(group)).collect();
        let unsettled = unsettled.join(",");
        write!(f, ",\n{{\"name\":\"frame {number}\",")?;
        write!(f, r#""cat":"frame",{span},"pid":1,"tid":{FRAMES_TRACK},"#)?;
        write!(f, r#""args":{{"runs":{runs},"skips":{skips},"unsettled":[{unsettled}]}}}}"#)
    }

    fn write_run(
        &self,
        f: &mut Formatter<'_>,
        frame: &Frame,
        run: &Run,
        span: Span,
    ) -> fmt::Result {
        let track = FIRST_WORKER_TRACK + u64::from(run.worker);
        write!(f, ",\n{{\"name\":{},", self.name(run.node))?;
        write!(f, r#""cat":"run",{span},"pid":1,"tid":{track},"#)?;
        write!(f, r#""args":{{"node":{},"frame":{},"#, run.node, frame.number)?;
        write!(f, r#""reason":"{}","outcome":"{}""#, run.reason.word(), run.outcome.word())?;
        let group = self.capture.nodes.get(run.node as usize).and_then(|node| node.group);
        for (key, node) in [("by", run.by), ("through", run.through), ("group", group)] {
            if let Some(node) = node {
                write!(f, r#","{key}":{}"#, self.name(node))?;
            }
        }
        f.write_str("}}")
    }
}

fn write_track(f: &mut Formatter<'_>, track: u64, name: &str) -> fmt::Result {
    write!(f, ",\n{}", metadata("thread_name", track, json!({"name": name})))?;
    write!(f, ",\n{}", metadata("thread_sort_index", track, json!({"sort_index": track})))
}

fn metadata(name: &str, track: u64, args: Value) -> Value {
    json!({"name": name, "ph": "M", "pid": 1, "tid": track, "args": args})
}
