//! `depgraph why`.

use std::io::{self, Write};

use depgraph_pipeline::{Project, Scan};
use serde::Serialize;

use super::edges::Row;
use super::{Packages, Question};
use crate::Failure;
use crate::progress::Bar;
use crate::report::{Report, printable};

#[derive(clap::Args)]
#[group(id = "why")]
pub(crate) struct Args {
    /// A file
    path: String,
    #[command(flatten)]
    packages: Packages,
}

#[derive(Serialize)]
struct Why<'a> {
    path: &'a str,
    /// `used`, `unused` or `unsure`.
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// Those that hold it.
    packages: Vec<String>,
    /// From a root.
    chain: Vec<Row<'a>>,
}

impl Question for Args {
    fn answer<'a>(
        &'a self,
        project: &Project,
        scan: &'a Scan,
        _: &Bar,
    ) -> Result<impl Report + use<'a>, Failure> {
        let asset = scan.find(&self.path)?;
        let packing = self.packages.plan(project, scan)?;
        let plan = &packing.plan;
        let holders = plan.packages.iter().filter(|package| package.files.contains(&asset));
        let packages = holders.map(|package| package.name.clone()).collect();
        let mut why =
            Why { path: asset.id(), status: "used", reason: None, packages, chain: Vec::new() };

        let mut reaches = plan.packages.iter().filter_map(|package| package.reach.as_ref());
        let shipping = reaches.clone().find(|reach| reach.contains(asset));
        let roots = &self.packages.roots.roots;
        let chain = match shipping
            .and_then(|reach| reach.why(asset))
            .or_else(|| reaches.find_map(|reach| reach.why(asset)))
        {
            None => scan.database().used(scan.all_roots(roots)?).why(asset),
            chain => chain,
        };
        if let Some(reason) = packing.unsure(asset.id()) {
            (why.status, why.reason) = ("unsure", Some(reason.to_owned()));
        } else if let Some(chain) = chain {
            why.chain = chain.into_iter().map(Row::of).collect();
        } else {
            let mut unsure = scan.unused(roots)?.unsure.into_iter();
            why.reason = unsure.find(|it| it.path == asset.id()).and_then(|it| it.reason);
            why.status = if why.reason.is_some() { "unsure" } else { "unused" };
        }
        Ok(why)
    }
}

impl Report for Why<'_> {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let verdict = match (self.status, &self.reason) {
            (_, Some(reason)) => format!("is unsure: {reason}"),
            ("unused", _) => "is unused: no root leads to it".to_owned(),
            _ if self.packages.is_empty() => "is used, but is no file of any package".to_owned(),
            _ => format!("ships in {}", self.packages.join(", ")),
        };
        writeln!(out, "{}", printable(&format!("{} {verdict}", self.path)))?;
        if self.status == "used" {
            writeln!(
                out,
                "  root     {}",
                printable(self.chain.first().map_or(self.path, |row| row.from))
            )?;
        }
        let mut rows = self.chain.iter();
        rows.try_for_each(|row| {
            writeln!(out, "  {:<7}  {}  ({})", row.kind, printable(row.to), row.place())
        })
    }
}
