//! Files that are no content.

use crate::base::path;

/// Licences, READMEs and the like, which a game need not refer to in order to keep.
pub(crate) fn is_paperwork(file: &str) -> bool {
    const WORDS: [&str; 13] = [
        "license",
        "licence",
        "licenses",
        "licences",
        "unlicense",
        "copying",
        "copyright",
        "notice",
        "notices",
        "ofl",
        "readme",
        "changelog",
        "authors",
    ];
    const PROSE: [&str; 9] = ["", "txt", "md", "markdown", "rst", "html", "pdf", "rtf", "adoc"];
    let has_word = |name: &str| {
        let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
        words.any(|word| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
    };
    let (name, extension) = (path::name(file), path::extension(file));
    let is_prose = PROSE.iter().any(|prose| prose.eq_ignore_ascii_case(extension));
    // `LICENSE.MIT` and `COPYING.LESSER` have no extension to speak of, but `LICENSE.png` has.
    let is_shouted = || name.starts_with(['L', 'C']) && !name.contains(char::is_lowercase);
    let is_licence_folder = || path::name(path::folder(file)).eq_ignore_ascii_case("licenses");
    file == crate::config::FILE
        || (is_prose && (has_word(name) || is_licence_folder()))
        || (is_shouted()
            && matches!(name.split('.').next(), Some("LICENSE" | "LICENCE" | "COPYING")))
}
