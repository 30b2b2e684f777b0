//! A project in a temporary folder, and what a scan says of it, as lines of text.

use std::fs;

use depgraph_pipeline::{Project, Scan};
use tempfile::TempDir;

pub struct Folder(pub TempDir);

impl Folder {
    /// `empty` is a list of files, parted by spaces.
    pub fn of(files: &[(&str, &str)], empty: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| folder.write(path, text));
        empty.split_whitespace().for_each(|path| folder.write(path, ""));
        folder
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        // The fuzzer starts from these files, each with its path as its first line.
        if let Some(seeds) = std::env::var_os("DEPGRAPH_SEEDS") {
            let seed = [path.as_bytes(), b"\n", content.as_ref()].concat();
            let name = format!("{:x}", xxhash_rust::xxh3::xxh3_64(&seed));
            fs::write(std::path::Path::new(&seeds).join(name), seed).unwrap();
        }
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn ask<T>(&self, question: impl FnOnce(&Project, &Scan) -> T) -> T {
        let mut project = Project::open(self.0.path()).unwrap();
        project.set_scan_cache(false);
        question(&project, &project.scan(&()).unwrap())
    }

    /// The edges and the problems, by file and line.
    pub fn findings(&self) -> Vec<String> {
        self.ask(|_, scan| {
            let edges = scan.database().edges().map(|edge| {
                (edge.file(), edge.line(), format!("{} {}", edge.kind(), edge.to().id()))
            });
            let problems = scan.problems().iter().map(|it| {
                (&*it.file, it.line, format!("{} {} {}", it.severity, it.code, it.target))
            });
            let mut all: Vec<_> = edges.chain(problems).collect();
            all.sort();
            all.iter().map(|(file, line, what)| format!("{file}:{line} {}", what.trim())).collect()
        })
    }

    #[track_caller]
    pub fn finds(&self, expected: &str) {
        assert_eq!(self.findings(), lines(expected));
    }

    pub fn roots(&self) -> Vec<String> {
        self.ask(|_, scan| scan.database().roots().map(|root| root.id().to_owned()).collect())
    }

    /// The unused files and the unsure ones, each parted by spaces.
    pub fn unused(&self) -> [String; 2] {
        self.ask(|_, scan| {
            let dead = scan.unused(&[]).unwrap();
            [dead.unused, dead.unsure].map(|list| words(list.iter().map(|file| file.path)))
        })
    }

    pub fn shipped(&self) -> String {
        self.ask(|_, scan| {
            let plan = scan.plan(&[], &[], &Default::default()).unwrap().plan;
            words(plan.packages[0].files.iter().map(|asset| asset.id()))
        })
    }

    /// The line and the message of the only problem.
    #[track_caller]
    pub fn problem(&self) -> (u32, String) {
        let problems = self.ask(|_, scan| scan.problems().to_vec());
        assert_eq!(problems.len(), 1, "{problems:?}");
        (problems[0].line, problems[0].message.clone())
    }
}

fn words<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
}

pub fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

pub fn glb(json: &str, rest: &[u8]) -> Vec<u8> {
    let words = [2, 20 + json.len() + rest.len(), json.len()].map(|n| (n as u32).to_le_bytes());
    [b"glTF", words.as_flattened(), b"JSON", json.as_bytes(), rest].concat()
}
