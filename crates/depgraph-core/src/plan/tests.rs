//! What edits cost, counted in seats that move.

use alloc::{collections::VecDeque, vec::Vec};

use super::{Flags, Group, Pulls, Repeat, Schedule};
use crate::order::{Kind, Random, Way};
use crate::storage::Vertex;

type Plan = Schedule<()>;

/// Ends an edit, and says whether it was free of cycles.
fn conclude(plan: &mut Plan) -> bool {
    let is_accepted = plan.layout.order.resolve().is_ok();
    plan.commit();
    is_accepted
}

fn add(plan: &mut Plan, home: Group, inputs: &[Vertex], outputs: &[Vertex]) -> Vertex {
    let vertex = plan.add(home, Flags::empty(), Repeat::Once);
    inputs.iter().for_each(|&input| plan.link((input, vertex, Kind::DEPEND)));
    outputs.iter().for_each(|&output| plan.link((vertex, output, Kind::DEPEND)));
    assert!(conclude(plan));
    plan.admit(vertex, ());
    plan.catch_up();
    vertex
}

fn remove(plan: &mut Plan, vertex: Vertex) {
    let edges = [Way::Forward, Way::Backward].map(|way| Vec::from_iter(plan.edges(vertex, way)));
    edges.concat().into_iter().for_each(|edge| assert!(plan.unlink(edge)));
    conclude(plan);
    plan.remove(vertex);
    plan.catch_up();
}

fn layers(width: usize, random: &mut Random) -> (Plan, Vec<Vertex>) {
    let (mut plan, mut all) = (Plan::default(), Vec::new());
    for index in 0..10 * width {
        let above = (index / width).checked_sub(1).into_iter().flat_map(|layer| [layer; 3]);
        let inputs: Vec<_> = above.map(|layer| all[layer * width + random.below(width)]).collect();
        all.push(add(&mut plan, Group::ROOT, &inputs, &[]));
    }
    plan.compact();
    (plan, all)
}

/// How many vertices get another seat during `edits`.
fn reseated(plan: &mut Plan, edits: impl FnOnce(&mut Plan)) -> usize {
    plan.layout.edited = Some(Default::default());
    edits(plan);
    plan.layout.edited.take().unwrap().reseated.count()
}

#[test]
fn creeping_chain_is_drawn_back_without_moving_the_rest() {
    for way in [Way::Forward, Way::Backward] {
        let (mut plan, _) = layers(2000, &mut Random(1));
        let mut chain = VecDeque::from([add(&mut plan, Group::ROOT, &[], &[])]);
        for _ in 0..1000 {
            let moved = reseated(&mut plan, |plan| {
                for _ in 0..50 {
                    let last = [chain[chain.len() - 1]];
                    chain.push_back(match way {
                        Way::Forward => add(plan, Group::ROOT, &last, &[]),
                        Way::Backward => add(plan, Group::ROOT, &[], &last),
                    });
                    chain.drain(..chain.len().saturating_sub(50)).for_each(|it| remove(plan, it));
                }
            });
            assert!(moved < 300, "{moved} seats moved in one frame");
        }
        let levels = plan.layout.levels(Group::ROOT).list.len();
        assert!(levels < 15_000, "50,000 links took {levels} levels");
    }
}

#[test]
fn rewires_in_any_direction_move_few_seats() {
    let mut random = Random(2);
    let (mut plan, all) = layers(5000, &mut random);
    let mut rewire = |plan: &mut Plan| {
        let (from, to) = (all[random.below(50_000)], all[5000 + random.below(45_000)]);
        let old = plan.edges(to, Way::Backward).next().unwrap();
        plan.link((from, to, Kind::DEPEND));
        let is_accepted = conclude(plan);
        plan.unlink(if is_accepted { old } else { (from, to, Kind::DEPEND) });
        plan.catch_up();
    };
    let moved: usize = (0..3000).map(|_| reseated(&mut plan, &mut rewire)).sum();
    assert!(moved < 3000 * 100, "{moved} seats moved");
}

#[test]
fn vertices_put_between_two_large_sides_move_few_seats() {
    for (count, is_random) in [(200, false), (10_000, true)] {
        let (mut plan, mut random) = (Plan::default(), Random(3));
        let first = add(&mut plan, Group::ROOT, &[], &[]);
        let mut chain = Vec::from([first, add(&mut plan, Group::ROOT, &[first], &[])]);
        for _ in 0..20_000 {
            add(&mut plan, Group::ROOT, &[], &chain[..1]);
            add(&mut plan, Group::ROOT, &chain[1..], &[]);
        }
        let mut insert = |plan: &mut Plan| {
            let at = if is_random { 1 + random.below(chain.len() - 1) } else { chain.len() - 1 };
            plan.unlink((chain[at - 1], chain[at], Kind::DEPEND));
            chain.insert(at, add(plan, Group::ROOT, &chain[at - 1..at], &chain[at..=at]));
        };
        let moved: usize = (0..count).map(|_| reseated(&mut plan, &mut insert)).sum();
        assert!(moved < 3 * 20_000 + 50 * count, "{moved} seats moved");
    }
}

#[test]
fn new_member_of_a_large_loop_moves_few_seats() {
    let mut plan = Plan::default();
    let vertex = plan.add(Group::ROOT, Flags::empty(), Repeat::Loop { limit: 2 });
    plan.admit(vertex, ());
    let (group, mut members) = (plan.layout.groups.owned(vertex).unwrap(), Vec::new());
    for index in 0..20_000usize {
        let inputs = &members[index - usize::from(index % 10 != 0)..];
        members.push(add(&mut plan, group, inputs, &[]));
    }
    plan.sort_loops();
    let place = |plan: &mut Plan| {
        add(plan, group, &members[3..4], &[]);
        plan.sort_loops();
    };
    let moved: usize = (0..500).map(|_| reseated(&mut plan, place)).sum();
    assert!(moved < 500 * 100, "{moved} seats moved");
}

#[test]
fn needs_share_their_inputs_and_outlive_unrelated_edits() {
    let (mut plan, mut pulls) = (Plan::default(), Pulls::default());
    let objects: Vec<_> = (0..6400).map(|_| add(&mut plan, Group::ROOT, &[], &[])).collect();
    let world = add(&mut plan, Group::ROOT, &objects, &[]);
    let probes: Vec<_> = (0..50).map(|_| add(&mut plan, Group::ROOT, &[world], &[])).collect();
    probes.iter().for_each(|&probe| pulls.aim(&mut plan.layout, [probe].into_iter()));
    let words = |pulls: &Pulls| pulls.needs.values().map(|it| it.vertices.len()).sum::<usize>();
    assert_eq!(words(&pulls), 101 + 49);

    let spark = add(&mut plan, Group::ROOT, &[world], &[probes[7]]);
    remove(&mut plan, spark);
    pulls.follow_edits(&mut plan.layout);
    assert_eq!(words(&pulls), 101 + 48);
}
