//! ShaderLab and HLSL: a shader's name, its includes, and the shaders that it falls back on.

use depgraph_assets::EdgeKind;

use crate::scanner::{Facts, File, Refusal, Target};
use crate::scanners::directives::{self, Quoted};

/// The name that `Shader.Find` knows a shader by.
pub(super) fn name(shader: &str) -> String {
    format!("shader {shader}")
}

/// A path from the engine's folder. A package's folder need not have the package's name.
pub(super) fn project_path(file: &File, written: &str) -> Target {
    let exact = Target::path(file.at_home(written));
    match written.strip_prefix("Packages/").and_then(|rest| rest.split_once('/')) {
        Some((_, inside)) if inside.contains('/') => exact.or(Target::ending(inside)),
        _ => exact,
    }
}

pub(super) fn scan(file: &File, source: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let mut is_dependency = false;
    for Quoted { word, text, line } in directives::quoted(source) {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        let mut need = |shader| {
            _ = facts.refer(Target::name(name(shader)), EdgeKind::Hard, line).optional().may_cycle()
        };
        // `Dependency "BaseMapShader" = "Hidden/Base"`.
        if std::mem::replace(&mut is_dependency, is("Dependency")) || is("Fallback") {
            need(text);
        } else if is("UsePass") {
            need(text.rsplit_once('/').map_or(text, |(shader, _pass)| shader));
        } else if is("Shader") {
            facts.answer_to(name(text));
        } else if is("include") || is("include_with_pragmas") {
            include(file, text, line, facts);
        }
    }
    Ok(())
}

fn include(file: &File, written: &str, line: u32, facts: &mut Facts) {
    let is_rooted = written.starts_with("Assets/") || written.starts_with("Packages/");
    let target =
        if is_rooted { project_path(file, written) } else { Target::path(file.beside(written)) };
    let reference = facts.refer(target, EdgeKind::Source, line);
    // Unity's own have bare names, and most packages are not on disk.
    if written.starts_with("Packages/") || !written.contains(['/', '\\']) {
        reference.optional();
    } else {
        reference.uncertain();
    }
}
