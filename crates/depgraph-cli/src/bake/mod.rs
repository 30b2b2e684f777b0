//! `depgraph bake`.

pub(crate) mod clean;
#[cfg(feature = "remote")]
mod remote;

use std::io::{self, Write};
use std::num::NonZero;
use std::process::{self, ExitCode};
use std::sync::Mutex;
use std::{thread, time::Duration};

use depgraph_pipeline::bake::{Baked, Observer, Options, Outcome, Status, Stop};
use depgraph_pipeline::{Progress, Project};
use serde::Serialize;

use crate::Failure;
use crate::progress::Bar;
use crate::report::{self, Report, printable};

/// As shells report an end by Ctrl-C.
const INTERRUPTED: u8 = 130;
/// How long `--watch` waits to try again when a bake could not run.
const RETRY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Bake only what takes or makes these files, folders or patterns, and what that needs
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Bake only this rule's steps, and what they need
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,
    /// Bake only what this package needs
    #[arg(long = "package", value_name = "NAME", conflicts_with = "watch")]
    packages: Vec<String>,
    #[command(flatten)]
    variants: crate::assets::Variants,
    /// Run the chosen steps even if they are up to date, and replace their cached results
    #[arg(long, conflicts_with = "watch")]
    force: bool,
    /// Fail a step that reads or writes a project file which its rule does not declare
    #[arg(long)]
    strict: bool,
    /// How many steps may run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// After a failure, still run the steps that do not depend on it
    #[arg(short, long)]
    keep_going: bool,
    /// List the steps that would run, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Say which change caused each step
    #[arg(long)]
    explain: bool,
    /// Bake again at every change, until Ctrl-C, and tell running games through .depgraph/live.db
    #[arg(long)]
    watch: bool,
    /// Kill a step that takes longer, unless its rule has a `timeout` of its own
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Neither read the local cache nor fill it
    #[arg(long)]
    no_cache: bool,
    #[cfg(feature = "remote")]
    #[command(flatten)]
    server: remote::Args,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds, above 0")
}

pub(crate) fn run(args: &Args, json: bool) -> Result<ExitCode, Failure> {
    let mut options = Options::default();
    options.jobs = args.jobs.map_or(0, NonZero::get);
    (options.keep_going, options.dry_run) = (args.keep_going, args.dry_run);
    (options.force, options.strict, options.variant) =
        (args.force, args.strict, args.variants.parse()?);
    (options.paths, options.rules, options.packages) =
        (args.paths.clone(), args.rules.clone(), args.packages.clone());
    (options.timeout, options.no_cache) = (args.timeout, args.no_cache);
    #[cfg(feature = "remote")]
    {
        options.remote = args.server.parse()?;
    }
    stop_on_signal(options.stop.clone());
    if args.watch {
        return watch(args, &options, json);
    }
    let console = Console::new(args, &options);
    let code =
        report::print(&console.summary(Project::open(".")?.bake(&options, &console)?), json)?;
    Ok(if options.stop.is_requested() { ExitCode::from(INTERRUPTED) } else { code })
}

/// A second signal ends the process at once, which is safe too. So is having no handler.
fn stop_on_signal(stop: Stop) {
    let _ = ctrlc::set_handler(move || {
        if stop.is_requested() {
            process::exit(INTERRUPTED.into());
        }
        stop.request();
    });
}

fn watch(args: &Args, options: &Options, json: bool) -> Result<ExitCode, Failure> {
    let (mut last_failure, mut printed) = (String::new(), Ok(ExitCode::SUCCESS));
    while !options.stop.is_requested() {
        let console = Console::new(args, options);
        let print = |baked| {
            last_failure.clear();
            printed = report::print(&console.summary(baked), json)
                .inspect_err(|_| options.stop.request());
        };
        if let Err(failure) =
            Project::open(".").and_then(|project| project.watch(options, &console, print))
        {
            if failure.to_string() != last_failure {
                last_failure = failure.to_string();
                report::print_failure(&last_failure);
            }
            thread::sleep(RETRY);
        }
    }
    printed.map(|_| ExitCode::SUCCESS)
}

/// Prints on standard error as steps end, and keeps those that the summary lists.
struct Console<'a> {
    bar: Bar,
    args: &'a Args,
    stop: &'a Stop,
    steps: Mutex<Vec<Outcome>>,
}

impl<'a> Console<'a> {
    fn new(args: &'a Args, options: &'a Options) -> Self {
        Self { bar: Bar::new(), args, stop: &options.stop, steps: Mutex::default() }
    }

    fn summary(&self, baked: Baked) -> Summary {
        self.bar.clear();
        let steps =
            self.steps.lock().map(|mut steps| std::mem::take(&mut *steps)).unwrap_or_default();
        Summary { baked, steps, is_dry: self.args.dry_run, is_stopped: self.stop.is_requested() }
    }
}

impl Progress for Console<'_> {
    fn begin(&self, stage: &str, total: u64) {
        self.bar.begin(stage, total);
    }

    fn advance(&self, items: u64) {
        self.bar.advance(items);
    }

    fn warn(&self, message: &str) {
        self.bar.warn(message);
    }
}

impl Observer for Console<'_> {
    fn step(&self, outcome: &Outcome) {
        let (step, mut text) = (printable(&outcome.step), String::new());
        if let Some(error) = &outcome.error {
            text = format!("error: {step}: {}\n", printable(error));
            if !outcome.command.is_empty() {
                let words: Vec<_> = outcome.command.iter().map(|word| quoted(word)).collect();
                text.push_str(&format!("  $ {}\n", printable(&words.join(" "))));
            }
        } else if !outcome.log.trim().is_empty() {
            text = format!("{step}:\n");
        }
        if !text.is_empty() {
            let lines = outcome.log.trim_end().lines();
            text.extend(
                lines.map(|line| format!("  {}\n", printable(&line.replace('\t', "    ")))),
            );
            self.bar.print(&text);
        }
        if (self.args.explain || self.args.dry_run || outcome.status == Status::Failed)
            && let Ok(mut steps) = self.steps.lock()
        {
            steps.push(outcome.clone());
        }
    }
}

/// So that a command which failed can be pasted into a shell.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "+,-./:=@_".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    baked: Baked,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Outcome>,
    #[serde(skip)]
    is_dry: bool,
    #[serde(skip)]
    is_stopped: bool,
}

impl Report for Summary {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let ran = if self.is_dry { "would run" } else { "ran" };
        for outcome in &self.steps {
            let verb = match outcome.status {
                Status::Failed => "failed",
                Status::Cached => "cached",
                _ => ran,
            };
            writeln!(out, "{verb} {}: {}", printable(&outcome.step), printable(&outcome.reason))?;
        }
        let Baked { cached, fresh, failed, skipped, remote, .. } = self.baked;
        write!(out, "{} {ran}, {cached} cached, {fresh} fresh, {failed} failed", self.baked.ran)?;
        if skipped > 0 {
            write!(out, ", {skipped} skipped")?;
        }
        if remote > 0 {
            write!(out, "; {remote} by the server")?;
        }
        writeln!(out, "{}", if self.is_stopped { "; stopped" } else { "" })
    }

    fn has_errors(&self) -> bool {
        self.baked.failed > 0
    }
}
