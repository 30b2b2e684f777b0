//! The DOT export.

use std::{fs, process::Command};

use depgraph_capture::{Capture, to_dot};
use depgraph_core::capture::NodeKind;
use serde_json::Value;

use crate::fixture::{HOSTILE_NAMES, add, game, hostile, shown};
use crate::generated::{LARGE, nested};

/// What Graphviz draws, as its own JSON.
fn draw(capture: &Capture) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, to_dot(capture)).unwrap();
    let output = Command::new("dot").arg("-Tjson").arg(file.path()).output().expect("dot runs");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn lines_of_label(object: &Value) -> Vec<&str> {
    object["_ldraw_"].as_array().unwrap().iter().filter_map(|step| step["text"].as_str()).collect()
}

#[test]
fn groups_are_nested_clusters_and_removed_nodes_are_left_out() {
    let dot = to_dot(&game());
    let groups = r#"
  subgraph cluster_4 {
  n4 [label="physics\n[fixed step]", shape=tab, style=solid];
  n5 [label="integrate"];
  subgraph cluster_6 {
  n6 [label="joints\n[loop]", shape=tab, style=solid];
  n7 [label="axle"];
  n8 [label="wheel"];
  }
  }
"#;
    assert!(dot.contains(groups), "{dot}");
    assert!(dot.contains("n8 -> n7 [class=feedback, style=dashed"), "{dot}");
    assert!(!dot.contains("bullet"));
}

#[test]
fn a_hostile_name_stays_inside_its_label() {
    assert!(to_dot(&hostile()).contains(r#"n0 [label="</script>\""];"#));
}

#[test]
fn deep_groups_need_no_stack_and_linear_room() {
    assert!(to_dot(&nested()).len() < 100 * LARGE as usize);
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_node_edge_and_group() {
    let drawn = draw(&game());
    assert_eq!(drawn["_subgraph_cnt"], 2);
    assert_eq!(drawn["objects"].as_array().unwrap().len(), 2 + game().nodes.len() - 1);
    assert_eq!(drawn["edges"].as_array().unwrap().len(), game().edges.len());
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_hostile_names_as_text() {
    let mut capture = hostile();
    add(&mut capture, &"long".repeat(10_000), NodeKind::Node, None);
    let drawn = draw(&capture);
    for (node, name) in HOSTILE_NAMES.into_iter().enumerate() {
        assert_eq!(lines_of_label(&drawn["objects"][node]), [shown(name)]);
    }
    assert_eq!(lines_of_label(&drawn["objects"][HOSTILE_NAMES.len()]), ["long".repeat(50) + "…"]);
    assert_eq!(drawn["edges"].as_array().unwrap().len(), 1);
}
