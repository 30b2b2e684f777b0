//! What follows from a scan: problems, dead files, packages, the report and a first config.

mod check;
mod doubt;
mod export;
mod init;
mod pack;
mod report;
mod unused;

pub use check::Baseline;
pub use export::Export;
pub use pack::{Format, Packing, Verdict, read_packages};
pub use unused::{Uncertainty, Unreached, Unused};
