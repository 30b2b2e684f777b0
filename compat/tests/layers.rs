//! A folder imports only from those before it, and never through its crate's root.

use std::{fs, path::Path};

struct Layers {
    name: &'static str,
    /// From the bottom up.
    folders: &'static str,
    /// Each is a file, and a later folder that it imports from all the same.
    exceptions: &'static [(&'static str, &'static str)],
}

const CRATES: &[Layers] = &[
    Layers {
        name: "core",
        folders: "storage base order plan exec jobs data edit record frame inspect rollback api",
        exceptions: &[],
    },
    Layers {
        name: "scene",
        folders: "math tree kernel transforms extras drawing scene graph constraint gltf grid",
        exceptions: &[],
    },
    Layers {
        name: "pipeline",
        folders: "base config walk scanner document scanners scan bake analysis live project",
        exceptions: &[],
    },
    Layers { name: "ffi", folders: "types boundary graph scene grid assets", exceptions: &[] },
];

const MOST_LOOSE_FILES: usize = 8;

/// A path from `src` on, and its text.
type Source = (String, String);

fn sources(name: &str) -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../crates/depgraph-{name}/src"));
    let (mut folders, mut sources) = (vec![String::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).unwrap().map(Result::unwrap) {
            let path = format!("{folder}{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(path + "/");
            } else {
                sources.push((path, fs::read_to_string(entry.path()).unwrap()));
            }
        }
    }
    sources
}

/// Words and single marks, with no comments. A `::` becomes one `§`.
fn tokens(text: &str) -> Vec<String> {
    let code = text.lines().map(|line| line.split("//").next().unwrap().replace("::", "§") + " ");
    let mut spaced = String::new();
    for letter in code.collect::<String>().chars() {
        match letter.is_alphanumeric() || letter == '_' {
            true => spaced.push(letter),
            false => spaced.extend([' ', letter, ' ']),
        }
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// The first name of a path, or of each path in a pair of braces.
fn first_names<'a>(path: &[&'a str]) -> Vec<&'a str> {
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, &token) in path.iter().enumerate() {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            name if at == 0 || depth == 1 && ["{", ","].contains(&path[at - 1]) => names.push(name),
            _ => {}
        }
        if depth == 0 {
            break;
        }
    }
    names
}

/// What a file names in its crate's root, by `crate::` or by enough of `super::`.
fn imports((path, text): &Source) -> Vec<String> {
    let tokens = tokens(text);
    let tokens: Vec<_> = tokens.iter().map(String::as_str).collect();
    let file_depth = path.trim_end_matches("/mod.rs").split('/').count();
    // For each open brace, whether it is a module's.
    let (mut braces, mut names) = (Vec::new(), Vec::new());
    for at in 0..tokens.len() {
        match tokens[at..] {
            ["{", ..] => braces.push(at >= 2 && tokens[at - 2] == "mod"),
            ["}", ..] => _ = braces.pop(),
            ["crate", "§", ..] => names.extend(first_names(&tokens[at + 2..])),
            ["super", "§", ..] => {
                let steps = tokens[at..].chunks(2).take_while(|it| *it == ["super", "§"]).count();
                if steps == file_depth + braces.iter().filter(|&&is_module| is_module).count() {
                    names.extend(first_names(&tokens[at + 2 * steps..]));
                }
            }
            _ => {}
        }
    }
    names.into_iter().map(String::from).collect()
}

fn violations(layers: &Layers, sources: &[Source]) -> Vec<String> {
    let rank = |name: &str| layers.folders.split(' ').position(|folder| folder == name);
    let (mut found, mut unused, mut loose) = (Vec::new(), layers.exceptions.to_vec(), 0);
    for source @ (path, _) in sources {
        // A loose file is above every folder, unless it is a layer by itself.
        let (top, _) = path.split_once(['/', '.']).unwrap_or_default();
        loose += usize::from(!path.contains('/'));
        let Some(own) = rank(top) else {
            found.extend(path.contains('/').then(|| format!("{path} is in no layer")));
            continue;
        };
        for name in imports(source) {
            unused.retain(|&exception| exception != (path, &name));
            match rank(&name) {
                None => found.push(format!("{path} imports {name} through the crate's root")),
                Some(other) if other > own && !layers.exceptions.contains(&(path, &name)) => {
                    found.push(format!("{path} imports from {name}, which is above it"));
                }
                Some(_) => {}
            }
        }
    }
    found.extend(unused.iter().map(|(path, name)| format!("{path} no longer imports {name}")));
    found.extend((loose > MOST_LOOSE_FILES).then(|| format!("there are {loose} loose files")));
    found
}

#[test]
fn folders_import_only_downward() {
    let found = CRATES.iter().flat_map(|layers| {
        let found = violations(layers, &sources(layers.name));
        found.into_iter().map(|violation| format!("{}: {violation}\n", layers.name))
    });
    let found: String = found.collect();
    assert!(found.is_empty(), "\n{found}");
}

#[test]
fn planted_violations_are_found() {
    let layers = CRATES.iter().find(|layers| layers.name == "ffi").unwrap();
    let planted = |files: &[(&str, &str)]| {
        let files = files.iter().map(|&(path, text)| (path.into(), text.into()));
        violations(layers, &Vec::from_iter(sources("ffi").into_iter().chain(files))).join("; ")
    };
    let upward = "graph/new.rs imports from grid, which is above it";
    let by_root = "graph/new.rs imports Thing through the crate's root";
    for (text, expected) in [
        ("use crate::grid::Thing;", upward),
        ("use crate::{\n    types::{a, assets},\n    grid::Thing,\n};", upward),
        ("fn call() { crate::grid::work() }", upward),
        ("use super::super::grid::Thing;", upward),
        ("use crate::Thing;", by_root),
        ("mod inner { use super::super::super::Thing; }", by_root),
        ("mod inner { use super::super::Thing; }", ""),
        ("/// See [`crate::Thing`].\npub(crate) use crate::{graph::a, types::b};", ""),
    ] {
        assert_eq!(planted(&[("graph/new.rs", text)]), expected, "{text}");
    }
    assert_eq!(planted(&[("utils/mod.rs", "")]), "utils/mod.rs is in no layer");
    assert!(planted(&[("loose.rs", ""); MOST_LOOSE_FILES]).ends_with("loose files"));
}
