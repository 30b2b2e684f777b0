//! The header declares all that each release's did, and just as that did.

mod releases;

use std::collections::BTreeSet;

const HEADER: &str = include_str!("../../include/depgraph.h");

/// Each constant, type and function, with no comments or layout.
fn declarations(header: &str) -> BTreeSet<String> {
    let (mut all, mut open) = (BTreeSet::new(), String::new());
    for line in header.lines().map(|line| line.split("//").next().unwrap().trim()) {
        if line.starts_with("#define") {
            all.insert(line.to_owned());
        } else if !line.starts_with(['#', '"']) && !matches!(line, "" | "}" | "extern \"C\" {") {
            open.extend(line.split_whitespace().flat_map(|word| [word, " "]));
            if line.ends_with(';') && open.contains('{') == open.contains('}') {
                all.insert(std::mem::take(&mut open));
            }
        }
    }
    all
}

/// A descriptor may grow at its end. Nothing else may change.
fn breaks(old: &str, new: &str) -> Vec<String> {
    let old = &old.replace("DG_CALL ", "");
    // The convention that it names is the one that the functions have always had.
    let new = declarations(&new.replace("DG_CALL ", ""));
    let has_grown = |old: &String| {
        let fields = old.split_once('}').filter(|_| old.contains("{ size_t size;"));
        fields.is_some_and(|(fields, _)| new.iter().any(|new| new.starts_with(fields)))
    };
    declarations(old).difference(&new).filter(|old| !has_grown(old)).cloned().collect()
}

#[test]
fn header_keeps_every_release() {
    releases::read("depgraph.h").for_each(|old| assert_eq!(breaks(&old, HEADER), [""; 0]));
}

#[test]
fn planted_breaks_are_found_and_additions_pass() {
    let plants = [
        ("DG_ERROR_CYCLE 5", "DG_ERROR_CYCLE 6", 1),
        ("dg_graph_run(dg_graph *graph)", "dg_graph_run(dg_graph *graph, int flags)", 1),
        ("dg_graph_compact(", "dg_graph_tidy(", 1),
        ("uint32_t cost_ns;", "uint64_t cost_ns;", 1),
        ("dg_callback run;", "int first; dg_callback run;", 1),
        ("} dg_transform;", "float shear;\n} dg_transform;", 1),
        ("} dg_node_desc;", "void *last;\n} dg_node_desc;\ndg_status dg_new(void);", 0),
    ];
    for (old, new, count) in plants {
        assert!(HEADER.contains(old), "{old}");
        assert_eq!(breaks(HEADER, &HEADER.replace(old, new)).len(), count, "{new}");
    }
}
