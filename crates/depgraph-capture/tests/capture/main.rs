//! Captures through the public API: the file, the exports and the page.

mod dot;
mod errors;
mod file;
mod fixture;
mod generated;
mod page;
mod round_trip;
mod trace;
