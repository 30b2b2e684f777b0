//! Every format, the config's scanners, and the report, through the library.

mod damaged;
mod godot;
mod maps;
mod models;
mod page;
mod project;
mod rules;
mod samples;
mod saved;
mod shaders;
mod unity;
