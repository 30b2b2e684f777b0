//! What each release stored still opens, and what it printed is still printed. See `compat`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::project::{Project, repository};

fn stored() -> impl Iterator<Item = Project> {
    let releases = fs::read_dir(repository().join("compat")).unwrap();
    let folders: Vec<_> =
        releases.map(|it| it.unwrap().path().join("stored")).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    folders.into_iter().map(|folder| {
        let project = Project::copy_of(&folder);
        fs::rename(project.path("state"), project.path(".depgraph")).unwrap();
        fs::set_permissions(project.path("tool"), PermissionsExt::from_mode(0o755)).unwrap();
        project
    })
}

/// Objects may have gained fields, and messages are for people.
fn is_kept(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, old)| {
            new.get(key).is_some_and(|new| key == "message" || is_kept(old, new))
        }),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn commands_print_what_they_did_on_what_was_stored() {
    for project in stored() {
        project.json("bake", 0);
        for file in fs::read_dir(project.path("printed")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            let [args, json, code] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
            let new = project.json(args, code.parse().unwrap());
            assert!(is_kept(&serde_json::from_str(json).unwrap(), &new), "{args}:\n{json}\n{new}");
        }
    }
}

#[test]
fn stored_project_carries_on_with_nothing_lost_and_the_stored_database_is_its_own() {
    for project in stored() {
        let before = project.files();
        project.json("bake", 0);
        assert_eq!(project.files(), before);
        project.json("scan -o ../new.db", 0);
        assert_eq!(project.json("diff assets.db ../new.db", 0)["patch_bytes"], 0);
    }
}

#[test]
fn stored_state_knows_its_outputs_and_gives_up_what_it_had_replaced() {
    for project in stored() {
        project.write(".depgraph/replaced/baked/mine", "the only copy");
        assert_eq!(project.json("clean", 0)["removed"], 4);
        assert_eq!(project.read("depgraph-set-aside/baked/mine"), "the only copy");
    }
}

#[test]
fn planted_breaks_are_found() {
    let old = json!({"load": [{"id": "a"}]});
    for new in
        [json!({"files": [{"id": "a"}]}), json!({"load": [{"id": "b"}]}), json!({"load": []})]
    {
        assert!(!is_kept(&old, &new) && is_kept(&old, &json!({"load": [{"id": "a", "more": 1}]})));
    }
    // To the sample, another version in its head is like a reader that has dropped its own.
    let project = stored().next().unwrap();
    let mut journal = fs::read(project.path(".depgraph/bake")).unwrap();
    journal["depgraph bake ".len()] = b'0';
    project.write(".depgraph/bake", journal);
    assert_eq!(project.json("clean", 0)["removed"], 0);
}
