//! Finding the program that a command runs.

use std::path::Path;
use std::{env, fs};

use super::Environment;
use crate::bake::digest::is_executable;
use crate::base::path;

/// The file that runs for a word: from the project's folder if it is inside.
pub fn locate(root: &Path, word: &str, environment: &Environment) -> Option<String> {
    let endings = environment.get("PATHEXT").filter(|_| cfg!(windows)).unwrap_or_default();
    let endings = endings.split_terminator(';').map(str::to_lowercase).chain([String::new()]);
    let names: Vec<_> = endings.map(|ending| format!("{word}{ending}")).collect();
    let relative =
        |file: &str| path::inside(root, Path::new(file)).unwrap_or_else(|| path::join("", file));
    if word.contains(['/', '\\']) {
        // It need not be there yet: another rule may make it.
        let name = names.iter().find(|name| root.join(name).is_file());
        return Some(relative(name.map_or(word, String::as_str)));
    }
    let folders = env::split_paths(environment.get("PATH")?);
    let mut files =
        folders.flat_map(|folder| names.iter().map(move |name| root.join(&folder).join(name)));
    let file = files.find(|file| {
        fs::metadata(file).is_ok_and(|it| it.is_file() && (cfg!(windows) || is_executable(&it)))
    })?;
    Some(relative(file.to_str()?))
}
