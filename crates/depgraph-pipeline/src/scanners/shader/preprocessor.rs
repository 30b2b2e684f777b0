//! As much of C's preprocessor as tells which lines count.

/// Keeps every line in its place.
pub(super) fn uncommented(mut text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some(start) = text.find(['/', '"']) {
        code.push_str(&text[..start]);
        let rest = &text[start..];
        let (length, is_comment) = match rest.as_bytes() {
            [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), true),
            [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), true),
            [b'"', ..] => (rest[1..].find(['"', '\n']).map_or(rest.len(), |end| end + 2), false),
            _ => (1, false),
        };
        if is_comment {
            code.push(' ');
            code.extend(rest[..length].matches('\n'));
        } else {
            code.push_str(&rest[..length]);
        }
        text = &rest[length..];
    }
    code + text
}

/// A line's first word, and the rest. The directives that matter here keep their `#`.
pub(super) fn directive(line: &str) -> (&str, &str) {
    const KNOWN: [&str; 12] = [
        "#include",
        "#include_next",
        "#import",
        "#pragma",
        "#define",
        "#define_import_path",
        "#if",
        "#ifdef",
        "#ifndef",
        "#elif",
        "#else",
        "#endif",
    ];
    let words = line.strip_prefix('#').map_or(line, str::trim_start);
    let (word, rest) = words
        .split_at(words.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(words.len()));
    let known = || KNOWN.into_iter().find(|known| known[1..] == *word).unwrap_or("#");
    (if line.starts_with('#') { known() } else { word }, rest.trim_start())
}

/// Whether a line is compiled.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    #[default]
    Always,
    Sometimes,
    Never,
}

/// The `#if` blocks that are open.
#[derive(Default)]
pub(super) struct Conditions<'a> {
    /// The state outside each.
    outer: Vec<State>,
    state: State,
    /// The macro that the last directive, an `#ifndef`, tested.
    guard: Option<&'a str>,
}

impl<'a> Conditions<'a> {
    /// Takes in a line, and gives its state.
    pub fn follow(&mut self, word: &str, rest: &'a str) -> State {
        if !word.starts_with('#') {
            return self.state;
        }
        let outer = self.outer.last().copied().unwrap_or_default();
        let branch = if rest == "0" { State::Never } else { State::Sometimes };
        match word {
            "#if" | "#ifdef" | "#ifndef" => {
                self.outer.push(self.state);
                self.state = self.state.max(branch);
            }
            "#elif" | "#else" => self.state = outer.max(branch),
            "#endif" => self.state = self.outer.pop().unwrap_or_default(),
            // An include guard is no condition.
            "#define" if self.guard == Some(directive(rest).0) => self.state = outer,
            _ => {}
        }
        self.guard = (word == "#ifndef").then_some(rest);
        self.state
    }
}
