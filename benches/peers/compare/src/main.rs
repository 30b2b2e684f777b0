//! Times depgraph against its peers. `docs/performance.md` has the method.

mod bake;
mod build;
mod chart;
mod generate;
mod process;
mod race;
mod scan;
mod scenario;
mod stream;

use std::process::ExitCode;

use race::{Standings, Worst};
use scenario::{Contest, Scenario};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: benches/compare [PREFIX] [--json] [--chart=FILE.svg]";
/// Under churn, in full updates.
const WORST_FRAME_LIMIT: f64 = 3.0;

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let (flags, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let chart = flags.iter().find_map(|flag| flag.strip_prefix("--chart="));
    let is_json = flags.iter().any(|flag| flag == "--json");
    if words.len() > 1 || flags.len() > usize::from(is_json) + usize::from(chart.is_some()) {
        return Err(USAGE.into());
    }
    let (prefix, all) = (words.concat(), scenario::all());
    let chosen: Vec<_> = all.iter().filter(|scenario| scenario.id.starts_with(&prefix)).collect();
    if chosen.is_empty() {
        let ids: Vec<_> = all.iter().map(|scenario| scenario.id.as_str()).collect();
        return Err(
            format!("no scenario starts with {prefix:?}; there are {}", ids.join(", ")).into()
        );
    }

    let programs = build::all(chosen.iter().flat_map(|scenario| scenario.programs()))?;
    let mut rows = Vec::new();
    for scenario in chosen {
        let standings = match &scenario.contest {
            Contest::Frames(frames) => race::run(frames, &programs),
            Contest::Here(run) => run(),
            Contest::Processes(run) => run(&programs[&build::Program::Command]),
        }
        .map_err(|error| format!("{}: {error}", scenario.id))?;
        eprintln!("{}", scenario.id);
        for (name, time) in &standings.medians {
            eprintln!("  {time:>10.1} µs  {name}");
        }
        rows.push((scenario, standings));
    }
    if is_json {
        print_json(&rows)
    } else {
        print_table(&rows)
    }
    let save = |path| {
        std::fs::write(path, chart::svg(&rows))
            .map_err(|error| format!("cannot write {path}: {error}"))
    };
    Ok(chart.map_or(Ok(()), save)?)
}

fn print_table(rows: &[(&Scenario, Standings)]) {
    println!(
        "{:<24} {:>10} {:>10} {:>7} {:>9} {:>7} {:>9}  fastest peer",
        "scenario", "ours µs", "peer µs", "ratio", "required", "cost", "1 thread"
    );
    for (Scenario { id, required, .. }, Standings { ours, peer, peer_name, one_thread, .. }) in rows
    {
        let (ratio, cost) = (peer / ours, ours / peer);
        let missed = if ratio < *required { "  MISSED" } else { "" };
        let one_thread = one_thread.map(|ratio| format!("{ratio:.2}")).unwrap_or_default();
        println!(
            "{id:<24} {ours:>10.1} {peer:>10.1} {ratio:>7.2} {required:>9.2} {cost:>7.2} \
             {one_thread:>9}  {peer_name}{missed}"
        );
    }
    for (Scenario { id, .. }, standings) in rows {
        if let Some(Worst { frame, full_update }) = standings.worst {
            let updates = frame / full_update;
            let missed = if updates > WORST_FRAME_LIMIT { "  MISSED" } else { "" };
            println!(
                "{id}: our worst frame takes {frame:.0} µs, or {updates:.2} full updates of \
                 {full_update:.0} µs; the limit is {WORST_FRAME_LIMIT}{missed}"
            );
        }
    }
}

fn print_json(rows: &[(&Scenario, Standings)]) {
    let rows =
        rows.iter().map(|(scenario, Standings { ours, peer, peer_name, one_thread, .. })| {
            let mut row = serde_json::json!({
                "scenario": scenario.id,
                "ours_us": ours,
                "peer": peer_name,
                "peer_us": peer,
                "ratio": peer / ours,
            });
            if let Some(ratio) = one_thread {
                row["one_thread_ratio"] = (*ratio).into();
            }
            row
        });
    println!("{:#}", rows.collect::<serde_json::Value>());
}
