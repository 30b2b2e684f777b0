//! The peer: the same graph as JSON, in the shape that is quickest to read. Rows are arrays with
//! no keys, an edge names its target by number, ids are borrowed, and both lists come sorted, so
//! no index is built.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use depgraph_assets::{Database, EdgeKind};
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Deserialize, Serialize)]
pub struct Graph<'a> {
    #[serde(borrow)]
    assets: Vec<Asset<'a>>,
    edges: Vec<Edge>,
}

/// Its id, size and digest, and where its edges end.
#[derive(Deserialize, Serialize)]
struct Asset<'a>(&'a str, u64, u64, u32);

/// Its target, kind and line.
#[derive(Deserialize, Serialize)]
struct Edge(u32, u8, u32);

pub fn write(database: &Database) -> Result<Vec<u8>> {
    let mut graph = Graph { assets: Vec::new(), edges: Vec::new() };
    for it in database.assets() {
        let edges = it.deps().map(|it| Edge(it.to().index() as u32, it.kind() as u8, it.line()));
        graph.edges.extend(edges);
        graph.assets.push(Asset(it.id(), it.bytes(), it.digest(), graph.edges.len() as u32));
    }
    Ok(serde_json::to_vec(&graph)?)
}

impl<'a> Graph<'a> {
    /// Files and sizes: dependencies first, and ties by id. The game has no cycle.
    pub fn preload(&self, root: &str) -> Result<Vec<(&'a str, u64)>> {
        let root = self.assets.binary_search_by_key(&root, |it| it.0).map_err(|_| "no such id")?;
        let mut users = HashMap::<usize, Vec<usize>>::new();
        let (mut waiting_for, mut ready) = (HashMap::new(), BinaryHeap::new());
        let mut stack = vec![root];
        while let Some(asset) = stack.pop() {
            for needed in self.needs(asset) {
                stack.extend((!users.contains_key(&needed)).then_some(needed));
                users.entry(needed).or_default().push(asset);
                *waiting_for.entry(asset).or_insert(0) += 1;
            }
            ready.extend((!waiting_for.contains_key(&asset)).then_some(Reverse(asset)));
        }
        let mut order = Vec::new();
        while let Some(Reverse(asset)) = ready.pop() {
            order.push((self.assets[asset].0, self.assets[asset].1));
            for &user in users.get(&asset).into_iter().flatten() {
                let count = waiting_for.entry(user).or_insert(0);
                *count -= 1;
                ready.extend((*count == 0).then_some(Reverse(user)));
            }
        }
        Ok(order)
    }

    fn needs(&self, asset: usize) -> impl Iterator<Item = usize> {
        let first = asset.checked_sub(1).map_or(0, |before| self.assets[before].3);
        let edges = self.edges[first as usize..self.assets[asset].3 as usize].iter();
        edges.filter(|edge| edge.1 == EdgeKind::Hard as u8).map(|edge| edge.0 as usize)
    }
}
