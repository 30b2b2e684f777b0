//! As much of C's preprocessor as tells which lines count.

use crate::scanners::script::Token;

/// Whether a line is compiled.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    #[default]
    Always,
    Sometimes,
    /// Only by the C++ compiler, with which the shader shares a header.
    AsCpp,
    Never,
}

/// The tokens of one line, and its number.
pub(super) type Line<'t, 'a> = (&'t [Token<'a>], u32);

/// A line's directive, such as `include`, and what follows that.
pub(super) fn directive<'t, 'a>(line: &'t [Token<'a>]) -> Option<(&'a str, &'t [Token<'a>])> {
    match line {
        [sign, word, rest @ ..] if sign.is(b'#') => Some((word.word()?, rest)),
        _ => None,
    }
}

/// The state of each line. `is_cpp` says that the shader's own language is C++, as Metal is.
pub(super) fn states(lines: &[Line], is_cpp: bool) -> Vec<State> {
    // For each open block: the state outside it, and that of its `#else`.
    let (guard, mut open, mut state) = (guard(lines), Vec::<[State; 2]>::new(), State::Always);
    let follow = |(at, (line, _)): (usize, &Line)| {
        let (word, rest) = directive(line).unwrap_or_default();
        let words: Vec<_> =
            rest.iter().filter_map(Token::word).filter(|&it| it != "defined").collect();
        let is_negated = word == "ifndef" || rest.first().is_some_and(|it| it.is(b'!'));
        let [branch, other] = match (&*words, is_negated) {
            _ if guard == Some(at) => [State::Always, State::Never],
            (["0"], false) => [State::Never, State::Sometimes],
            (["__cplusplus"], false) if !is_cpp => [State::AsCpp, State::Sometimes],
            (["__cplusplus"], true) if !is_cpp => [State::Sometimes, State::AsCpp],
            _ => [State::Sometimes; 2],
        };
        match (word, open.last().copied()) {
            ("if" | "ifdef" | "ifndef", _) => {
                (state, ()) = (state.max(branch), open.push([state, other]))
            }
            ("elif" | "else", Some([outer, other])) => state = outer.max(other).max(branch),
            ("endif", Some([outer, _])) => (state, _) = (outer, open.pop()),
            _ => {}
        }
        state
    };
    lines.iter().enumerate().map(follow).collect()
}

/// The line of an include guard: an `#ifndef` that defines its macro, and holds all the file's code.
fn guard(lines: &[Line]) -> Option<usize> {
    let word = |at: usize| directive(lines.get(at)?.0);
    let first = (0..lines.len())
        .find(|&at| !matches!(word(at), Some(("version" | "extension" | "pragma", _))))?;
    let (("ifndef", [tested]), ("define", [defined, ..])) = (word(first)?, word(first + 1)?) else {
        return None;
    };
    let mut depth = 0;
    let end = (first..lines.len()).find(|&at| {
        depth +=
            word(at).map_or(0, |it| i64::from(it.0.starts_with("if")) - i64::from(it.0 == "endif"));
        depth == 0
    });
    (tested.word() == defined.word() && end == Some(lines.len() - 1)).then_some(first)
}
