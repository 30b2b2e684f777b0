//! Real projects, against the references that their engines and other tools find.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

use crate::project::{Project, rows};

const GODOT: [&str; 3] = ["godot3-platformer", "godot4-rpg", "godot4-translation"];
const UNITY: &str = "unity-mirror-examples";
const OTHERS: [&str; 2] = ["loose-formats", "tiled-sticker-knight"];

type Set = BTreeSet<String>;

struct Real {
    name: &'static str,
    project: Project,
    expected: Value,
}

impl Real {
    fn new(name: &'static str) -> Self {
        let corpus = env::var_os("DEPGRAPH_CORPUS").expect("DEPGRAPH_CORPUS is not set");
        let projects = PathBuf::from(corpus).join("projects");
        let expected = fs::read(projects.join(format!("{name}.expected.json"))).unwrap();
        let project = Project::copy_of(&projects.join(name));
        Self { name, project, expected: serde_json::from_slice(&expected).unwrap() }
    }

    fn all() -> impl Iterator<Item = Self> {
        GODOT.into_iter().chain(OTHERS).chain([UNITY]).map(Self::new)
    }

    /// Some fields of the rows of those of the lists that this project has.
    fn rows(&self, lists: &[&str], fields: &[&str]) -> Set {
        let lists = lists.iter().filter_map(|list| self.expected.get(list));
        lists.flat_map(|list| rows(list, fields)).collect()
    }

    fn paths(&self, list: &str) -> Set {
        serde_json::from_value(self.expected[list].clone()).unwrap()
    }

    fn edges(&self, fields: &[&str]) -> Set {
        rows(&self.project.json("scan", 0)["edges"], fields).into_iter().collect()
    }

    fn unused(&self) -> [Set; 2] {
        let roots: String = self.paths("roots").iter().map(|it| format!(" --root {it}")).collect();
        let json = self.project.json(&format!("unused{roots}"), 0);
        ["unused", "unsure"].map(|list| rows(&json[list], &["path"]).into_iter().collect())
    }

    /// `list`, less what is never listed or is reached in ways that the list leaves out.
    fn dead(&self, list: &str) -> Set {
        let reached = self.rows(&["editor_edges", "binary_edges"], &["to"]);
        let mut dead = &self.paths(list) - &reached;
        dead.retain(|path| !path.to_lowercase().contains("/readme."));
        dead
    }

    /// One project's settings list these as files to take texts from.
    fn named_for_translators(&self) -> Set {
        let files = ["translation_demo_po.tscn", "translation_po.gd"].map(String::from);
        files.into_iter().filter(|_| self.name == "godot4-translation").collect()
    }

    /// The corpus's scripts are empty. This gives them the references that the real ones had.
    fn write_scripts(&self) {
        let mut lines = BTreeSet::new();
        for edge in self.expected["script_edges"].as_array().unwrap() {
            let [from, to, how, raw] =
                ["from", "to", "how", "raw"].map(|key| edge[key].as_str().unwrap());
            let expression = match how {
                "class_name use" => {
                    lines.insert((to, format!("class_name {raw}\n")));
                    format!("{raw}.new()")
                }
                "change_scene" => format!("get_tree().change_scene(\"{raw}\")"),
                "string" => format!("\"{raw}\""),
                function => format!("{function}(\"{raw}\")"),
            };
            lines.insert((from, format!("var v{} = {expression}\n", lines.len())));
        }
        for (script, line) in lines {
            self.project.write(script, self.project.read(script) + &line);
        }
    }
}

#[test]
#[ignore = "needs the corpus, in DEPGRAPH_CORPUS"]
fn scan_finds_the_expected_pairs_and_no_others() {
    for real in Real::all() {
        let pair = ["from", "to"];
        let (found, expected) = (real.edges(&pair), real.rows(&["edges"], &pair));
        let allowed = &expected | &real.rows(&["editor_edges", "binary_edges"], &pair);
        assert_eq!([&expected - &found, &found - &allowed], [Set::new(), Set::new()]);
    }
}

#[test]
#[ignore = "needs the corpus, in DEPGRAPH_CORPUS"]
fn check_reports_the_broken_references_and_no_others() {
    for real in Real::all() {
        let (severity, broken) = match real.name {
            UNITY => ("warning", real.rows(&["broken"], &["from", "to"])),
            _ => ("error", real.rows(&["broken"], &["from", "to"])),
        };
        let json = real.project.json("check", (severity == "error" && !broken.is_empty()).into());
        let found = rows(&json["problems"], &["severity", "code", "file", "target"]);
        let found: Set = found.into_iter().filter(|it| !it.starts_with("warning hard-")).collect();
        let expected = broken.iter().map(|row| format!("{severity} missing-reference {row}"));
        assert_eq!(found, expected.collect(), "{}", real.name);
    }
}

#[test]
#[ignore = "needs the corpus, in DEPGRAPH_CORPUS"]
fn unused_and_unsure_are_what_is_unreachable() {
    for real in Real::all() {
        let [unused, unsure] = real.unused();
        assert_eq!(&unused | &unsure, real.dead("unreachable"), "{}", real.name);
        if real.name == UNITY {
            assert_eq!(unused.iter().filter(|path| path.ends_with(".prefab")).count(), 3);
            assert!(unused.is_disjoint(&real.paths("unreachable_but_do_not_delete")));
        } else {
            assert_eq!(unsure, real.named_for_translators(), "{}", real.name);
        }
    }
}

#[test]
#[ignore = "needs the corpus, in DEPGRAPH_CORPUS"]
fn scripts_add_their_edges_and_keep_their_targets() {
    for real in GODOT.map(Real::new) {
        let fields = ["from", "to", "kind"];
        let before = real.edges(&fields);
        real.write_scripts();
        assert_eq!(&real.edges(&fields) - &before, real.rows(&["script_edges"], &fields));
        let [unused, unsure] = real.unused();
        assert_eq!(&unused | &unsure, real.dead("unreachable_with_scripts"));
        assert!(unsure.is_subset(&real.named_for_translators()));
    }
}

#[test]
#[ignore = "needs the corpus, in DEPGRAPH_CORPUS"]
fn package_holds_all_that_godot_exports_and_the_dialogue_that_it_forgets() {
    let real = Real::new("godot4-rpg");
    real.write_scripts();
    let plan = real.project.json("pack --plan", 0);
    let set = |list: &Value| serde_json::from_value::<Set>(list.clone()).unwrap();
    let (ours, theirs) =
        (set(&plan["packages"][0]["files"]), set(&real.expected["engine_export"]["files"]));
    assert_eq!(&theirs - &ours, Set::new());
    assert_eq!((&ours - &theirs).iter().filter(|path| path.ends_with(".json")).count(), 4);
}

#[test]
#[ignore = "needs the corpus, in DEPGRAPH_CORPUS"]
fn files_as_windows_saves_them_give_the_same_answers() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encodings: [fn(&str) -> Vec<u8>; 2] = [|text| text.into(), utf16];
    for real in Real::all() {
        let answers = || (real.edges(&["from", "to", "kind", "file", "line"]), real.unused());
        let clean = answers();
        let texts = real.project.files().into_iter().filter_map(|(path, bytes)| {
            let is_text = |text: &String| !text.is_empty() && !text.contains('\0');
            Some((path, String::from_utf8(bytes).ok().filter(is_text)?))
        });
        let texts: Vec<_> = texts.collect();
        for encode in encodings {
            for (path, text) in &texts {
                let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
                real.project.write(path, encode(&format!("\u{feff}{}\r\n", lines.join("\r\n"))));
            }
            assert_eq!(answers(), clean, "{}", real.name);
        }
    }
}
