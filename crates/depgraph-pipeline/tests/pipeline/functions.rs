//! Rules that are functions.

use depgraph_pipeline::Project;
use depgraph_pipeline::bake::{Options, Rule};

use crate::project::Folder;

/// How many steps ran, were cached and failed. A source names the file that it is to copy.
fn bake(folder: &Folder, version: &str) -> [usize; 3] {
    let follow = Rule::function("follow", version, |call| {
        let name = String::from_utf8(call.read(&call.sources()[0])?)?;
        call.write(&call.outputs()[0], "half")?;
        match &*name {
            "panic" => panic!("as asked"),
            "stray" => Ok(call.write("a.name", "")?),
            _ => Ok(call.read(&name).and_then(|bytes| call.write(&call.outputs()[0], bytes))?),
        }
    });
    let mut project = Project::open(folder.0.path()).unwrap();
    project.add_rule(follow.source("*.name").output("baked/{stem}"));
    let baked = project.bake(&Options::default(), &()).unwrap();
    [baked.ran, baked.cached, baked.failed]
}

#[test]
fn function_runs_again_when_its_version_or_what_it_read_changes() {
    let folder = Folder::of(&[("a.name", "x"), ("b.name", "y"), ("x", "1")], "y");
    assert_eq!([bake(&folder, "1"), bake(&folder, "1")], [[2, 0, 0], [0; 3]]);
    folder.write("x", "2");
    assert_eq!(
        [bake(&folder, "1"), bake(&folder, "2"), bake(&folder, "1")],
        [[1, 0, 0], [2, 0, 0], [0, 2, 0]]
    );
    assert_eq!(std::fs::read(folder.0.path().join("baked/a")).unwrap(), b"2");
}

#[test]
fn function_that_fails_panics_or_writes_elsewhere_leaves_nothing() {
    for name in ["absent", "panic", "stray"] {
        let folder = Folder::of(&[("a.name", name)], "");
        assert_eq!([bake(&folder, "1"), bake(&folder, "1")], [[0, 0, 1]; 2]);
        assert!(!folder.0.path().join("baked/a").exists());
    }
}
