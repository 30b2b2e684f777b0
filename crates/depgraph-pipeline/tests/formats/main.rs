//! The formats of loose folders, the config's scanners, and the report, through the library.

mod damaged;
mod maps;
mod models;
mod page;
mod project;
mod rules;
mod samples;
mod saved;
mod shaders;
