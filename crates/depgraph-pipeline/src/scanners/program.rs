//! A program's own source and build files, in any language.

use std::sync::LazyLock;

use regex::Regex;

use super::script::{self, HOLE, names_a_file};
use crate::base::path;
use crate::scanner::{Content, Engine, Facts, File, Refusal, Role, Scanner};

#[rustfmt::skip]
const COMPILED: &[&str] = &[
    "c", "cc", "cpp", "cxx", "c++", "cppm", "ixx", "h", "hh", "hpp", "hxx", "inl", "ipp", "m", "mm", "rs",
    "zig", "odin", "go", "d", "nim", "jai", "cs", "vb", "java", "kt", "scala", "clj", "swift", "dart",
    "hx", "hs", "ml", "pas", "pp", "bas", "asm", "s", "cu", "ts", "jsx", "gml", "pyx",
];
/// The game runs these as they are.
const INTERPRETED: &[&str] = &[
    "lua", "fnl", "moon", "py", "pyw", "rpy", "js", "mjs", "cjs", "rb", "nut", "wren", "janet",
    "pl",
];
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "sh", "bash", "bat", "cmd", "ps1", "mk", "cmake", "in", "am", "ac", "gradle", "kts", "sln", "slnx",
    "csproj", "fsproj", "vcxproj", "filters", "props", "targets", "pbxproj", "plist", "entitlements",
    "rc", "manifest", "def", "natvis", "pro", "bzl", "ninja", "hxml", "nimble", "rockspec", "zon", "nix",
    "lock", "spec", "iss", "nsi", "desktop", "mgcb", "uproject", "uplugin",
];
/// Each of these builds or starts a program.
#[rustfmt::skip]
const PROJECTS: &[&str] = &[
    "cargo.toml", "cmakelists.txt", "makefile", "gnumakefile", "meson.build", "sconstruct", "build.zig",
    "build.gradle", "build.gradle.kts", "pom.xml", "go.mod", "package.json", "pyproject.toml", "setup.py",
    "requirements.txt", "premake5.lua", "xmake.lua", "main.lua", "main.py", "package.swift",
    "pubspec.yaml", "dub.json", "project.xml", "gemfile", "build.bazel",
];
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "cmakepresets.json", "vcpkg.json", "conanfile.txt", "meson_options.txt", "sconscript", "scsub",
    "justfile", "dockerfile", "configure", "go.sum", "package-lock.json", "pnpm-lock.yaml",
    "tsconfig.json", "setup.cfg", "tox.ini", "pipfile", "rustfmt.toml", "clippy.toml", "deny.toml",
    "rust-toolchain", "rust-toolchain.toml", "trunk.toml", "gradlew", "gradle.properties",
    "gradle-wrapper.jar", "gradle-wrapper.properties", "androidmanifest.xml", "global.json",
    "nuget.config", "index.html", "steam_appid.txt",
];

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|it| it.eq_ignore_ascii_case(word))
}

pub(crate) fn is_interpreted(file: &str) -> bool {
    is_among(INTERPRETED, path::extension(file))
}

pub(crate) fn is_source(file: &str) -> bool {
    is_interpreted(file) || is_among(COMPILED, path::extension(file))
}

/// Whether a file shows that its folder holds a whole program, and not only a tool or two.
pub(crate) fn is_project(file: &str) -> bool {
    is_among(PROJECTS, path::name(file))
        || is_among(&["sln", "csproj", "vcxproj"], path::extension(file))
}

pub(super) struct Program;

impl Scanner for Program {
    fn name(&self) -> &str {
        "program 1"
    }

    fn role(&self, file: &File) -> Role {
        let is_engines_script =
            file.engine() != Engine::Loose && file.has_extension(&["lua", "js"]);
        let is_build_file =
            is_project(file.path()) || file.has_extension(TOOLS) || is_among(SETTINGS, file.name());
        if !is_engines_script && (is_source(file.path()) || is_build_file) {
            Role::Program { ships: false }
        } else {
            Role::Asset
        }
    }

    fn reads(&self, _: &File) -> bool {
        false
    }

    fn scan(&self, _: &File, _: &mut Content, _: &mut Facts) -> Result<(), Refusal> {
        Ok(())
    }
}

/// The patterns of the paths that a line of code formats or puts together. It may be in any language,
/// so all that stands between two quotes is tried.
pub(crate) fn built_paths(line: &str) -> Vec<String> {
    const JOIN: &str = r"\s*(?:\+|\.\.|<<|~)\s*";
    static JOINS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let between = format!(r#"["']\)?{JOIN}(?:[^"']{{1,80}}{JOIN})?["']"#);
        [
            between,
            format!(r#"["']\)?{JOIN}"#),
            format!(r#"{JOIN}["']"#),
            r"[$#]\x00|\$\w+|\*+".into(),
        ]
        .map(|it| Regex::new(&it).expect("the expressions are valid"))
    });
    let ([between, after, before, holes], quotes) = (&*JOINS, ['"', '\'', '`']);
    if !line.contains(quotes) || !line.contains(['/', '.']) {
        return Vec::new();
    }
    let joined = between.replace_all(line, "\0");
    let joined = after.replace_all(&joined, "\0\"");
    let joined = before.replace_all(&joined, "\"\0");
    let mut strings: Vec<_> = joined.split(quotes).skip(1).collect();
    strings.pop();
    let pattern = |written: &str| {
        let text = script::with_brace_holes(&script::with_percent_holes(written));
        let text = holes.replace_all(&text, "\0").replace("\\\\", "/");
        // Bevy names a part of a file after `#`.
        let text = text.split('#').next()?.trim_start_matches(['.', '/']);
        let stem = text.rsplit_once('.').filter(|_| names_a_file(text)).map(|it| it.0);
        let is_telling =
            stem.unwrap_or(text).contains(char::is_alphanumeric) || written.contains("*.");
        let is_path =
            (stem.is_some() || text.contains('/')) && !text.contains(|c| " :()<>=,;".contains(c));
        let end = if stem.is_some() { "" } else { "\0" };
        (text.contains(HOLE) && is_path && is_telling)
            .then(|| script::pattern(&format!("\0/{text}{end}")))
    };
    strings.into_iter().filter_map(pattern).collect()
}
