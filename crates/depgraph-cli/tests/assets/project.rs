//! A project in a temporary folder. Its `.ref` files hold one `KIND PATH` a line.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project(TempDir);

impl Project {
    /// `config` is the start of its `depgraph.toml`.
    pub fn new(config: &str, files: &[(&str, &str)]) -> Self {
        let project = Self::bare(files);
        project.configure(config);
        project
    }

    /// With no config.
    pub fn bare(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("")).unwrap();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::bare(&[]);
        files(folder).iter().for_each(|(path, bytes)| project.write(path, bytes));
        project
    }

    /// A copy of `examples/game`.
    pub fn game() -> Self {
        let project = Self::copy_of(&repository().join("examples/game"));
        for made in ["packages", "baked"] {
            _ = fs::remove_dir_all(project.path(made));
        }
        project
    }

    /// The same with no rules, so that it needs no tools.
    pub fn game_of_sources() -> Self {
        let project = Self::game();
        project.write(
            "depgraph.toml",
            project.read("depgraph.toml").split("[[rule]]").next().unwrap(),
        );
        project
    }

    pub fn files(&self) -> Files {
        files(&self.path(""))
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn configure(&self, config: &str) {
        let rule = |kind| {
            format!(
                "\n[[scanner]]\nfiles = '**/*.ref'\nregex = '^{kind} ([^\\r\\n]+)'\nkind = '{kind}'\n"
            )
        };
        let rules = ["hard", "soft", "inline", "source", "editor"].map(rule).concat();
        self.write("depgraph.toml", format!("{config}{rules}"));
    }

    /// `..` is a folder of the test's own too.
    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("project").join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_depgraph"));
        command.arg("-C").arg(self.path("")).args(args.split_whitespace());
        command
    }

    pub fn run(&self, args: &str) -> Output {
        self.command(args).output().unwrap()
    }

    #[track_caller]
    pub fn json(&self, args: &str, code: i32) -> Value {
        let output = self.run(&format!("{args} --json"));
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Why it could not run.
    #[track_caller]
    pub fn refusal(&self, args: &str) -> String {
        let output = self.run(args);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Each problem as `SEVERITY CODE FILE LINE TARGET`.
    #[track_caller]
    pub fn problems(&self, code: i32) -> Vec<String> {
        rows(&self.json("check", code)["problems"], &["severity", "code", "file", "line", "target"])
    }

    #[track_caller]
    pub fn unused(&self) -> [Vec<String>; 2] {
        let json = self.json("unused", 0);
        ["unused", "unsure"].map(|list| rows(&json[list], &["path"]))
    }

    /// Each package as `NAME FILE...`.
    #[track_caller]
    pub fn plan(&self, flags: &str) -> Vec<String> {
        rows(&self.json(format!("pack --plan {flags}").trim(), 0)["packages"], &["name", "files"])
    }
}

pub type Files = BTreeMap<String, Vec<u8>>;

/// All but those in `.depgraph`.
fn files(top: &Path) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![top.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|item| item.unwrap().path()) {
            let inner = path.strip_prefix(top).unwrap().to_str().unwrap();
            if path.is_file() {
                files.insert(
                    inner.replace(std::path::MAIN_SEPARATOR, "/"),
                    fs::read(&path).unwrap(),
                );
            } else if inner != ".depgraph" {
                folders.push(path);
            }
        }
    }
    files
}

pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

/// Some fields of each object in a list, with spaces between them.
pub fn rows(list: &Value, fields: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let words = |value: &Value| {
        value.as_array().map_or_else(|| vec![word(value)], |all| all.iter().map(word).collect())
    };
    let row = |row: &Value| {
        fields.iter().flat_map(|field| words(&row[field])).collect::<Vec<_>>().join(" ")
    };
    list.as_array().unwrap().iter().map(row).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in: {text}");
}
