//! The commands that scan a project and answer a question about it.

pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod edges;
pub(crate) mod init;
pub(crate) mod pack;
pub(crate) mod page;
pub(crate) mod preload;
pub(crate) mod scan;
pub(crate) mod unused;
pub(crate) mod verify;
pub(crate) mod why;

use std::path::PathBuf;
use std::process::ExitCode;

use depgraph_assets::Variant;
use depgraph_pipeline::{Code, Packing, Problem, Project, Scan, read_packages};

use crate::Failure;
use crate::progress::Bar;
use crate::report::{self, Report};

/// What every such command takes besides its own arguments.
#[derive(clap::Args)]
pub(crate) struct Scanning<A: clap::Args> {
    #[command(flatten)]
    args: A,
    /// Read every file again, and leave .depgraph alone
    #[arg(long)]
    no_cache: bool,
}

/// A command's own arguments.
pub(crate) trait Question: clap::Args {
    const LISTS_PROBLEMS: bool = false;

    fn answer<'a>(
        &'a self,
        project: &Project,
        scan: &'a Scan,
        bar: &Bar,
    ) -> Result<impl Report + use<'a, Self>, Failure>;
}

impl<A: Question> Scanning<A> {
    pub fn run(&self, json: bool) -> Result<ExitCode, Failure> {
        let mut project = Project::open(".")?;
        project.set_scan_cache(!self.no_cache);
        let bar = Bar::new();
        let scan = project.scan(&bar)?;
        // These can make any answer wrong, and not only a file's own.
        let is_general = |problem: &&Problem| matches!(problem.code, Code::IdleKey | Code::Unbaked);
        if let Some(problem) =
            scan.problems().iter().find(is_general).filter(|_| !A::LISTS_PROBLEMS)
        {
            bar.print(&format!("{}\n", report::printable(&problem.to_string())));
        }
        let answer = self.args.answer(&project, &scan, &bar)?;
        drop(bar);
        report::print(&answer, json)
    }
}

#[derive(clap::Args)]
pub(crate) struct Roots {
    /// A file, folder or pattern that the game also starts from
    #[arg(long = "root", value_name = "PATH")]
    pub roots: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct Variants {
    /// Choose a variant, as in locale=de
    #[arg(long = "variant", value_name = "KEY=VALUE")]
    variants: Vec<String>,
}

impl Variants {
    pub fn parse(&self) -> Result<Variant, Failure> {
        Ok(self.variants.join(",").parse()?)
    }
}

#[derive(clap::Args)]
pub(crate) struct Packages {
    /// A JSON list of packages, in place of the config's
    #[arg(long, value_name = "FILE")]
    packages: Option<PathBuf>,
    /// Take the engine's export presets, bundles and groups as the packages
    #[arg(long, conflicts_with_all = ["packages", "roots", "variants"])]
    exports: bool,
    /// Move what several packages hold to shared ones
    #[arg(long)]
    share: bool,
    #[command(flatten)]
    pub roots: Roots,
    #[command(flatten)]
    variants: Variants,
}

impl Packages {
    pub fn plan<'a>(&self, project: &Project, scan: &'a Scan) -> Result<Packing<'a>, Failure> {
        let packages =
            self.packages.as_ref().map_or_else(|| Ok(project.packages()), read_packages)?;
        let mut packing = if self.exports {
            scan.plan_exports()?
        } else {
            scan.plan(&packages, &self.roots.roots, &self.variants.parse()?)?
        };
        if self.share {
            packing.plan.share();
        }
        Ok(packing)
    }
}
