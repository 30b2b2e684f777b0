//! Searching any text for the names of files, in one pass. This is what no scanner has to understand.

use std::fs::File;
use std::io::{self, Read};

use aho_corasick::AhoCorasick;
use depgraph_assets::{Asset, EdgeKind, Pattern};
use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use crate::base::path;
use crate::base::text::{Lines, decode};
use crate::scan::{Cause, Scan, doubt};
use crate::scanner::{Content, Engine};
use crate::scanners::program;

/// What a line may mean.
pub(super) enum Mention<'a> {
    File(Asset<'a>),
    Files(Pattern),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Name,
    Stem,
    Folder,
}

/// The paths that end in one word, each with its asset. A folder has that of some file in it.
struct Word<'a> {
    kind: Kind,
    paths: Vec<(&'a str, Asset<'a>)>,
}

pub(super) struct Names<'a> {
    scan: &'a Scan<'a>,
    automaton: AhoCorasick,
    words: Vec<Word<'a>>,
    /// By pattern of the automaton: its word.
    spellings: Vec<usize>,
    /// Whether the program walks folders, so that naming one may mean all below it.
    pub lists_folders: bool,
}

impl<'a> Names<'a> {
    /// It looks only for the assets that are `is_open`.
    pub fn new(scan: &'a Scan, is_open: impl Fn(Asset<'a>) -> bool) -> Self {
        let (mut all, mut folders) = (HashMap::<_, (bool, Vec<_>)>::default(), HashSet::default());
        for asset in scan.database.assets() {
            let mut add = |kind, word: &str, path, is_open| {
                let slot =
                    all.entry((kind, path::composed(word).to_ascii_lowercase())).or_default();
                slot.0 |= is_open;
                slot.1.push((path, asset));
            };
            let is_free = scan.has_program && scan.home(asset.id()).1 == Engine::Loose;
            for file in [asset.id()].into_iter().chain(asset.file().filter(|&it| it != asset.id()))
            {
                let (name, extension) = (path::name(file), path::extension(file));
                add(
                    if extension.is_empty() { Kind::Stem } else { Kind::Name },
                    name,
                    file,
                    is_open(asset),
                );
                if is_free || scan.appended.contains(&extension.to_ascii_lowercase()) {
                    name.match_indices('.')
                        .for_each(|(at, _)| add(Kind::Stem, &name[..at], file, is_open(asset)));
                }
                for folder in path::folders(file).take_while(|&it| is_free && folders.insert(it)) {
                    add(Kind::Folder, path::name(folder), folder, true);
                }
            }
        }
        let (mut words, mut spellings, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        for ((kind, word), (_, paths)) in
            all.into_iter().filter(|(key, it)| it.0 && !key.1.is_empty())
        {
            patterns.extend(spell(word));
            spellings.resize(patterns.len(), words.len());
            words.push(Word { kind, paths });
        }
        let automaton = AhoCorasick::builder().ascii_case_insensitive(true).build(patterns);
        let automaton = automaton.expect("a project's names fit the automaton");
        Self { scan, automaton, words, spellings, lists_folders: false }
    }

    /// Nothing for a file that is not text.
    pub fn text(&self, file: &str) -> io::Result<String> {
        let (mut source, mut buffer) =
            (File::open(self.scan.project.folder().join(file))?, Vec::new());
        let length = source.metadata()?.len();
        let mut content = Content::new(&mut source as &mut dyn Read, length, &mut buffer);
        let failed = |refusal: crate::scanner::Refusal| io::Error::other(refusal.message);
        if decode(content.head(1024).map_err(failed)?).contains('\0') {
            return Ok(String::new());
        }
        Ok(decode(content.bytes().map_err(failed)?).into_owned())
    }

    /// What one of an asset's files writes, by line.
    pub fn search(&self, asset: Asset<'a>, file: &str) -> Vec<(Cause, Mention<'a>)> {
        let (home, engine) = self.scan.home(file);
        let text = match self.text(file) {
            Ok(text) => text,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Vec::new(),
            Err(cause) => {
                let cause =
                    Cause::at(file, 0, &format!("could not be read ({cause}), and might use it"));
                return vec![(cause, Mention::Files(doubt::pattern(&path::pattern_below(home))))];
            }
        };
        let is_code = program::is_source(file) || path::extension(file) == "gd";
        // A build file names folders and patterns that stand for the whole game.
        let is_build_file = self.scan.detail(asset.id()).program.is_some() && !is_code;
        let certain = asset.deps().filter(|it| it.kind() != EdgeKind::Soft && it.file() == file);
        let certain: HashSet<_> = certain.map(|it| (it.line(), it.to().index())).collect();
        let (mut lines, mut found, mut seen) = (Lines::new(&text), Vec::new(), HashSet::default());
        for hit in self.automaton.find_overlapping_iter(&text) {
            let number = self.spellings[hit.pattern()];
            let (word, before, after) =
                (&self.words[number], &text[..hit.start()], &text[hit.end()..]);
            if !stands_alone(word.kind, before, after) || is_build_file && word.kind != Kind::Name {
                continue;
            }
            let is_value = word.kind == Kind::Name || is_value(word.kind, before, after, is_code);
            let near = &before[before.ceil_char_boundary(before.len().saturating_sub(96))..];
            if !is_value && !before.ends_with('.')
                || !seen.insert((number, near.rsplit(['"', '\n']).next(), is_value))
            {
                continue;
            }
            let paths = word
                .paths
                .iter()
                .filter_map(|&(path, it)| Some((fit(before, path::below(path, home)?), path, it)));
            let (line, best) = (lines.at(hit.start()), paths.clone().map(|it| it.0).max());
            if paths
                .clone()
                .any(|it| word.kind == Kind::Name && certain.contains(&(line, it.2.index())))
            {
                // A scanner has understood this one, but the same words may mean more on another line.
                seen.remove(&(number, near.rsplit(['"', '\n']).next(), is_value));
                continue;
            }
            for (_, path, named) in paths.filter(|it| Some(it.0) == best && (is_value || it.0 > 0))
            {
                found.push(match word.kind {
                    Kind::Name => (Cause::at(file, line, "names it"), Mention::File(named)),
                    Kind::Stem => (
                        Cause::at(file, line, "writes its name without an extension"),
                        Mention::File(named),
                    ),
                    Kind::Folder => {
                        let files = format!(
                            "{}/{}",
                            Pattern::escape(path),
                            if self.lists_folders { "**" } else { "*" }
                        );
                        (
                            Cause::at(file, line, &format!("names the folder {path}")),
                            Mention::Files(doubt::pattern(&files)),
                        )
                    }
                });
            }
        }
        if !is_build_file
            && (engine == Engine::Loose && self.scan.has_program
                || is_code && !["gd", "cs"].contains(&path::extension(file)))
        {
            for (line, built) in (1..).zip(text.lines()).flat_map(|(line, it)| {
                program::built_paths(it).into_iter().map(move |it| (line, it))
            }) {
                let cause = Cause::at(file, line, &format!("builds a path like {built}"));
                found.push((
                    cause,
                    Mention::Files(doubt::pattern(&path::child(&Pattern::escape(home), &built))),
                ));
            }
        }
        found
    }
}

/// As it is, with its accents apart, as in a URL, as in JSON, and as it reads from a file that is not UTF-8.
fn spell(word: String) -> Vec<String> {
    let with = |other: &dyn Fn(char) -> String| -> String {
        word.chars().map(|c| if c.is_ascii() { c.into() } else { other(c) }).collect()
    };
    let mut all = vec![word.replace(' ', "%20"), word.replace('&', "&amp;")];
    if !word.is_ascii() {
        let url = with(&|c| c.to_string().bytes().map(|byte| format!("%{byte:x}")).collect());
        let json = with(&|c| {
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
        });
        all.extend([
            word.nfd().collect(),
            url.replace(' ', "%20"),
            json,
            with(&|_| "\u{fffd}".into()),
        ]);
    }
    all.push(word);
    all.sort_unstable();
    all.dedup();
    all
}

/// Whether a word is no part of a longer name.
fn stands_alone(kind: Kind, before: &str, after: &str) -> bool {
    // Scripts of other languages write no space around a name.
    let is_inner = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let is_escape = ["\\n", "\\t", "%2F", "%2f"].iter().any(|it| before.ends_with(it));
    let follows_dot =
        kind == Kind::Name && before.strip_suffix('.').is_some_and(|it| it.ends_with(is_inner));
    (is_escape || !before.ends_with(is_inner) && !follows_dot) && !after.starts_with(is_inner)
}

/// Whether a word that is no file's whole name ends a string, or in data a value.
fn is_value(kind: Kind, before: &str, after: &str, is_code: bool) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let after = if kind == Kind::Folder { after.trim_start_matches(['/', '\\']) } else { after };
    if let Some(rest) = after.strip_prefix(QUOTES) {
        // In `join("art", "hero.png")` the next string says more.
        let goes_on = rest.trim_start().strip_prefix([',', '/']).is_some_and(|it| {
            let next = it.trim_start().strip_prefix(QUOTES).and_then(|it| it.split(QUOTES).next());
            is_code && next.is_some_and(|it| it.contains('.'))
        });
        return before.ends_with(|c| QUOTES.contains(&c) || "/\\.:".contains(c))
            && !(kind == Kind::Folder && goes_on);
    }
    let (before, after) =
        (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
    !is_code
        && (before.is_empty() || before.ends_with(|c| "\n=:,;-[(>/".contains(c)))
        && (after.is_empty() || after.starts_with(|c| "\r\n,;])<".contains(c)))
}

/// How much of a path's folder the text before its name spells out. Only the best fits count.
fn fit(mut before: &str, path: &str) -> usize {
    let mut length = 0;
    for folder in path.rsplit('/').skip(1) {
        let rest = before.trim_end_matches(['/', '\\', '.']);
        let split = rest
            .split_at_checked(rest.len().wrapping_sub(folder.len()))
            .filter(|_| rest.len() < before.len());
        match split {
            Some((rest, last))
                if last.eq_ignore_ascii_case(folder) && !rest.ends_with(char::is_alphanumeric) =>
            {
                (before, length) = (rest, length + folder.len());
            }
            _ => return length,
        }
    }
    length + usize::from(before.ends_with("res://"))
}
