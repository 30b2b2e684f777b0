//! cbindgen writes all constants, then all types, then all functions. A manual goes by topic.

use std::{fs, path::Path};

/// Each title, and the modules whose items it holds, in their order.
const CHAPTERS: [(&str, &str); 19] = [
    ("Statuses and ids", "types/status boundary/string types/ids"),
    ("Graphs and frames", "graph/host graph/frames scene/attaching"),
    ("Editing a graph", "graph/access graph/edit_types graph/editing"),
    ("Inside a node", "graph/context scene/lending"),
    ("Edits from inside a node", "graph/queueing scene/queueing"),
    ("Sets, events and time", "graph/sets graph/events graph/time"),
    ("Rollback", "graph/rollback"),
    ("Threads", "graph/jobs scene/jobs"),
    ("Scenes", "scene/hierarchy"),
    ("Transforms", "scene/transforms scene/export scene/parts"),
    ("Constraints", "scene/constraint"),
    (
        "Drawing",
        "scene/drawing/state scene/drawing/geometry scene/drawing/drawable scene/drawing/view",
    ),
    ("The grid", "grid/desc grid/mod"),
    ("glTF", "scene/model"),
    ("Debugging", "graph/audit graph/history graph/capture"),
    ("The asset database", "assets/types assets/builder assets/database assets/query"),
    ("What ships", "assets/reach assets/plan assets/overlap"),
    ("Streaming", "assets/loader assets/holding"),
    ("Memory", "boundary/allocator"),
];

/// A declaration with its comment.
struct Item<'a> {
    text: &'a str,
    name: &'a str,
    /// The words of its code.
    words: Vec<&'a str>,
}

impl<'a> Item<'a> {
    fn new(text: &'a str) -> Self {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let words: Vec<_> = words.filter(|word| word.to_lowercase().starts_with("dg_")).collect();
        let is_called = |word: &&&str| {
            text.lines().filter(|it| !it.starts_with("//")).any(|line| {
                !line.starts_with(' ')
                    && (line.contains(&format!("{word}(")) || line.contains(&format!("(*{word})")))
            })
        };
        let name = words.iter().find(is_called).unwrap_or(&words[0]);
        Self { text, name, words }
    }

    fn place_in(&self, source: &str) -> Option<usize> {
        let name = self.name;
        let forms = [
            format!("fn {name}("),
            format!("struct {name} "),
            format!("struct {name}("),
            format!("const {name}:"),
            format!("type {name} "),
        ];
        forms.iter().find_map(|form| source.find(form))
    }
}

/// Writes the types that an item uses before it.
fn write(name: &str, items: &mut Vec<Item>, out: &mut String) {
    let Some(at) = items.iter().position(|item| item.name == name) else { return };
    let Item { text, words, .. } = items.remove(at);
    words.iter().for_each(|word| write(word, items, out));
    let follows_constant = out.lines().last().is_some_and(|line| line.starts_with("#define"));
    let is_constant = text.lines().last().unwrap().starts_with("#define");
    out.extend([if follows_constant && is_constant { "" } else { "\n" }, text, "\n"]);
}

pub fn arrange(header: &str, folder: &Path) -> String {
    let (head, body) = header.split_once("#include <stdint.h>\n").unwrap();
    let blocks = body.split("\n\n").map(str::trim);
    let blocks = blocks.filter(|block| !["#if", "#endif"].iter().any(|it| block.starts_with(it)));
    let mut items: Vec<_> = blocks.filter(|block| !block.is_empty()).map(Item::new).collect();
    let (mut contents, mut chapters) = (String::new(), String::new());
    for (number, (title, modules)) in (1..).zip(CHAPTERS) {
        contents += &format!("// {number:>2}. {title}\n");
        chapters += &format!("\n// {:=<97}\n", format!("== {number}. {title} "));
        for module in modules.split(' ') {
            let source = fs::read_to_string(folder.join(format!("src/{module}.rs"))).unwrap();
            let mut own: Vec<_> =
                items.iter().filter_map(|it| Some((it.place_in(&source)?, it.name))).collect();
            own.sort_unstable();
            own.iter().for_each(|(_, name)| write(name, &mut items, &mut chapters));
        }
    }
    let left: Vec<_> = items.iter().map(|item| item.name).collect();
    assert!(left.is_empty(), "no chapter holds {left:?}");
    let head =
        head.replace("\n\n#ifndef", &format!("\n//\n// The chapters:\n//\n{contents}\n#ifndef"));
    let in_cpp = |line| format!("\n#ifdef __cplusplus\n{line}\n#endif\n");
    let (open, close) = (in_cpp("extern \"C\" {"), in_cpp("}"));
    format!("{head}#include <stdint.h>\n{open}{chapters}{close}\n#endif  // DEPGRAPH_H\n")
}
