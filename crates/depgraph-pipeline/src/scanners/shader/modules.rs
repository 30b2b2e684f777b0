//! Modules that are named in imports, or in code. One that is not found may be a library's.

use depgraph_assets::EdgeKind;
use foldhash::{HashMap, HashSet};

use super::searched;
use crate::scanner::{Facts, File, Lines, Refusal, Target};
use crate::scanners::script::{Piece, Token};

/// Of one import's path, which each item in its braces repeats.
const MOST_BYTES: usize = 1024;

/// What the file that declares a module answers to.
pub(super) fn name(parts: &[&str]) -> String {
    format!("shader module {}", parts.join("::"))
}

/// `import a.b_c;` is `a/b-c.slang` or `a/b_c.slang`, or either of them compiled.
pub(super) fn slang(file: &File, tokens: &[&Token], lines: &mut Lines, facts: &mut Facts) {
    for statement in tokens.split_inclusive(|it| it.is(b';')) {
        let Some(at) = statement
            .iter()
            .rposition(|it| matches!(it.word(), Some("import" | "__import" | "__include")))
        else {
            continue;
        };
        let stem = match &statement[at + 1..] {
            [Token { piece: Piece::Text(text), .. }, _] => {
                text.trim_end_matches(".slang").to_owned()
            }
            [parts @ .., _] if parts.iter().all(|it| it.is(b'.') || it.word().is_some()) => {
                Vec::from_iter(parts.iter().filter_map(|it| it.word())).join("/")
            }
            _ => continue,
        };
        let names = ["slang", "slang-module"]
            .map(|end| [format!("{stem}.{end}"), format!("{}.{end}", stem.replace('_', "-"))]);
        if let Some(target) = names
            .iter()
            .flatten()
            .map(|it| searched(file, it))
            .reduce(Target::or)
            .filter(|_| !stem.is_empty())
        {
            facts
                .refer(target, EdgeKind::Hard, lines.at(statement[at].offset))
                .may_cycle()
                .uncertain();
        }
    }
}

/// Every path with `::`, and every import, as naga_oil and WESL have them.
pub(super) fn wgsl(
    file: &File,
    tokens: &[&Token],
    lines: &mut Lines,
    facts: &mut Facts,
) -> Result<(), Refusal> {
    let is = |at: usize, sign| tokens.get(at).is_some_and(|it| it.is(sign));
    let word = |at: usize| tokens.get(at).and_then(|it| it.word());
    // The path at each open brace, and what each imported name stands for.
    let (mut open, mut imported, mut seen) =
        (Vec::<Vec<&str>>::new(), HashMap::<_, Vec<&str>>::default(), HashSet::default());
    let (mut at, mut line) = (0, 0);
    while let Some(token) = tokens.get(at) {
        let is_import = !open.is_empty() || word(at.wrapping_sub(1)) == Some("import");
        if open.is_empty() {
            line = lines.at(token.offset);
        }
        let mut path = open
            .last()
            .or_else(|| imported.get(token.word()?).filter(|_| !is_import))
            .cloned()
            .unwrap_or_default();
        match &token.piece {
            Piece::Text(written) if is_import => {
                if let Some(written) = crate::scanners::url::local(written) {
                    facts.refer(searched(file, written), EdgeKind::Hard, line).may_cycle();
                }
            }
            Piece::Symbol(b'}') => _ = open.pop(),
            Piece::Symbol(b'{') if is_import => open.push(path),
            Piece::Word(first) if is_import || is(at + 1, b':') && is(at + 2, b':') => {
                path.extend((is_import || path.is_empty()).then_some(*first));
                while let Some(part) = word(at + 3).filter(|_| is(at + 1, b':') && is(at + 2, b':'))
                {
                    (at, ()) = (at + 3, path.push(part));
                }
                if path.iter().map(|it| it.len() + 2).sum::<usize>() > MOST_BYTES {
                    return Err(Refusal::at(
                        line,
                        "an import is longer than the limit, 1024 bytes",
                    ));
                } else if is_import && is(at + 1, b':') && is(at + 3, b'{') {
                    (at, ()) = (at + 3, open.push(path));
                } else {
                    at += 2 * usize::from(word(at + 1) == Some("as"));
                    imported
                        .extend(word(at).filter(|_| is_import).map(|name| (name, path.clone())));
                    seen.insert(path.clone()).then(|| import(file, &path, line, facts));
                }
            }
            _ => {}
        }
        at += 1;
    }
    Ok(())
}

/// A path goes on from a module to an item in it, so the longest start that is one counts.
fn import(file: &File, parts: &[&str], line: u32, facts: &mut Facts) {
    let modules = (1..=parts.len()).rev().take(2).map(|count| &parts[..count]);
    let targets = modules.flat_map(|module| {
        let files = ["wesl", "wgsl"].into_iter().filter_map(|end| module_file(file, module, end));
        std::iter::once(Target::name(name(module))).chain(files)
    });
    if let Some(target) = targets.reduce(Target::or) {
        facts.refer(target, EdgeKind::Hard, line).may_cycle().optional();
    }
}

/// In WESL the first `super` is the file's own folder, and `package` one that is not known. A folder's
/// own items are in the file of its name beside it.
fn module_file(file: &File, module: &[&str], extension: &str) -> Option<Target> {
    let (first, rest) = module.split_first()?;
    let path =
        Vec::from_iter(rest.iter().map(|&it| if it == "super" { ".." } else { it })).join("/");
    match *first {
        "super" => Some(Target::path(format!("{}.{extension}", file.beside(&path)))),
        "package" => Some(Target::ending(format!(
            "{}.{extension}",
            if path.is_empty() { "package" } else { &path }
        ))),
        _ => None,
    }
}
