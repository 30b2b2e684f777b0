//! One module a format.

mod checkout;
mod cursor;
mod directives;
mod gltf;
mod godot;
mod ldtk;
mod model;
mod paperwork;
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
pub(crate) use paperwork::is_paperwork;
pub(crate) use shader::is_shader;

/// The first to give a file a role decides it.
pub(crate) fn all(config: &Config) -> Result<Vec<Box<dyn Scanner>>, Error> {
    Ok(vec![
        Box::new(godot::Godot),
        Box::new(unity::Unity),
        Box::new(model::Models),
        Box::new(gltf::Gltf),
        Box::new(wavefront::Wavefront),
        Box::new(tiled::Tiled),
        Box::new(ldtk::Ldtk),
        Box::new(shader::Shader),
        Box::new(rule::Rules::new(config)?),
    ])
}
