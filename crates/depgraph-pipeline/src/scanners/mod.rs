//! One module a format.

pub(crate) mod checkout;
mod cursor;
mod directives;
mod gltf;
mod godot;
mod ldtk;
mod model;
mod paperwork;
pub(crate) mod program;
mod rule;
mod script;
mod shader;
mod tiled;
mod unity;
mod url;
mod wavefront;

use crate::base::Error;
use crate::config::Config;
use crate::scanner::Scanner;
pub(crate) use paperwork::{is_page_of, is_paperwork};
pub(crate) use shader::{is_shader, scan as scan_included};
pub(crate) use unity::{guids_in_meta, is_in_native_plugin};

/// The first to give a file a role decides it.
fn formats() -> Vec<Box<dyn Scanner>> {
    vec![
        Box::new(godot::Godot),
        Box::new(unity::Unity),
        Box::new(model::Models),
        Box::new(gltf::Gltf),
        Box::new(wavefront::Wavefront),
        Box::new(tiled::Tiled),
        Box::new(ldtk::Ldtk),
        Box::new(shader::Shader),
        Box::new(program::Program),
    ]
}

pub(crate) fn all(config: &Config) -> Result<Vec<Box<dyn Scanner>>, Error> {
    let mut all = formats();
    all.push(Box::new(rule::Rules::new(config)?));
    Ok(all)
}

pub(crate) fn is_built_in(scanner: &dyn Scanner) -> bool {
    formats().iter().any(|it| it.name() == scanner.name())
}
