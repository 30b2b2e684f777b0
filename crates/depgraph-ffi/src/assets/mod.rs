//! The asset database.

// In the order of the header.

mod types;

mod builder;

mod database;

mod query;

mod reach;

mod plan;

mod overlap;

mod loader;

mod holding;
