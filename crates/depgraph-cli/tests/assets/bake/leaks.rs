//! What was made from banned content cannot ship, by any route.

use super::{COPY, rule};
use crate::project::{Project, rows};

const BANS: [(&str, &str); 2] = [
    ("roots = ['baked/last']\nforbid = ['cut']\n", "is forbidden by `cut`"),
    (
        "[[package]]\nname = 'base'\nroots = ['baked/last']\n\
         [[package]]\nname = 'next'\nroots = ['cut']\nreleased = false\n",
        "belongs to the unreleased package `next`",
    ),
];

/// The first rule makes `baked/first` from `cut/boss`, and a second makes what ships from that.
#[track_caller]
fn is_stopped(first: &str, prepare: impl Fn(&Project)) {
    for (ban, reason) in BANS {
        let config = format!("{ban}{first}{}", rule("last", "baked/first", "baked/last", COPY, ""));
        let project = Project::new(&config, &[("cut/boss", "secret"), ("a.ref", "")]);
        prepare(&project);
        // The second time, the steps come from the cache.
        for _ in 0..2 {
            project.bake("");
            assert!(project.read("baked/last").contains("secret"));
            let messages = rows(&project.json("pack", 1)["problems"], &["message"]).concat();
            assert!(messages.contains("cut/boss") && messages.contains(reason), "{messages}");
            assert!(!project.has("packages/base") && !project.has("packages/game"));
            project.remove("baked");
        }
    }
}

fn first(script: &str, more: &str) -> String {
    rule("first", "a.ref", "baked/first", script, more)
}

#[test]
fn declared_routes_are_closed() {
    let script = "cat cut/boss >$2";
    is_stopped(&first(script, "inputs = ['cut/*']"), |_| {});
    is_stopped(
        &first(&format!("{script}; echo a: cut/boss >baked/d"), "depfile = 'baked/d'"),
        |_| {},
    );
    is_stopped(&first(script, ""), |it| it.write("a.ref", "source cut/boss"));
    let gather = "[[rule]]\nname = 'first'\nsources = ['a.ref', 'cut/*']\ngather = true\n\
        outputs = ['baked/first']\ncommand = ['sh', '-c', 'cat \"$@\" >$0', '{output}', '{sources}']\n";
    is_stopped(gather, |_| {});
}

#[test]
#[cfg(target_os = "linux")]
fn routes_that_only_a_run_shows_are_closed() {
    is_stopped(&first("cd cut; cat b* >../$2", ""), |_| {});
    for (link, target, read) in
        [("link", "cut/boss", "link"), ("../way", "project/cut", "../way/boss")]
    {
        is_stopped(&first(&format!("cat {read} >$2"), ""), |project| {
            std::os::unix::fs::symlink(target, project.path(link)).unwrap();
        });
    }
}

#[test]
fn database_that_names_banned_content_does_not_ship() {
    let project = Project::new("roots = ['a']\nforbid = ['cut']\n", &[("a", ""), ("cut/boss", "")]);
    project.json("scan -o assets.db", 0);
    assert_eq!(
        rows(&project.json("pack --root assets.db", 1)["problems"], &["target"]),
        ["assets.db"]
    );
}
