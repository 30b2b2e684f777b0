//! Make's syntax for dependencies, as gcc, clang and glslang write it.

use std::iter::Peekable;
use std::str::Chars;

/// The prerequisites of every rule, whatever its targets; or the line that is no rule.
pub fn parse(text: &str) -> Result<Vec<String>, usize> {
    let mut parser = Parser::of(text);
    while let Some(c) = parser.rest.next() {
        parser.take(c)?;
    }
    parser.end_line()?;
    Ok(parser.files)
}

struct Parser<'a> {
    rest: Peekable<Chars<'a>>,
    line: usize,
    word: String,
    has_target: bool,
    is_past_colon: bool,
    files: Vec<String>,
}

impl<'a> Parser<'a> {
    fn of(text: &'a str) -> Self {
        let (rest, word, files) = (text.chars().peekable(), String::new(), Vec::new());
        Self { rest, line: 1, word, has_target: false, is_past_colon: false, files }
    }

    fn take(&mut self, c: char) -> Result<(), usize> {
        match c {
            '\n' => self.end_line()?,
            ' ' | '\t' | '\r' => self.end_word(),
            '\\' => self.backslashes(),
            '$' => {
                self.rest.next_if_eq(&'$');
                self.word.push('$');
            }
            '#' if self.word.is_empty() => while self.rest.next_if(|&c| c != '\n').is_some() {},
            ':' if !self.is_past_colon && self.is_separator() => {
                self.end_word();
                self.is_past_colon = true;
            }
            c => self.word.push(c),
        }
        Ok(())
    }

    /// Not the colon of `C:\art`, nor one inside a target's name if the line has a plainer one.
    fn is_separator(&mut self) -> bool {
        let is_gap = |c: Option<&char>| c.is_none_or(|c| c.is_ascii_whitespace());
        let mut ahead = self.rest.clone();
        match ahead.peek() {
            next if is_gap(next) => return true,
            Some('/' | '\\') if self.word.len() == 1 => return false,
            _ => {}
        }
        while let Some(c) = ahead.next().filter(|&c| c != '\n') {
            if c == ':' && is_gap(ahead.peek()) {
                return false;
            }
        }
        true
    }

    /// They escape only what needs it, since paths on Windows are full of them.
    fn backslashes(&mut self) {
        let mut count = 1;
        while self.rest.next_if_eq(&'\\').is_some() {
            count += 1;
        }
        let next = self.rest.peek().copied();
        let plain = match next {
            Some(' ' | '\t') => count / 2,
            None | Some('\r' | '\n' | '#' | ':' | '[' | ']') => count - 1,
            // glslang doubles them.
            _ if count % 2 == 0 && !self.word.is_empty() => count / 2,
            _ => count,
        };
        self.word.extend(std::iter::repeat_n('\\', plain));
        match next {
            Some('\r' | '\n') => {
                self.rest.next_if_eq(&'\r');
                self.line += usize::from(self.rest.next_if_eq(&'\n').is_some());
                self.end_word();
            }
            Some(' ' | '\t') if count % 2 == 0 => {}
            Some(' ' | '\t' | '#' | ':' | '[' | ']') => self.word.extend(self.rest.next()),
            _ => {}
        }
    }

    fn end_word(&mut self) {
        let word = std::mem::take(&mut self.word);
        if !self.is_past_colon {
            self.has_target |= !word.is_empty();
        } else if !matches!(&*word, "" | "|" | ":") {
            self.files.push(word);
        }
    }

    fn end_line(&mut self) -> Result<(), usize> {
        self.end_word();
        if self.has_target && !self.is_past_colon {
            return Err(self.line);
        }
        (self.has_target, self.is_past_colon, self.line) = (false, false, self.line + 1);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn reads_what_compilers_write() {
        let cases: [(&str, &[&str]); 13] = [
            ("", &[]),
            ("a.o:\n", &[]),
            ("a.o: a.c \\\n b.h\\\r\n  c.h\r\n", &["a.c", "b.h", "c.h"]),
            ("a.o a.d : a.c b.h\n\nb.h:\n", &["a.c", "b.h"]),
            ("a.o: a.c\nb.o: b.c", &["a.c", "b.c"]),
            ("a.o:a.c", &["a.c"]),
            (r"a\ b.o: a\ b;$$(x).c c\#.h d\:e.h f:g.h", &["a b;$(x).c", "c#.h", "d:e.h", "f:g.h"]),
            (r"a:b.o: t\[1\].h", &["t[1].h"]),
            (r"a.o: odd\\\ name.h end\\ next.h", &[r"odd\ name.h", r"end\", "next.h"]),
            (r"C:\out\a.o: C:\art\a.c D:/b.h", &[r"C:\art\a.c", "D:/b.h"]),
            (r"C\:\\a.spv: C\:\\art\\a.frag \\host\b.h", &[r"C:\art\a.frag", r"\\host\b.h"]),
            ("# made by a tool\na.o: é.c # no more\n", &["é.c"]),
            ("a.o:\\\n a.c \\", &["a.c"]),
        ];
        for (text, files) in cases {
            assert_eq!(parse(text).unwrap(), files, "{text}");
        }
    }

    #[test]
    fn a_line_with_no_colon_is_named() {
        assert_eq!(parse("a.o: a.c \\\n b.h\nc.h d.h\n"), Err(3));
    }
}
