//! Every format, the config's scanners, the report and function rules, through the library.

mod damaged;
mod functions;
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
