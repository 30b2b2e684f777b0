//! Every format, the config's scanners, the report and function rules, through the library.

mod conventions;
mod damaged;
mod exports;
mod functions;
mod godot;
mod maps;
mod models;
mod names;
mod page;
mod project;
mod rules;
mod samples;
mod saved;
mod shaders;
mod unity;
