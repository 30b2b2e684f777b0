//! UI Toolkit's layouts and style sheets, which name files by URL.

use depgraph_assets::EdgeKind;

use super::{guid, meta, shader};
use crate::scanner::{Facts, File, Lines, Refusal, Target};
use crate::scanners::{checkout, url::decoded};

const PROJECT: &str = "project:";

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let is_layout = file.has_extension(&["uxml"]);
    let plain = if is_layout { without(text, "<!--", "-->") } else { without(text, "/*", "*/") };
    let plain = plain.replace("&apos;", "'").replace("&quot;", "\"").replace("&amp;", "&");
    let mut lines = Lines::new(&plain);
    // An attribute of any name may hold a URL that starts with `project:`.
    for opener in ["url(", "src=", "@import ", "resource(", " path=", "=\"project:"] {
        for (at, _) in plain.match_indices(opener) {
            let rest = &plain[at + opener.trim_end_matches("\"project:").len()..];
            let Some(written) = argument(rest, opener.ends_with('(')) else { continue };
            if matches!(opener, "resource(" | " path=") {
                let stem = written.rsplit_once('.').map_or(written, |(stem, _)| stem);
                let names = [written, stem].map(|name| Target::name(meta::resource(name)));
                let [whole, stem] = names;
                facts.refer(whole.or(stem), EdgeKind::Hard, lines.at(at)).optional();
            } else if !(opener.starts_with('=') && plain[..at].ends_with("src"))
                && let Some(target) = url(file, written)
            {
                facts.refer(target, EdgeKind::Hard, lines.at(at)).uncertain();
            }
        }
    }
    checkout::merged(text)
}

/// The text with only the line breaks left of its comments.
fn without(mut text: &str, open: &str, close: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some((before, rest)) = text.split_once(open) {
        let (comment, after) = rest.split_once(close).unwrap_or((rest, ""));
        kept.push_str(before);
        kept.extend(comment.matches('\n'));
        text = after;
    }
    kept + text
}

/// The string that `rest` starts with, which needs no quotes if it is in brackets.
fn argument(rest: &str, is_bracketed: bool) -> Option<&str> {
    let rest = rest[..rest.floor_char_boundary(2048)].trim_start();
    let written = match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split_once(quote)?.0,
        _ if is_bracketed => rest.split_once(')')?.0.trim_end(),
        _ => return None,
    };
    Some(written).filter(|written| !written.is_empty())
}

/// `project://database/Assets/a.png?fileID=1&guid=...#a`, `/Assets/a.png` or `a.png`.
fn url(file: &File, written: &str) -> Option<Target> {
    let (path, query) = written.split_once(['?', '#']).unwrap_or((written, ""));
    let path = decoded(path);
    let rooted = path.strip_prefix(PROJECT).map(|rest| rest.trim_start_matches("//database"));
    let by_path = match rooted.or(path.starts_with('/').then_some(&path)) {
        Some(rooted) => shader::project_path(file, rooted.trim_start_matches('/')),
        // Such as `unity-theme://default`.
        None if path.contains(':') => return None,
        None => Target::path(file.beside(&path)),
    };
    match guid::find(query.as_bytes()).next() {
        Some(at) => Some(guid::target(&query[at..at + guid::LENGTH]).or(by_path)),
        None if query.contains("guid=0000000000000000") => None,
        None => Some(by_path),
    }
}
