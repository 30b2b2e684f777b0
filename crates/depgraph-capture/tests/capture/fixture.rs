//! Captures that are built by hand.

use depgraph_core::capture::*;

pub const HOSTILE_NAMES: [&str; 14] = [
    "</script>\"",
    "<!--<script>",
    "<img src=x onerror=alert(1)>",
    "ends in \\",
    "\\N \\G \\l \\n \\\"",
    "two\nlines\r",
    "a\u{2028}b\u{202e}c",
    "nul\0",
    "&amp; &lt; &#65; &",
    "\"]; n0 -> n1; //",
    "/* capture */ /* modules */",
    "$& ${x} `",
    "__proto__",
    "相机 🎥",
];

/// A hostile name as the page and the DOT file show it.
pub fn shown(name: &str) -> String {
    let is_escaped = |c| "\n\r\0\u{2028}\u{202e}".contains(c);
    name.chars()
        .map(|c| if is_escaped(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

pub fn add(capture: &mut Capture, name: &str, kind: NodeKind, group: Option<u32>) -> u32 {
    let mut node = Node::default();
    (node.name, node.kind, node.group) = (name.into(), kind, group);
    capture.nodes.push(node);
    capture.nodes.len() as u32 - 1
}

pub fn edge(from: u32, to: u32, kind: EdgeKind) -> Edge {
    let mut edge = Edge::default();
    (edge.from, edge.to, edge.kind) = (from, to, kind);
    edge
}

pub fn run(node: u32, worker: u32, start_ns: u64, duration_ns: u64) -> Run {
    let mut run = Run::default();
    (run.node, run.worker, run.start_ns, run.duration_ns) = (node, worker, start_ns, duration_ns);
    run.reason = Reason::EveryFrame;
    run
}

pub fn frame(number: u64, start_ns: u64, duration_ns: u64, runs: Vec<Run>) -> Frame {
    let mut frame = Frame::default();
    (frame.number, frame.start_ns, frame.duration_ns) = (number, start_ns, duration_ns);
    frame.runs = runs;
    frame
}

fn skip(node: u32, reason: Obstacle, by: Option<u32>) -> Skip {
    let mut skip = Skip::default();
    (skip.node, skip.reason, skip.by) = (node, reason, by);
    skip
}

fn finding(kind: FindingKind, nodes: &[u32], [data, message, fix]: [&str; 3]) -> Finding {
    let mut finding = Finding::default();
    (finding.kind, finding.nodes) = (kind, nodes.into());
    (finding.data, finding.message, finding.fix) = (data.into(), message.into(), fix.into());
    finding
}

/// A node, a run and a finding for each hostile name, with no clock.
pub fn hostile() -> Capture {
    let mut capture = Capture::default();
    capture.workers = 1;
    let mut runs = Vec::new();
    for name in HOSTILE_NAMES {
        let node = add(&mut capture, name, NodeKind::Node, None);
        runs.push(run(node, 0, 0, 0));
        runs[node as usize].by = Some(0);
        capture.findings.push(finding(FindingKind::Undeclared, &[node], [name; 3]));
    }
    capture.edges.push(edge(0, 1, EdgeKind::Depend));
    capture.frames.push(frame(0, 0, 0, runs));
    capture
}

/// An unrelated node runs between two laps of a loop.
pub fn interleaved() -> Capture {
    let mut capture = Capture::default();
    capture.workers = 1;
    let solver = add(&mut capture, "solver", NodeKind::Loop, None);
    let member = add(&mut capture, "member", NodeKind::Node, Some(solver));
    let between = add(&mut capture, "between", NodeKind::Node, None);
    let runs = vec![run(member, 0, 0, 10), run(between, 0, 10, 30), run(member, 0, 40, 10)];
    capture.frames.push(frame(0, 0, 50, runs));
    capture
}

/// What `version-1.json` holds. It uses every code of that version, so neither may change.
pub fn game() -> Capture {
    use {EdgeKind::*, NodeKind::*};
    let mut game = Capture::default();
    game.workers = 2;
    let mut node = |name, kind, group| add(&mut game, name, kind, group);
    let [input, ai, drive] = ["input", "ai", "drive"].map(|name| node(name, Node, None));
    let throttle = node("throttle", Atom, None);
    let physics = node("physics", FixedStep, None);
    let integrate = node("integrate", Node, Some(physics));
    let joints = node("joints", Loop, Some(physics));
    let [axle, wheel] = ["axle", "wheel"].map(|name| node(name, Node, Some(joints)));
    let velocity = node("velocity", Atom, None);
    let [camera, audio, mixer, hud, minimap, renderer] =
        ["camera", "audio", "mixer", "hud", "minimap", "renderer"]
            .map(|name| node(name, Node, None));
    let (phase, scene) = (node("scene", Junction, None), node("scene", Hidden, None));
    let bullet = node("bullet", Node, None);
    for node in [drive, audio, hud, minimap] {
        game.nodes[node as usize].is_on_change = true;
    }
    game.nodes[renderer as usize].is_pinned = true;
    game.nodes[bullet as usize].is_removed = true;

    let edges = [
        (input, throttle, Write),
        (throttle, drive, Read),
        (drive, physics, Depend),
        (ai, integrate, Depend),
        (integrate, velocity, Write),
        (velocity, axle, Read),
        (velocity, audio, Read),
        (axle, wheel, Depend),
        (wheel, axle, Feedback),
        (audio, mixer, Caller),
        (drive, hud, Depend),
        (ai, minimap, Depend),
        (input, camera, Depend),
        (physics, phase, Phase),
        (camera, phase, Part),
        (phase, scene, Phase),
        (scene, renderer, Phase),
        (hud, renderer, Depend),
    ];
    game.edges = edges.map(|(from, to, kind)| edge(from, to, kind)).into();

    // Each run is a node, a worker, and its start and duration in microseconds.
    let timed = |number: u64, length: u64, runs: &[(u32, u32, u64, u64)]| {
        let start = number * 16_000_000;
        let runs = runs
            .iter()
            .map(|&(node, worker, at, time)| run(node, worker, start + at * 1000, time * 1000));
        frame(number, start, length * 1000, runs.collect())
    };
    let mut first = timed(
        7,
        900,
        &[
            (input, 0, 0, 90),
            (ai, 1, 5, 400),
            (drive, 0, 95, 60),
            (hud, 0, 160, 80),
            (minimap, 1, 410, 150),
            (audio, 0, 420, 70),
        ],
    );
    let reasons =
        [Reason::Earlier, Reason::New, Reason::Rewired, Reason::Overwritten, Reason::Marked];
    first.runs[1..].iter_mut().zip(reasons).for_each(|(run, reason)| run.reason = reason);
    first.runs[5].outcome = Outcome::Failed;
    first.skips = vec![
        skip(mixer, Obstacle::Failure, Some(audio)),
        skip(integrate, Obstacle::NoTick, Some(physics)),
        skip(bullet, Obstacle::Removed, None),
        skip(renderer, Obstacle::NotPulled, None),
    ];
    let mut second = timed(
        8,
        2000,
        &[
            (input, 0, 0, 90),
            (ai, 1, 5, 400),
            (drive, 0, 95, 60),
            (camera, 0, 160, 120),
            (hud, 0, 285, 80),
            (integrate, 0, 410, 200),
            (axle, 0, 610, 70),
            (wheel, 0, 680, 80),
            (axle, 0, 760, 70),
            (wheel, 0, 830, 80),
            (scene, 0, 915, 250),
            (audio, 1, 920, 180),
            (mixer, 1, 1105, 300),
            (renderer, 0, 1170, 800),
        ],
    );
    let runs = &mut second.runs;
    (runs[2].reason, runs[2].by, runs[2].through) = (Reason::Changed, Some(input), Some(throttle));
    (runs[4].reason, runs[4].by, runs[4].outcome) =
        (Reason::Changed, Some(drive), Outcome::Unchanged);
    runs[11].reason = Reason::Retried;
    second.skips = vec![skip(minimap, Obstacle::Locked, Some(minimap))];
    second.unsettled = vec![joints];
    game.frames = vec![first, second];

    let lag = [
        "velocity",
        "camera read velocity before integrate wrote it",
        "declare that camera reads velocity",
    ];
    game.findings = vec![
        finding(FindingKind::Lag, &[camera, integrate], lag),
        finding(FindingKind::Luck, &[hud, camera], ["view", "hud is lucky", "add an edge"]),
        finding(
            FindingKind::UnorderedWriters,
            &[ai, input],
            ["aim", "both write it", "order them"],
        ),
        finding(FindingKind::ComputedTwice, &[wheel], ["car", "it moved again", "move it first"]),
        finding(FindingKind::CannotWake, &[minimap], ["map", "it changed", "declare the read"]),
        finding(FindingKind::Undeclared, &[mixer], ["volume", "it was refused", "declare it"]),
    ];
    game
}
