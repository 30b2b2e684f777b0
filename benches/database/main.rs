//! Opening an asset database and answering one query, against parsing the same graph from JSON.
//!
//! `database [ASSETS]` writes the files, with five edges an asset, and then starts itself afresh
//! for each side of each round. Peak memory is read from `/proc`, so it needs Linux.

mod game;
mod json;

use std::process::Command;
use std::{env, error::Error, fs, path::Path, time::Instant};

use depgraph_assets::{Database, Variant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 9;
const SIDES: [&str; 3] = ["open", "map", "json"];

struct Run {
    milliseconds: f64,
    megabytes: f64,
    answer: String,
}

fn main() -> Result<()> {
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => race(1_000_000),
        [assets] => race(assets.parse().map_err(|_| "usage: database [ASSETS]")?),
        [side, file, root] => answer(side, file.as_ref(), root),
        _ => Err("usage: database [ASSETS]".into()),
    }
}

fn race(assets: usize) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let files = SIDES.map(|side| folder.path().join(side));
    let (database, root) = game::generate(assets)?;
    database.save(&files[0])?;
    database.save(&files[1])?;
    fs::write(&files[2], json::write(&database)?)?;
    fs::File::open(&files[2])?.sync_all()?;

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let [read, mapped, peer] = [0, 1, 2].map(|side| run(SIDES[side], &files[side], &root));
        let round = [read?, mapped?, peer?];
        if round.iter().any(|run| run.answer != round[0].answer) {
            return Err("the sides gave different manifests".into());
        }
        rounds.push(round);
    }

    let (edges, entries) = (database.edges().len(), rounds[0][0].answer.lines().count());
    println!("{assets} assets, {edges} edges, and a manifest of {entries} files\n");
    println!("{:<10}{:>10}{:>10}{:>10}{:>10}", "", "file MB", "ms", "peak MB", "ratio");
    for (side, name) in SIDES.into_iter().enumerate() {
        let size = fs::metadata(&files[side])?.len() as f64 / 1e6;
        let time = median(rounds.iter().map(|round| round[side].milliseconds));
        let peak = rounds.iter().map(|round| round[side].megabytes).fold(0.0, f64::max);
        let ratio =
            median(rounds.iter().map(|round| round[2].milliseconds / round[side].milliseconds));
        println!("{name:<10}{size:>10.0}{time:>10.1}{peak:>10.0}{ratio:>10.1}");
    }
    Ok(())
}

fn run(side: &str, file: &Path, root: &str) -> Result<Run> {
    let output = Command::new(env::current_exe()?).arg(side).arg(file).arg(root).output()?;
    let text = String::from_utf8(output.stdout)?;
    let [time, peak, answer] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        return Err(format!("{side}: {}", String::from_utf8_lossy(&output.stderr)).into());
    };
    Ok(Run { milliseconds: time.parse()?, megabytes: peak.parse()?, answer: answer.to_owned() })
}

/// One side of one round. The clock stops before anything is freed.
fn answer(side: &str, file: &Path, root: &str) -> Result<()> {
    let start = Instant::now();
    if side != "json" {
        #[allow(unsafe_code)]
        let database = match side {
            // SAFETY: the file is in the benchmark's own folder, and nothing writes to it any more.
            "map" => unsafe { Database::map(file) }?,
            _ => Database::open(file)?,
        };
        let load = database.preload(root, &Variant::new())?;
        report(start, load.iter().map(|entry| (entry.file, entry.bytes)))
    } else {
        let text = fs::read_to_string(file)?;
        let graph: json::Graph = serde_json::from_str(&text)?;
        report(start, graph.preload(root)?.into_iter())
    }
}

fn report<'a>(start: Instant, load: impl Iterator<Item = (&'a str, u64)>) -> Result<()> {
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kibibytes: f64 = peak.ok_or("the system gives no peak memory")?.trim().parse()?;
    println!("{milliseconds}\n{}", kibibytes * 1024.0 / 1e6);
    load.for_each(|(file, bytes)| println!("{file} {bytes}"));
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
