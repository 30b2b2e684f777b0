//! Follows how a script puts strings together: `+`, formats, joins and constants.

use foldhash::{HashMap, HashMapExt};

use super::{HOLE, Piece, Token};

/// Longer than any path, and a bound on what constants made of constants can grow to.
const LONGEST_CONSTANT: usize = 1024;
/// How far to look for the bracket that ends an operand.
const LONGEST_OPERAND: usize = 256;

/// A string as far as it is known before the script runs.
pub(crate) struct Phrase<'a> {
    /// With a [`HOLE`] for each part that is not.
    pub text: String,
    pub offset: usize,
    /// The function whose first argument it is, or else the word before it.
    pub callee: &'a str,
    /// What that function is called on: `Resources` in `Resources.Load`.
    pub receiver: &'a str,
    /// It is one side of `==` or `!=`.
    pub is_compared: bool,
}

/// Every expression that holds a string or a string constant.
pub(crate) fn phrases<'a>(tokens: &[Token<'a>]) -> Vec<Phrase<'a>> {
    let mut reader = Reader { tokens, constants: HashMap::new(), taken: vec![false; tokens.len()] };
    // Constants come first, as one may be used above its declaration.
    for at in 2..tokens.len() {
        if let Some(name) = reader.constant_set_at(at).filter(|_| reader.known(at).is_some()) {
            let text = reader.chain(at);
            if text.len() <= LONGEST_CONSTANT {
                reader.constants.insert(name, text);
            }
        }
    }
    reader.taken.fill(false);
    (0..tokens.len()).filter_map(|at| reader.phrase(at)).collect()
}

struct Reader<'t, 'a> {
    tokens: &'t [Token<'a>],
    constants: HashMap<&'a str, String>,
    /// The tokens that are already part of a phrase.
    taken: Vec<bool>,
}

impl<'a> Reader<'_, 'a> {
    fn is(&self, at: usize, symbol: u8) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(symbol))
    }

    fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).and_then(Token::word).unwrap_or_default()
    }

    /// The name in `const NAME: Type =` or `const Type NAME =`, if that ends just before `at`.
    fn constant_set_at(&self, at: usize) -> Option<&'a str> {
        let equals = Some(at - 1).filter(|&equals| self.is(equals, b'='))?;
        let is_keyword = |&at: &usize| matches!(self.word(at), "const" | "readonly");
        let keyword = (equals.saturating_sub(4)..equals).rev().find(is_keyword)?;
        let is_typed_after = self.is(keyword + 2, b':');
        Some(self.word(if is_typed_after { keyword + 1 } else { equals - 1 }))
    }

    fn known(&self, at: usize) -> Option<&str> {
        match &self.tokens.get(at)?.piece {
            Piece::Text(text) => Some(text),
            Piece::Word(_) if self.is(at.wrapping_sub(1), b'.') => None,
            Piece::Word(word) => self.constants.get(word).map(String::as_str),
            Piece::Symbol(_) => None,
        }
    }

    fn phrase(&mut self, at: usize) -> Option<Phrase<'a>> {
        self.known(at).filter(|_| !self.taken[at])?;
        let before = at.wrapping_sub(1);
        let is_compared =
            self.is(before, b'=') && b"=!".iter().any(|&sign| self.is(at.wrapping_sub(2), sign));
        let (mut receiver, mut callee) = self.call(at);
        let mut text = self.chain(at);
        let is_appended = self.is(before, b'=') && self.is(at.wrapping_sub(2), b'+');
        if self.is(before, b'+') || is_appended {
            text.insert(0, HOLE);
            (receiver, callee) = self.enclosing_call(at);
        } else if is_join(callee) && receiver != "Path" {
            text.insert_str(0, "\0/");
            (receiver, callee) = self.enclosing_call(before);
        } else if matches!(callee, "str" | "Concat" | "Format" | "Combine" | "Join") {
            self.take_arguments(before, callee, &mut text);
            let start = at.saturating_sub(if receiver.is_empty() { 2 } else { 4 });
            (receiver, callee) = self.call(start);
        }
        Some(Phrase { text, offset: self.tokens[at].offset, callee, receiver, is_compared })
    }

    /// What the expression that starts at `at` is passed to, and what that is called on.
    fn call(&self, at: usize) -> (&'a str, &'a str) {
        if !self.is(at.wrapping_sub(1), b'(') {
            return ("", self.word(at.wrapping_sub(1)));
        }
        let mut name = at.wrapping_sub(2);
        if self.is(name, b'>') {
            let open = (name.saturating_sub(16)..name).rev().find(|&at| self.is(at, b'<'));
            name = open.unwrap_or(name).wrapping_sub(1);
        }
        let has_receiver = self.is(name.wrapping_sub(1), b'.');
        (if has_receiver { self.word(name.wrapping_sub(2)) } else { "" }, self.word(name))
    }

    fn enclosing_call(&self, from: usize) -> (&'a str, &'a str) {
        let mut depth = 0;
        for at in (from.saturating_sub(LONGEST_OPERAND)..from).rev() {
            match self.tokens[at].piece {
                Piece::Symbol(b')' | b']') => depth += 1,
                Piece::Symbol(b'(' | b'[') if depth > 0 => depth -= 1,
                Piece::Symbol(b'(') => return self.call(at + 1),
                Piece::Symbol(b'=' | b',' | b';' | b':' | b'[') if depth == 0 => break,
                _ => {}
            }
        }
        ("", "")
    }

    /// Adds the other arguments of a function that joins or formats the first.
    fn take_arguments(&self, open: usize, callee: &str, text: &mut String) {
        if callee == "Format" {
            *text = with_brace_holes(text);
        } else if self.past_brackets(open) > open + 3 {
            text.push_str(if matches!(callee, "str" | "Concat") { "\0" } else { "/\0" });
        }
    }

    /// The operands joined by `+` from `at` on.
    fn chain(&mut self, mut at: usize) -> String {
        let mut text = String::new();
        loop {
            match self.known(at) {
                Some(known) => {
                    let mut operand = known.to_owned();
                    self.taken[at] = true;
                    at = self.apply_suffixes(at + 1, &mut operand);
                    text.push_str(&operand);
                }
                None => {
                    text.push(HOLE);
                    at = self.past_operand(at);
                }
            }
            if !self.is(at, b'+') {
                return text;
            }
            at += 1;
        }
    }

    /// Applies `% x`, `.format(x)` and `.path_join(x)` to a string, and gives where they end.
    fn apply_suffixes(&mut self, mut at: usize, text: &mut String) -> usize {
        loop {
            let method = if self.is(at, b'.') { self.word(at + 1) } else { "" };
            if self.is(at, b'%') {
                *text = with_percent_holes(text);
                return self.past_operand(at + 1);
            } else if method == "format" {
                *text = with_brace_holes(text);
            } else if let ("replace" | "Replace", Some(old)) = (method, self.known(at + 3))
                && !old.is_empty()
                && text.contains(old)
                && text.len() < LONGEST_CONSTANT
            {
                let new = self
                    .known(at + 5)
                    .filter(|it| self.is(at + 6, b')') && it.len() < LONGEST_OPERAND);
                *text = text.replace(old, new.unwrap_or("\0"));
            } else if is_join(method) {
                let part = self.known(at + 3).filter(|_| self.is(at + 4, b')'));
                *text = format!("{text}/{}", part.unwrap_or("\0"));
                if part.is_some() {
                    self.taken[at + 3] = true;
                }
            } else {
                return at;
            }
            at = self.past_brackets(at + 2);
        }
    }

    /// Past a name or a bracket, with its members, calls and indices.
    fn past_operand(&self, at: usize) -> usize {
        let mut at = self.past_brackets(at);
        loop {
            if self.is(at, b'.') {
                at += 2;
            } else if self.is(at, b'(') || self.is(at, b'[') {
                at = self.past_brackets(at);
            } else {
                return at;
            }
        }
    }

    /// Past the token at `from`, or past all that it opens.
    fn past_brackets(&self, from: usize) -> usize {
        let mut depth = 0;
        for (at, token) in self.tokens.iter().enumerate().skip(from).take(LONGEST_OPERAND) {
            match token.piece {
                Piece::Symbol(b'(' | b'[' | b'{') => depth += 1,
                Piece::Symbol(b')' | b']' | b'}') => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return at + 1;
            }
        }
        from + LONGEST_OPERAND
    }
}

fn is_join(method: &str) -> bool {
    matches!(method, "path_join" | "plus_file" | "PathJoin" | "PlusFile")
}

/// Makes holes of `%s`, `%02d` and the like.
pub(crate) fn with_percent_holes(text: &str) -> String {
    let mut parts = text.split('%');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let flagless = part.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.*".contains(c));
        let rest = flagless.strip_prefix(['s', 'd', 'f', 'c', 'o', 'x', 'X', 'v']);
        result.push(if rest.is_some() { HOLE } else { '%' });
        result.push_str(rest.unwrap_or(part));
    }
    result
}

/// Makes holes of `{0}` and `{name}`.
pub(crate) fn with_brace_holes(text: &str) -> String {
    let mut parts = text.split('{');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.split_once('}').map(|(_, rest)| rest);
        result.push(if rest.is_some() { HOLE } else { '{' });
        result.push_str(rest.unwrap_or(part));
    }
    result
}
