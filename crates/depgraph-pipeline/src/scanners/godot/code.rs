//! GDScript and C#: the files that they load, and the classes that they name.

use depgraph_assets::EdgeKind;
use foldhash::HashSet;

use super::paths::{self, RES};
use crate::scanner::{Facts, File, Lines, Note, Refusal, Target};
use crate::scanners::script::{self, HOLE, Language, Phrase, Piece, Token, names_a_file};

/// Functions whose argument must be there.
#[rustfmt::skip]
const LOADERS: &[&str] = &[
    "load", "load_threaded_request", "load_interactive", "change_scene", "change_scene_to_file",
    "Load", "LoadThreadedRequest", "LoadInteractive", "ChangeScene", "ChangeSceneToFile",
];
/// Functions whose argument need not be.
#[rustfmt::skip]
const PROBES: &[&str] = &[
    "exists", "file_exists", "save", "save_png", "take_over_path", "Exists", "FileExists", "Save",
];
/// Functions that only look at a string, or show it.
#[rustfmt::skip]
const INSPECTORS: &[&str] = &[
    "begins_with", "ends_with", "contains", "find", "replace", "trim_prefix", "lstrip", "split",
    "print", "printerr", "push_error", "push_warning", "BeginsWith", "StartsWith", "EndsWith",
    "Contains", "Replace", "TrimPrefix", "Print", "PrintErr", "PushError", "PushWarning",
];
/// Godot registers a named script that extends one of these.
const REGISTERED: &[&str] = &["ResourceFormatLoader", "ResourceFormatSaver", "EditorScript"];
/// Functions that list a folder.
const LISTERS: &[&str] = &[
    "list_dir_begin",
    "get_files",
    "get_files_at",
    "list_directory",
    "ListDirBegin",
    "GetFiles",
    "GetFilesAt",
];
/// The commonest words that name no script, which only spares looking them up.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "and", "as", "await", "bool", "class_name", "const", "elif", "else", "export", "extends", "false",
    "float", "for", "func", "if", "in", "int", "is", "not", "null", "onready", "or", "pass", "return",
    "self", "signal", "true", "var", "void", "while",
];

pub(super) fn scan_gdscript(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    inline_gdscript(file, text, 1, facts);
    Ok(())
}

/// For a script that starts on a line of its file, or on 0 in a binary one.
pub(super) fn inline_gdscript(file: &File, source: &str, first_line: u32, facts: &mut Facts) {
    let tokens = script::tokens(source, Language::GdScript);
    let mut lines = Lines::new(source);
    let mut line =
        |at| if first_line == 0 { 0 } else { first_line.saturating_add(lines.at(at) - 1) };
    let mut seen = HashSet::default();
    for (before, word, at) in words(&tokens) {
        // Only a convention makes a class's name start with a capital.
        let is_own = matches!(before, "var" | "func" | "signal" | "for")
            && !word.starts_with(char::is_uppercase);
        if before == "extends" && REGISTERED.contains(&word) {
            facts.keep(format!("Godot finds a script that extends {word} unasked"));
        }
        if before == "class_name" {
            facts.define(format!("class {word}"), line(at));
            seen.insert(word);
        } else if !KEYWORDS.contains(&word) && seen.insert(word) && !is_own {
            let class = Target::name(format!("class {word}"));
            facts.refer(class, EdgeKind::Hard, line(at)).optional().may_cycle();
        }
    }
    let mut phrases = script::phrases(&tokens);
    for phrase in &mut phrases {
        // Godot 3 has `class_name Name, "icon.svg"`.
        let at = tokens.partition_point(|token| token.offset < phrase.offset);
        let is_icon =
            at >= 3 && tokens[at - 3].word() == Some("class_name") && tokens[at - 1].is(b',');
        phrase.callee = if is_icon { "icon" } else { phrase.callee };
    }
    strings(file, &tokens, &phrases, &mut line, facts);
}

pub(super) fn scan_csharp(file: &File, source: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let tokens = script::tokens(source, Language::CSharp);
    let (mut lines, mut seen, mut is_global) = (Lines::new(source), HashSet::default(), false);
    for pair in tokens.windows(2) {
        let Some(word) = pair[1].word().filter(|word| word.starts_with(char::is_uppercase)) else {
            continue;
        };
        is_global |= word == "GlobalClass";
        if matches!(pair[0].word(), Some("class" | "struct" | "interface" | "enum" | "record")) {
            facts.answer_to(format!("type {word}"));
            if std::mem::take(&mut is_global) {
                facts.define(format!("class {word}"), lines.at(pair[1].offset));
            }
        }
        // A type's own name too, which finds the other parts of a partial class.
        if seen.insert(word) {
            let line = lines.at(pair[1].offset);
            facts.refer(Target::name(format!("type {word}")), EdgeKind::Soft, line).optional();
        }
    }
    strings(file, &tokens, &script::phrases(&tokens), &mut |at| lines.at(at), facts);
    Ok(())
}

/// The names that are no members, each with the word before it and its offset.
fn words<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = (&'a str, &'a str, usize)> {
    tokens.iter().enumerate().filter_map(|(at, token)| {
        let word = token.word().filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))?;
        let before = tokens[..at].last();
        let is_member = before.is_some_and(|dot| dot.is(b'.') && dot.offset + 1 == token.offset);
        (!is_member).then(|| (before.and_then(Token::word).unwrap_or(""), word, token.offset))
    })
}

fn strings(
    file: &File,
    tokens: &[Token],
    phrases: &[Phrase],
    line: &mut dyn FnMut(usize) -> u32,
    facts: &mut Facts,
) {
    let asks =
        |it: &&Phrase| matches!(it.callee, "exists" | "file_exists" | "Exists" | "FileExists");
    let probed: HashSet<_> = phrases.iter().filter(asks).map(|it| &it.text).collect();
    let lists = tokens.iter().any(|it| it.word().is_some_and(|it| LISTERS.contains(&it)));
    for phrase in phrases {
        // What is put after the bare scheme is written somewhere, and is found there.
        if phrase.text.trim_end_matches([HOLE, '/']) == "res:"
            && (!lists || phrase.text.contains(HOLE))
        {
            continue;
        }
        let is_guarded =
            probed.contains(&phrase.text) && !matches!(phrase.callee, "preload" | "extends");
        let callee =
            if is_guarded && !phrase.text.contains(HOLE) { "exists" } else { phrase.callee };
        string(
            file,
            &Phrase { callee, text: phrase.text.clone(), ..*phrase },
            line(phrase.offset),
            facts,
        );
    }
    // A path that is known only at run time may be turned into another.
    for call in tokens
        .windows(5)
        .filter(|it| matches!(it[0].word(), Some("replace" | "Replace")) && it[3].is(b','))
    {
        if let Piece::Text(new) = &call[4].piece
            && new.len() > 2
            && new.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c))
        {
            let pattern = script::pattern(&file.at_home(&format!("\0{new}\0")));
            facts.may_use_at(
                pattern,
                &format!("may put `{new}` into a path"),
                line(call[0].offset),
            );
        }
    }
}

fn string(file: &File, phrase: &Phrase, line: u32, facts: &mut Facts) {
    let Phrase { text, callee, receiver, .. } = phrase;
    // Other objects have a `load` too, such as a `ConfigFile`, whose file may well be absent.
    let is_loader = LOADERS.contains(callee)
        && (!callee.eq_ignore_ascii_case("load")
            || matches!(*receiver, "" | "GD" | "ResourceLoader"));
    let is_elsewhere = text.contains("://") && !paths::has_scheme(text);
    if text.is_empty() || phrase.is_compared || INSPECTORS.contains(callee) {
    } else if text.contains(HOLE) {
        built(file, text, is_loader || *callee == "preload", line, facts);
    } else if is_elsewhere {
        paths::mention(file, text, line, facts);
    } else if matches!(*callee, "preload" | "extends") {
        facts.refer(paths::target(file, text), EdgeKind::Hard, line).may_cycle();
    } else if *callee == "icon" {
        facts.refer(paths::target(file, text), EdgeKind::Editor, line).uncertain();
    } else if is_loader && paths::has_scheme(text) {
        facts.refer(paths::target(file, text), EdgeKind::Soft, line);
    } else if is_loader {
        let target = Target::path(file.at_home(text)).or(paths::target(file, text));
        facts.refer(target, EdgeKind::Soft, line).uncertain();
    } else if PROBES.contains(callee) && paths::has_scheme(text) {
        facts.refer(paths::target(file, text), EdgeKind::Soft, line).optional();
    } else if !(callee.eq_ignore_ascii_case("globalize_path") && text == RES) {
        paths::mention(file, text, line, facts);
    }
}

fn built(file: &File, text: &str, is_loaded: bool, line: u32, facts: &mut Facts) {
    let name = text.rsplit('/').next().unwrap_or(text);
    if let Some(start) = text.find(RES) {
        let path = text[start..].split(['[', ']', '\n']).next().unwrap_or_default();
        if path.contains(HOLE) {
            paths::build(file, path, line, facts);
        } else {
            paths::within(file, text, |_| line, facts);
        }
    } else if text.contains("://") {
    } else if text.starts_with(HOLE) && !name.contains(HOLE) && names_a_file(name) {
        facts.refer(Target::ending(name), EdgeKind::Soft, line).optional();
    } else if is_loaded && text.contains(|c| c != HOLE && c != '/') {
        paths::build(file, &format!("{RES}{text}"), line, facts);
    } else if let Some((stem, extension)) =
        text.rsplit_once('.').filter(|_| names_a_file(text) && !text.contains([' ', ':']))
    {
        if stem.contains(char::is_alphanumeric) {
            let pattern = script::pattern(
                &file.at_home(&format!("\0/{}", text.trim_start_matches(['.', '/']))),
            );
            facts.may_use_at(pattern.clone(), &format!("builds a path like {pattern}"), line);
        } else {
            facts.notes.push(Note::Appends(extension.to_ascii_lowercase()));
        }
    }
}
