//! Files that are no content.

use std::{fs::File, io::Read, path::Path};

use crate::base::path;

/// Whether a file is a page that a command of ours has written. With an empty name, any command counts.
pub(crate) fn is_page_of(file: &Path, command: &str) -> bool {
    let (mark, mut head) =
        (format!(r#"<meta name="generator" content="depgraph {command}"#), Vec::new());
    let read = File::open(file).and_then(|it| it.take(256).read_to_end(&mut head));
    read.is_ok() && memchr::memmem::find(&head, mark.as_bytes()).is_some()
}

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
