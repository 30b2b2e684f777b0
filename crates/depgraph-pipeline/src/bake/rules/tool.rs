//! Which files are a command's tool.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::bake::digest::is_executable;
use crate::path;

/// Programs for which the script that follows is the real tool. Versions are left off.
const INTERPRETERS: [&str; 15] = [
    "bash", "bun", "dash", "deno", "java", "lua", "luajit", "node", "perl", "php", "pwsh", "py",
    "python", "ruby", "sh",
];

/// The file that runs for a command's first word: from the project's folder if it is inside.
pub fn locate(root: &Path, word: &str) -> Option<String> {
    let endings = if cfg!(windows) { &[".exe", ".cmd", ".bat", ""][..] } else { &[""] };
    let names = endings.iter().map(|ending| format!("{word}{ending}"));
    if word.contains(['/', '\\']) {
        // It need not be there yet: another rule may make it.
        let name = names.into_iter().find(|name| root.join(name).is_file());
        return Some(relative(root, &path::join("", name.as_deref().unwrap_or(word))));
    }
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH")?).collect();
    let mut files =
        folders.iter().flat_map(|at| names.clone().map(|name| root.join(&*at).join(name)));
    let runs = |file: &PathBuf| {
        fs::metadata(file).is_ok_and(|it| it.is_file() && (cfg!(windows) || is_executable(&it)))
    };
    Some(relative(root, files.find(runs)?.to_str()?))
}

fn relative(root: &Path, file: &str) -> String {
    let inside = Path::new(file).strip_prefix(root).ok().and_then(Path::to_str);
    inside.map_or_else(|| file.to_owned(), |inside| path::join("", inside))
}

/// The argument that names an interpreter's script, if that can be told. It may be no file.
pub fn script<'a>(root: &Path, mut words: impl Iterator<Item = Option<&'a str>>) -> Option<String> {
    let program = path::name(words.next()??).trim_end_matches(".exe");
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if !INTERPRETERS.contains(&program) {
        return None;
    }
    let script = words.find(|word| !word.is_some_and(|word| word.starts_with('-')))??;
    Some(relative(root, &path::join("", script)))
}
