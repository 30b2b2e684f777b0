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
const SCRIPTS: [&str; 11] = ["jar", "js", "lua", "mjs", "php", "pl", "ps1", "py", "rb", "sh", "ts"];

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

/// The arguments that name scripts, as far as that can be told. They may be no files.
///
/// Other arguments that name files are no inputs, since a tool may write those, as it does a log.
pub fn scripts(root: &Path, words: &[Option<&str>]) -> Vec<String> {
    let program = path::name(words.first().copied().flatten().unwrap_or_default());
    let program = program.trim_end_matches(".exe");
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mut plain = words.iter().skip(1).filter(|word| !word.is_some_and(|it| it.starts_with('-')));
    let first = plain.next().copied().flatten().filter(|_| INTERPRETERS.contains(&program));
    let by_name =
        words.iter().skip(1).flatten().filter(|it| SCRIPTS.contains(&path::extension(it)));
    let modules = words.windows(2).filter(|pair| pair[0] == Some("-m")).filter_map(|pair| pair[1]);
    let modules = modules.map(|module| module.replace('.', "/") + ".py");
    let all = first.iter().chain(by_name).map(|&script| script.to_owned()).chain(modules);
    all.map(|script| relative(root, &path::join("", &script))).collect()
}
