//! What may be used although no reference says so, and how the config settles that.

use depgraph_assets::Pattern;

use crate::base::path::{self, composed};
use crate::config::Config;

/// Files that might be used if `from` is, or in any case if there is no `from`.
pub(crate) struct Doubt {
    pub from: Option<String>,
    pub pattern: Pattern,
    pub cause: Cause,
    /// Whether the game itself might need them.
    pub ships: bool,
}

/// The line that makes files unsure. Its file is empty where an engine's own rule does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cause {
    pub file: String,
    pub line: u32,
    pub reason: String,
}

impl Cause {
    /// `said` follows the place, as in "names it".
    pub fn at(file: &str, line: u32, said: &str) -> Self {
        let reason =
            if line == 0 { format!("{file} {said}") } else { format!("{file}:{line} {said}") };
        Self { file: file.to_owned(), line, reason }
    }
}

/// What cannot be read as a pattern could be anything.
pub(crate) fn pattern(text: &str) -> Pattern {
    Pattern::new(&composed(text)).or_else(|_| Pattern::new("**")).expect("`**` is a pattern")
}

/// Whether a `[[reference]]` from a file says what one of the paths that it builds can be. A declared
/// file answers only for the narrowest of `all` that it matches.
pub(crate) fn is_declared<'a>(
    config: &Config,
    from: &str,
    built: &Pattern,
    all: &[&Pattern],
    files: impl Iterator<Item = &'a str> + Clone,
) -> bool {
    let width = |it: &Pattern| it.as_str().bytes().filter(|byte| !b"*{},".contains(byte)).count();
    let is_narrower =
        |file: &str| all.iter().any(|it| width(it) > width(built) && path::matches(it, file));
    let mut declarations =
        config.references.iter().map(|it| it.get_ref()).filter(|it| it.from.matches(from));
    declarations.any(|declared| {
        let mut matches = files.clone().filter(|file| path::matches(built, file));
        let covers = built.prefix().starts_with(declared.to.prefix())
            && matches.clone().all(|it| declared.to.matches(it));
        covers || matches.any(|file| declared.to.matches(file) && !is_narrower(file))
    })
}
