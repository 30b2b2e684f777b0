//! `assets/stream`: a walk through 200 levels, against a recursive loader with counts in a hash map.

use std::{cell::Cell, time::Instant};

use depgraph_assets::{DatabaseBuilder, EdgeKind, Loader, TaskKind};
use foldhash::HashMap;

use crate::generate::Random;
use crate::race::Standings;
use crate::{Result, process};

const ROUNDS: usize = 9;
const LEVELS: usize = 200;

/// A kind's name and number, and how many it needs of which later kinds.
type Kind = (&'static str, usize, &'static [(usize, usize)]);

const KINDS: [Kind; 6] = [
    ("level", LEVELS, &[(1, 300)]),
    ("prefab", 15_000, &[(2, 2), (3, 2)]),
    ("mesh", 30_000, &[]),
    ("material", 15_000, &[(4, 3), (5, 1)]),
    ("texture", 39_600, &[]),
    ("shader", 200, &[]),
];

/// How many were loaded and unloaded, and the bytes that were loaded.
type Totals = [u64; 3];

struct Record {
    bytes: u64,
    needs: Vec<String>,
    count: Cell<u32>,
}

/// Names sort in no relation to what needs them.
fn id(kind: usize, number: usize) -> String {
    let name = KINDS[kind].0;
    format!(
        "content/{name}s/set_{:02}/{name}_{number}.{name}",
        number.wrapping_mul(2_654_435_761) % 97
    )
}

/// Most needs lie near their user's place in the game, and a tenth are common to all of it.
fn records() -> HashMap<String, Record> {
    let (mut random, mut records) = (Random(17), HashMap::default());
    for (kind, &(_, count, needs)) in KINDS.iter().enumerate() {
        for number in 0..count {
            let mut pick = |kind: usize| {
                let (all, near) = (KINDS[kind].1, KINDS[kind].1.div_ceil(50));
                id(
                    kind,
                    (random.below(near)
                        + if random.below(10) == 0 { 0 } else { number * all / count })
                        % all,
                )
            };
            let mut needs = Vec::from_iter(
                needs
                    .iter()
                    .flat_map(|&(kind, count)| std::iter::repeat_n(kind, count))
                    .map(&mut pick),
            );
            needs.sort_unstable();
            needs.dedup();
            records.insert(
                id(kind, number),
                Record { bytes: 1 + number as u64, needs, count: Cell::new(0) },
            );
        }
    }
    records
}

fn acquire(records: &HashMap<String, Record>, id: &str, totals: &mut Totals) {
    let record = &records[id];
    if record.count.replace(record.count.get() + 1) == 0 {
        record.needs.iter().for_each(|need| acquire(records, need, totals));
        (totals[0], totals[2]) = (totals[0] + 1, totals[2] + record.bytes);
    }
}

fn release(records: &HashMap<String, Record>, id: &str, totals: &mut Totals) {
    let record = &records[id];
    if record.count.replace(record.count.get() - 1) == 1 {
        totals[1] += 1;
        record.needs.iter().for_each(|need| release(records, need, totals));
    }
}

fn by_hand(records: &HashMap<String, Record>, levels: &[String]) -> Totals {
    let mut totals = Totals::default();
    for index in 0..=levels.len() {
        levels.get(index).into_iter().for_each(|next| acquire(records, next, &mut totals));
        levels
            .get(index.wrapping_sub(1))
            .into_iter()
            .for_each(|last| release(records, last, &mut totals));
    }
    totals
}

fn ours(loader: &mut Loader, levels: &[String]) -> Result<Totals> {
    let (mut totals, mut held) = (Totals::default(), None);
    for index in 0..=levels.len() {
        drop(std::mem::replace(&mut held, levels.get(index).map(|next| loader.acquire(next))));
        while let Some(task) = loader.poll() {
            if task.kind == TaskKind::Unload {
                totals[1] += 1;
            } else {
                let ticket = task.ticket;
                (totals[0], totals[2]) = (totals[0] + 1, totals[2] + task.bytes());
                loader.finish(ticket, Ok(()))?;
            }
        }
    }
    Ok(totals)
}

pub fn run() -> Result<Standings> {
    let (records, mut builder, mut loader) = (records(), DatabaseBuilder::new(), Loader::new());
    for (id, record) in &records {
        builder.asset(id).bytes(record.bytes);
        record.needs.iter().for_each(|need| _ = builder.edge(id, need, EdgeKind::Hard));
    }
    loader.mount("game", builder.build()?);
    let (levels, mut times) =
        (Vec::from_iter((0..LEVELS).map(|it| id(0, it))), [Vec::new(), Vec::new()]);
    for round in 0..=ROUNDS {
        let start = Instant::now();
        let (own, middle) = (ours(&mut loader, &levels)?, Instant::now());
        let (theirs, end) = (by_hand(&records, &levels), Instant::now());
        if own != theirs {
            return Err(format!("the loaders disagree: {own:?} and {theirs:?}").into());
        }
        if round == 0 {
            eprintln!(
                "{} assets; both make {} loads; with the mount, the first walk takes {:.0?}",
                records.len(),
                own[0],
                middle - start
            );
        } else {
            times
                .iter_mut()
                .zip([middle - start, end - middle])
                .for_each(|(all, it)| all.push(it.as_secs_f64() * 1e6));
        }
    }
    process::standings(["depgraph", "recursive loader"], &times)
}
