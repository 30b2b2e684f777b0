//! Splits a script into words, strings and symbols. Any text gives some result: whether a script
//! compiles is for its compiler to say.

use super::HOLE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    GdScript,
    CSharp,
    Shader,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// A string's value, with a hole for each interpolation.
    Text(String),
    Symbol(u8),
}

pub(crate) struct Token<'a> {
    pub piece: Piece<'a>,
    pub offset: usize,
}

impl<'a> Token<'a> {
    pub fn word(&self) -> Option<&'a str> {
        if let Piece::Word(word) = self.piece { Some(word) } else { None }
    }

    pub fn is(&self, symbol: u8) -> bool {
        matches!(self.piece, Piece::Symbol(own) if own == symbol)
    }
}

/// Comments are left out, and so are GDScript's node paths, such as `$Player`.
pub(crate) fn tokens(source: &str, language: Language) -> Vec<Token<'_>> {
    let (bytes, is_godot) = (source.as_bytes(), language == Language::GdScript);
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        let (offset, next) = (at, bytes.get(at + 1).copied().unwrap_or(0));
        at += 1;
        let piece = match byte {
            b' ' | b'\t' | b'\r' | b'\n' | b'\\' => continue,
            b'#' | b'\'' if language == Language::Shader => Piece::Symbol(byte),
            b'#' | b'/' if byte == b'#' || (!is_godot && next == b'/') => {
                at = past(bytes, at, b"\n");
                continue;
            }
            b'/' if !is_godot && next == b'*' => {
                at = past(bytes, at + 1, b"*/");
                continue;
            }
            b'$' | b'%'
                if is_godot && is_word(next) && (byte == b'$' || !follows(bytes, offset)) =>
            {
                at = run(bytes, at, |byte| is_word(byte) || byte == b'/' || byte == b'%');
                Piece::Word("")
            }
            b'"' | b'\'' => {
                let (text, end) = Quoting::at(bytes, offset, language).read(source, offset);
                at = end;
                // A prefix is part of its string.
                while tokens.last().is_some_and(|last| is_prefix(last, source, offset)) {
                    tokens.pop();
                }
                Piece::Text(text)
            }
            _ if is_word(byte) => {
                at = run(bytes, at, is_word);
                Piece::Word(&source[offset..at])
            }
            _ => Piece::Symbol(byte),
        };
        tokens.push(Token { piece, offset });
    }
    tokens
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Whether an operand ends just before `at`, which makes a `%` there an operator.
fn follows(bytes: &[u8], at: usize) -> bool {
    bytes[..at].last().is_some_and(|&byte| is_word(byte) || b")]\"'".contains(&byte))
}

fn is_prefix(token: &Token, source: &str, quote: usize) -> bool {
    let between = &source[token.offset..quote];
    matches!(between, "r" | "&" | "^") || between.bytes().all(|byte| byte == b'@' || byte == b'$')
}

fn run(bytes: &[u8], from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn past(bytes: &[u8], from: usize, end: &[u8]) -> usize {
    memchr::memmem::find(&bytes[from..], end).map_or(bytes.len(), |at| from + at + end.len())
}

/// How one string is written.
struct Quoting {
    /// How many quotes open and close it.
    width: usize,
    /// A backslash is itself.
    is_raw: bool,
    /// C#'s `@""`, in which two quotes are one.
    is_verbatim: bool,
    is_interpolated: bool,
    spans_lines: bool,
}

impl Quoting {
    fn at(bytes: &[u8], start: usize, language: Language) -> Self {
        let is_sharp = language == Language::CSharp;
        let prefix = || bytes[..start].iter().rev().take_while(|byte| b"@$".contains(byte));
        let is_verbatim = is_sharp && prefix().any(|&byte| byte == b'@');
        let quotes = bytes[start..].iter().take(16).take_while(|&&byte| byte == bytes[start]);
        let width = match quotes.count() {
            count @ 3.. if is_sharp && !is_verbatim => count,
            3.. if language == Language::GdScript => 3,
            _ => 1,
        };
        Self {
            width,
            is_raw: is_verbatim || (is_sharp && width > 1),
            is_verbatim,
            is_interpolated: is_sharp && prefix().any(|&byte| byte == b'$'),
            spans_lines: language == Language::GdScript || is_verbatim || width > 1,
        }
    }

    /// The value of the string that opens at `start`, and the offset past its end.
    fn read(&self, source: &str, start: usize) -> (String, usize) {
        let quotes = &source[start..start + self.width];
        let (mut text, mut rest) = (String::new(), source[start + self.width..].chars());
        loop {
            if self.is_verbatim && rest.as_str().starts_with("\"\"") {
                text.extend(rest.nth(1));
                continue;
            }
            if rest.as_str().starts_with(quotes) {
                return (text, source.len() - rest.as_str().len() + self.width);
            }
            match rest.next() {
                None => break,
                Some('\n') if !self.spans_lines => break,
                Some('\\') if !self.is_raw => text.extend(escaped(&mut rest)),
                Some('{') if self.is_interpolated && rest.as_str().starts_with('{') => {
                    text.extend(rest.next());
                }
                Some('{') if self.is_interpolated => {
                    rest.find(|&c| c == '}' || c == '\n');
                    text.push(HOLE);
                }
                Some(c) => text.push(c),
            }
        }
        (text, source.len() - rest.as_str().len())
    }
}

/// The character that a backslash and what follows it stand for. One that means nothing keeps
/// its backslash, as it is then a Windows path's.
pub(crate) fn escaped(rest: &mut std::str::Chars) -> Option<char> {
    let mut ahead = rest.clone();
    let meant = match ahead.next()? {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        c @ ('"' | '\'' | '\\' | '/') => c,
        c @ ('u' | 'x') => {
            let (digits, after) = ahead.as_str().split_at_checked(if c == 'u' { 4 } else { 2 })?;
            let Ok(code) = u32::from_str_radix(digits, 16) else { return Some('\\') };
            ahead = after.chars();
            char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        _ => return Some('\\'),
    };
    *rest = ahead;
    Some(meant)
}
