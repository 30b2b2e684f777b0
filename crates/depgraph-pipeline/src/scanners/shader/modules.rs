//! Imports of modules by name. A module that is not found may be a library's, so is no error.

use depgraph_assets::EdgeKind;

use super::searched;
use crate::scanner::{Facts, File, Refusal, Target};

/// Of one import's path, which each item in its braces repeats.
const MOST_BYTES: usize = 1024;

/// What the file that declares a module answers to.
pub(super) fn name(module: &str) -> String {
    format!("shader module {}", module.trim_end_matches(';'))
}

/// `import a.b_c;` is `a/b-c.slang` or `a/b_c.slang`.
pub(super) fn slang(file: &File, rest: &str, line: u32, facts: &mut Facts) {
    let Some((module, _)) = rest.strip_prefix("import ").unwrap_or(rest).split_once(';') else {
        return;
    };
    let stem = match module.trim().strip_prefix('"') {
        Some(quoted) => quoted.trim_end_matches('"').trim_end_matches(".slang").to_owned(),
        None => module.trim().replace('.', "/"),
    };
    let [plain, dashed] = [&stem, &stem.replace('_', "-")].map(|stem| format!("{stem}.slang"));
    let target = searched(file, &plain).or(searched(file, &dashed));
    facts.refer(target, EdgeKind::Hard, line).may_cycle().uncertain();
}

/// `#import a::{b::c, d}` as naga_oil has it, or WESL's `import`. Braces may span lines.
pub(super) fn wgsl<'a>(
    file: &File,
    first: &'a str,
    lines: &mut impl Iterator<Item = &'a str>,
    line: u32,
    facts: &mut Facts,
) -> Result<(), Refusal> {
    if !file.has_extension(&["wgsl", "wesl"]) && !first.contains("::") {
        return Ok(());
    }
    // The length of `path` at each open brace.
    let (mut path, mut open) = (String::new(), Vec::new());
    for text in std::iter::once(first).chain(lines) {
        for piece in text.split_inclusive(['{', '}', ',', ';']) {
            let item = piece.trim_end_matches(['{', '}', ',', ';']).trim();
            let item =
                if item.starts_with('"') { item } else { item.split(' ').next().unwrap_or("") };
            path.push_str(item);
            if path.len() > MOST_BYTES {
                return Err(Refusal::at(line, "an import is longer than the limit, 1024 bytes"));
            }
            if piece.ends_with('{') {
                open.push(path.len());
                continue;
            }
            if !item.is_empty() {
                import(file, &path, line, facts);
            }
            if piece.ends_with('}') {
                open.pop();
            }
            path.truncate(open.last().copied().unwrap_or(0));
        }
        if open.is_empty() {
            break;
        }
    }
    Ok(())
}

/// A path goes on from a module to an item in it, so the longest start that is one counts.
fn import(file: &File, path: &str, line: u32, facts: &mut Facts) {
    if let Some((written, _)) = path.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        if let Some(written) = crate::scanners::url::local(written) {
            facts.refer(searched(file, written), EdgeKind::Hard, line).may_cycle();
        }
        return;
    }
    let parts: Vec<_> = path.split("::").collect();
    let modules = (1..=parts.len()).rev().take(2).map(|count| &parts[..count]);
    let targets = modules.flat_map(|module| {
        let files = ["wesl", "wgsl"].into_iter().filter_map(|end| module_file(file, module, end));
        std::iter::once(Target::name(name(&module.join("::")))).chain(files)
    });
    if let Some(target) = targets.reduce(Target::or) {
        facts.refer(target, EdgeKind::Hard, line).may_cycle().optional();
    }
}

/// In WESL the first `super` is the file's own folder, and `package` one that is not known.
fn module_file(file: &File, module: &[&str], extension: &str) -> Option<Target> {
    let (first, rest) = module.split_first()?;
    let path = format!("{}.{extension}", rest.join("/").replace("super/", "../"));
    match *first {
        "super" => Some(Target::path(file.beside(&path))),
        "package" => Some(Target::ending(path)),
        _ => None,
    }
}
