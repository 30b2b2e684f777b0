//! How each cost grows with the number of nodes: `growth [PREFIX]` prints the rows whose names
//! start with PREFIX. A flat row is a linear operation.

mod graph;
mod measure;
mod memory;
mod scene;
mod threads;

use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];

/// A name, a unit, and how to measure it for a number of nodes.
type Row = (&'static str, &'static str, fn(usize) -> Result<f64>);

fn main() -> Result<()> {
    let prefix = std::env::args().nth(1).unwrap_or_default();
    let sections = [
        (graph::ROWS, SIZES),
        (scene::ROWS, SIZES),
        (memory::ROWS, SIZES),
        (threads::ROWS, threads::SIZES),
    ];
    let is_chosen = |row: &&Row| row.0.starts_with(&prefix);
    if !sections.iter().flat_map(|section| section.0).any(|row| is_chosen(&row)) {
        return Err(format!("no row starts with {prefix:?}").into());
    }
    for (rows, sizes) in sections {
        let rows: Vec<_> = rows.iter().filter(is_chosen).collect();
        if !rows.is_empty() {
            println!("\n{:<30}{}", "nodes", sizes.map(|size| format!("{size:>10}")).concat());
        }
        for (name, unit, measure) in rows {
            let cell = |size| Ok(format!("{:>10.2}", measure(size)?));
            let cells = sizes.into_iter().map(cell).collect::<Result<String>>()?;
            println!("{name:<30}{cells}  {unit}");
        }
    }
    Ok(())
}
