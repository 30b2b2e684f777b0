//! Captures that are generated: random ones, and very large ones.

use depgraph_core::capture::*;

use crate::fixture::{HOSTILE_NAMES, add, edge, frame, game, run};

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub fn below(&mut self, end: u32) -> u32 {
        (self.next() % u64::from(end)) as u32
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len() as u32) as usize]
    }

    fn maybe(&mut self, end: u32) -> Option<u32> {
        (self.below(2) == 0).then(|| self.below(end))
    }

    /// Of any magnitude.
    fn time(&mut self) -> u64 {
        self.next() >> self.below(64)
    }
}

/// One that the format allows, though no graph would give it. Its kinds are drawn from the game's.
pub fn random(seed: u64) -> Capture {
    let (mut random, game, mut capture) = (Random(seed), game(), Capture::default());
    capture.workers = 1 + random.below(u32::MAX);
    let (count, mut groups) = (1 + random.below(90), vec![None; 4]);
    for index in 0..count {
        let mut node = random.pick(&game.nodes).clone();
        (node.name, node.group) = (random.pick(&HOSTILE_NAMES).to_string(), *random.pick(&groups));
        if matches!(node.kind, NodeKind::Loop | NodeKind::FixedStep) {
            groups.push(Some(index));
        }
        capture.nodes.push(node);
    }
    for _ in 0..random.below(2 * count) {
        let (from, to, kind) =
            (random.below(count), random.below(count), random.pick(&game.edges).kind);
        if from < to || kind == EdgeKind::Feedback {
            capture.edges.push(edge(from, to, kind));
        }
    }
    for _ in 0..random.below(4) {
        let mut frame = frame(random.time(), random.time(), random.time(), Vec::new());
        for _ in 0..random.below(40) {
            let model = random.pick(&game.frames);
            let (mut run, mut skip) = (*random.pick(&model.runs), *random.pick(&model.skips));
            (run.node, run.worker) = (random.below(count), random.below(capture.workers));
            (run.start_ns, run.duration_ns) = (random.time(), random.time());
            (run.by, run.through) = (random.maybe(count), random.maybe(count));
            (skip.node, skip.by) = (random.below(count), random.maybe(count));
            frame.runs.push(run);
            frame.skips.push(skip);
        }
        frame.unsettled.extend(*random.pick(&groups));
        capture.frames.push(frame);
    }
    for _ in 0..random.below(4) {
        let mut finding = random.pick(&game.findings).clone();
        finding.nodes = (0..random.below(3)).map(|_| random.below(count)).collect();
        capture.findings.push(finding);
    }
    capture
}

pub const LARGE: u32 = 100_000;

/// A chain of 100,000 links. All follow `clock`, and 70,000 lead through a junction to `renderer`.
pub fn large(frames: u64) -> Capture {
    let mut capture = Capture::default();
    capture.workers = 4;
    let clock = add(&mut capture, "clock", NodeKind::Node, None);
    for link in 0..LARGE {
        add(&mut capture, &format!("link {link}"), NodeKind::Node, None);
    }
    let renderer = add(&mut capture, "renderer", NodeKind::Node, None);
    let phase = add(&mut capture, "scene", NodeKind::Junction, None);
    let edges = &mut capture.edges;
    edges.extend((1..=LARGE).map(|link| edge(clock, link, EdgeKind::Depend)));
    edges.extend((1..LARGE).map(|link| edge(link, link + 1, EdgeKind::Depend)));
    edges.extend((30_001..=LARGE).map(|link| edge(link, phase, EdgeKind::Phase)));
    edges.push(edge(phase, renderer, EdgeKind::Phase));

    let (mut random, mut now) = (Random(1), 0);
    for number in 0..frames {
        let start = now;
        let runs = (clock..=renderer).map(|node| {
            let mut run = run(node, node / 1000 % 4, now, 20 + u64::from(random.below(200)));
            if node % 2 == 1 {
                (run.reason, run.by) = (Reason::Changed, Some(node - 1));
            }
            now += run.duration_ns + 5;
            run
        });
        let runs = runs.collect();
        capture.frames.push(frame(number, start, now - start, runs));
    }
    capture
}

/// Every node of 150 follows all before it, which is more than a layout can take.
pub fn dense() -> Capture {
    let mut capture = Capture::default();
    for index in 0..150 {
        let node = add(&mut capture, &format!("node {index}"), NodeKind::Node, None);
        capture.edges.extend((0..node).map(|before| edge(before, node, EdgeKind::Depend)));
    }
    capture
}

/// 100,000 loops, each inside the last.
pub fn nested() -> Capture {
    let mut capture = Capture::default();
    for index in 0..LARGE {
        add(&mut capture, &format!("loop {index}"), NodeKind::Loop, index.checked_sub(1));
    }
    capture
}

/// Six writers come before six readers, through a row of three junctions.
pub fn phases() -> Capture {
    let mut capture = Capture::default();
    let [first, middle, last] =
        [(); 3].map(|()| add(&mut capture, "scene", NodeKind::Junction, None));
    let mut pairs = vec![(first, middle), (middle, last)];
    for index in 0..6 {
        pairs.push((add(&mut capture, &format!("writer {index}"), NodeKind::Node, None), first));
        pairs.push((last, add(&mut capture, &format!("reader {index}"), NodeKind::Node, None)));
    }
    capture.edges.extend(pairs.into_iter().map(|(from, to)| edge(from, to, EdgeKind::Phase)));
    capture
}
