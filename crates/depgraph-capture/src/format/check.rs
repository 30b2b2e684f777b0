//! What must hold between a capture's tables. An error begins with its place in the file.

use std::fmt::Arguments;

use depgraph_core::capture::{Capture, EdgeKind, Frame, NodeKind};

/// How much of a cycle an error spells out.
const MOST_NAMES: usize = 8;
const LONGEST_NAME: usize = 60;

pub(crate) fn check(capture: &Capture) -> Result<(), String> {
    for (row, node) in capture.nodes.iter().enumerate() {
        check_group(capture, node.group, format_args!("nodes.group[{row}]"))?;
    }
    for (row, edge) in capture.edges.iter().enumerate() {
        check_node(capture, Some(edge.from), format_args!("edges.from[{row}]"))?;
        check_node(capture, Some(edge.to), format_args!("edges.to[{row}]"))?;
    }
    for (index, frame) in capture.frames.iter().enumerate() {
        check_frame(capture, frame).map_err(|cause| format!("frames[{index}].{cause}"))?;
    }
    for (index, finding) in capture.findings.iter().enumerate() {
        for (row, &node) in finding.nodes.iter().enumerate() {
            check_node(capture, Some(node), format_args!("findings[{index}].nodes[{row}]"))?;
        }
    }
    let members = (0..).zip(&capture.nodes).filter_map(|(index, node)| Some((index, node.group?)));
    if let Some(cycle) = find_cycle(capture.nodes.len(), members) {
        return Err(format!("nodes.group has a group inside itself: {}", spell(capture, &cycle)));
    }
    let ordering = capture.edges.iter().filter(|edge| edge.kind != EdgeKind::Feedback);
    if let Some(cycle) = find_cycle(capture.nodes.len(), ordering.map(|edge| (edge.from, edge.to)))
    {
        return Err(format!("edges have a cycle with no feedback: {}", spell(capture, &cycle)));
    }
    Ok(())
}

fn check_frame(capture: &Capture, frame: &Frame) -> Result<(), String> {
    for (row, run) in frame.runs.iter().enumerate() {
        check_node(capture, Some(run.node), format_args!("runs.node[{row}]"))?;
        check_node(capture, run.by, format_args!("runs.by[{row}]"))?;
        check_node(capture, run.through, format_args!("runs.through[{row}]"))?;
        let (worker, workers) = (run.worker, capture.workers);
        if worker >= workers {
            return Err(format!("runs.worker[{row}] is {worker}, but there are {workers} workers"));
        }
    }
    for (row, skip) in frame.skips.iter().enumerate() {
        check_node(capture, Some(skip.node), format_args!("skips.node[{row}]"))?;
        check_node(capture, skip.by, format_args!("skips.by[{row}]"))?;
    }
    for (row, &group) in frame.unsettled.iter().enumerate() {
        check_group(capture, Some(group), format_args!("unsettled[{row}]"))?;
    }
    Ok(())
}

fn check_node(capture: &Capture, node: Option<u32>, place: Arguments) -> Result<(), String> {
    let count = capture.nodes.len();
    match node {
        Some(node) if node as usize >= count => {
            Err(format!("{place} is {node}, but there are {count} nodes"))
        }
        _ => Ok(()),
    }
}

fn check_group(capture: &Capture, group: Option<u32>, place: Arguments) -> Result<(), String> {
    check_node(capture, group, place)?;
    let Some(group) = group else { return Ok(()) };
    match capture.nodes[group as usize].kind {
        NodeKind::Loop | NodeKind::FixedStep => Ok(()),
        _ => Err(format!("{place} is {}, which is not a group", label(capture, group))),
    }
}

/// A depth-first search, whose stack is the path so far.
fn find_cycle(count: usize, edges: impl Iterator<Item = (u32, u32)>) -> Option<Vec<u32>> {
    let mut unfollowed = vec![Vec::new(); count];
    edges.for_each(|(from, to)| unfollowed[from as usize].push(to));
    let mut place_in_path = vec![None; count];
    let mut path = Vec::new();
    for root in 0..count {
        place_in_path[root] = Some(0);
        path.push(root as u32);
        while let Some(&last) = path.last() {
            if let Some(next) = unfollowed[last as usize].pop() {
                if let Some(place) = place_in_path[next as usize].replace(path.len()) {
                    return Some(path.split_off(place));
                }
                path.push(next);
            } else {
                place_in_path[last as usize] = None;
                path.pop();
            }
        }
    }
    None
}

fn spell(capture: &Capture, cycle: &[u32]) -> String {
    let mut names: Vec<_> =
        cycle.iter().take(MOST_NAMES).map(|&node| label(capture, node)).collect();
    if cycle.len() > MOST_NAMES {
        names.push(format!("{} more", cycle.len() - MOST_NAMES));
    }
    names.push(label(capture, cycle[0]));
    names.join(" -> ")
}

fn label(capture: &Capture, node: u32) -> String {
    let name: String = capture.nodes[node as usize].name.chars().take(LONGEST_NAME).collect();
    format!("{node} {name:?}")
}
