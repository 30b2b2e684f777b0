//! Reading the text of `order()`, and checking that the rules allow it.

use std::collections::BTreeMap;

use crate::program::Id;
use crate::world::{Home, World};

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<Id>,
    /// Each group's members as they run, with their numbers.
    groups: BTreeMap<Home, Vec<(usize, Id)>>,
    pub numbers: BTreeMap<Id, usize>,
}

impl Listing {
    /// Every node is named by its id.
    pub fn parse(text: &str) -> Self {
        let (mut listing, mut around) = (Self::default(), Vec::new());
        for line in text.lines() {
            let mut words = line.split_whitespace().map(|word| word.parse().unwrap());
            let (number, id) = (words.next().unwrap(), words.next().unwrap());
            around.truncate((line.len() - line.trim_start().len()) / 2);
            listing.groups.entry(around.last().copied()).or_default().push((number, id));
            listing.numbers.insert(id, number);
            listing.lines.push(id);
            around.push(id);
        }
        listing
    }

    pub fn members(&self, home: Home) -> Vec<Id> {
        self.groups.get(&home).into_iter().flatten().map(|member| member.1).collect()
    }

    pub fn check(&self, world: &World, is_compacted: bool) -> Result<(), String> {
        let mut listed = self.lines.clone();
        listed.sort();
        same!("the listed nodes", listed, world.ids(|_, _| true));
        for (&home, members) in &self.groups {
            ensure!(
                members.iter().all(|member| world.home(member.1) == home),
                "{home:?} lists a stranger"
            );
            ensure!(members.is_sorted_by_key(|member| member.0), "the numbers in {home:?} go down");
            if is_compacted || world.is_loop(home) {
                same!(format!("the canonical order of {home:?}"), *members, world.canonical(home));
            }
        }
        for edge in &world.edges {
            let (from, to) = (edge.from, edge.to);
            ensure!(self.numbers[&from] < self.numbers[&to], "{from} is not listed before {to}");
        }
        Ok(())
    }
}

/// Whether each node has an edge to the next and the last to the first, with none named twice.
pub fn is_cycle(nodes: &[Id], edges: &[(Id, Id)]) -> bool {
    let mut steps = nodes.iter().zip(nodes.iter().cycle().skip(1));
    !nodes.is_empty()
        && (0..nodes.len()).all(|index| !nodes[..index].contains(&nodes[index]))
        && steps.all(|(&from, &to)| edges.contains(&(from, to)))
}
