//! Users' names in our own text.

use core::fmt::{self, Write};

/// A user's name for something, quoted where it could pass for part of our own text.
#[derive(Clone, Copy)]
pub struct Label<'a>(pub &'a str);

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_control = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
        let name = self.0;
        if !name.is_empty()
            && name.trim_matches(' ') == name
            && !name.contains(|c| is_control(c) || c == '[' || c == '"')
        {
            return f.write_str(name);
        }
        f.write_char('"')?;
        for c in name.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '\n' => f.write_str("\\n")?,
                c if is_control(c) => write!(f, "\\u{{{:x}}}", u32::from(c))?,
                c => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}
