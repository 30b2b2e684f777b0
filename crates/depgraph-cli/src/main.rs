//! The `depgraph` command. Each subcommand is a module that calls a library and returns a report.

mod assets;
mod bake;
mod capture;
mod pose;
mod progress;
mod report;

use std::{env, error::Error, path::PathBuf, process::ExitCode};

use assets::Scanning;
use clap::{Parser, Subcommand};

/// The exit code when a command could not run. clap uses it for bad flags too.
const COULD_NOT_RUN: u8 = 2;

/// Why a command could not run.
type Failure = Box<dyn Error>;

/// A dependency engine for games
#[derive(Parser)]
#[command(name = "depgraph", version)]
struct Cli {
    /// The project's folder, which other paths start from [default: the current folder]
    #[arg(short = 'C', value_name = "DIR")]
    project: Option<PathBuf>,
    /// Print only JSON on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starting depgraph.toml for what is found
    Init(Scanning<assets::init::Args>),
    /// Find every reference, and optionally write the database
    Scan(Scanning<assets::scan::Args>),
    /// Find broken references, wrong case, duplicate ids, hard cycles and forbidden content
    Check(Scanning<assets::check::Args>),
    /// List the files that nothing needs, largest first, with the unsure apart
    Unused(Scanning<assets::unused::Args>),
    /// List what a file needs
    Deps(Scanning<assets::edges::Args<true>>),
    /// List what needs a file
    Users(Scanning<assets::edges::Args<false>>),
    /// Show the chain from a root to a file
    Why(Scanning<assets::why::Args>),
    /// List what to load for an asset, dependencies first
    Preload(Scanning<assets::preload::Args>),
    /// Run the rules of depgraph.toml on what has changed
    Bake(bake::Args),
    /// Remove the outputs that bakes have written, or empty the cache
    Clean(bake::clean::Args),
    /// Plan packages, and write them as folders or zip files
    Pack(Scanning<assets::pack::Args>),
    /// List what a build lacks, and what it should not hold
    Verify(Scanning<assets::verify::Args>),
    /// Show the patch between two databases, and why it grew
    Diff(assets::diff::Args),
    /// Write one HTML page: sizes by package and folder, and why each file ships
    Report(Scanning<assets::page::Args>),
    /// Print where each node of a glTF file is, at rest or during an animation
    Pose(pose::Args),
    /// Write a capture as one HTML page: the graph, the timeline and the audit's findings
    View(capture::ViewArgs),
    /// Write a capture for Graphviz or Perfetto
    Export(capture::ExportArgs),
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|failure| {
        report::print_failure(&failure.to_string());
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn run(cli: Cli) -> Result<ExitCode, Failure> {
    if let Some(project) = &cli.project {
        env::set_current_dir(project)
            .map_err(|error| format!("cannot enter {}: {error}", project.display()))?;
    }
    match cli.command {
        Command::Init(command) => command.run(cli.json),
        Command::Scan(command) => command.run(cli.json),
        Command::Check(command) => command.run(cli.json),
        Command::Unused(command) => command.run(cli.json),
        Command::Deps(command) => command.run(cli.json),
        Command::Users(command) => command.run(cli.json),
        Command::Why(command) => command.run(cli.json),
        Command::Preload(command) => command.run(cli.json),
        Command::Bake(args) => bake::run(&args, cli.json),
        Command::Clean(args) => report::print(&bake::clean::run(&args)?, cli.json),
        Command::Pack(command) => command.run(cli.json),
        Command::Verify(command) => command.run(cli.json),
        Command::Diff(args) => assets::diff::run(&args, cli.json),
        Command::Report(command) => command.run(cli.json),
        Command::Pose(args) => report::print(&pose::run(&args)?, cli.json),
        Command::View(args) => report::print(&capture::view(&args)?, cli.json),
        Command::Export(args) => report::print(&capture::export(&args)?, cli.json),
    }
}
