//! What a builder keeps and refuses, and patterns.

use depgraph_assets::{DatabaseBuilder, EdgeKind, ErrorKind, Pattern, Variant};

use crate::{builder, database, written};

#[test]
fn an_edge_to_a_missing_asset_is_refused_until_that_is_added() {
    let mut builder = builder("game");
    builder.edge("game", "hero", EdgeKind::Hard);
    let error = builder.build().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
    assert_eq!(error.to_string(), "the edge from `game` to `hero`: no asset is named `hero`");
    builder.asset("hero");
    assert_eq!(written(builder.build().unwrap().edges()), "game hard hero");
}

#[test]
fn an_empty_id_and_a_variant_of_nothing_are_refused() {
    let faults: [fn(&mut DatabaseBuilder); 3] = [
        |builder| _ = builder.asset(""),
        |builder| _ = builder.edge("a", "b", EdgeKind::Variant),
        |builder| _ = builder.variant("a", &Variant::new(), "b"),
    ];
    for fault in faults {
        let mut builder = builder("a; b");
        fault(&mut builder);
        assert_eq!(builder.build().unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn of_equal_edges_the_first_with_a_line_is_kept_and_one_to_itself_is_dropped() {
    let mut builder = builder("a hard a; a hard b; a soft b");
    builder.edge("a", "b", EdgeKind::Hard).at("a.meta", 9);
    builder.edge("a", "b", EdgeKind::Hard).at("a.meta", 4);
    let database = builder.build().unwrap();
    let kept: Vec<_> = database.edges().map(|it| (it.kind(), it.file(), it.line())).collect();
    assert_eq!(kept, [(EdgeKind::Hard, "a.meta", 4), (EdgeKind::Soft, "a", 0)]);
}

#[test]
fn an_empty_database_answers() {
    let database = database("");
    assert!(database.get("").is_none() && database.hard_cycles().is_empty());
    assert_eq!(database.used(database.roots()).assets().count(), 0);
    assert!(database.plan(&[]).unwrap().packages.is_empty());
}

#[test]
fn patterns_select_by_folder_and_by_character() {
    let database = database("!a; [x]; a; a/b; a/b/c; a/z; a/é; a/ü; a/語; a0; ab");
    for (pattern, expected) in [
        ("a/*", "a/b a/z a/é a/ü a/語"),
        ("a/b/**", "a/b/c"),
        ("**/c", "a/b/c"),
        ("a{0,b}", "a0 ab"),
        ("a/?", "a/b a/z a/é a/ü a/語"),
        ("a/[à-ï]", "a/é"),
        ("a/[!éb]", "a/z a/ü a/語"),
        ("!*", "!a"),
        ("[x]", "[x]"),
    ] {
        let ids: Vec<_> = database.select(pattern).unwrap().iter().map(|it| it.id()).collect();
        assert_eq!(ids.join(" "), expected, "{pattern}");
    }
    assert_eq!(database.select("a/??").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(Pattern::new("a/{b").unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn an_escaped_name_matches_only_itself() {
    let names = ["a*", "ab", "a?", "[ab]", "a", "{a,b}", "!a", "a\\n", "a\n", "é[1]"];
    for name in names {
        let pattern = Pattern::new(&Pattern::escape(name)).unwrap();
        assert_eq!(names.into_iter().filter(|it| pattern.matches(it)).collect::<Vec<_>>(), [name]);
    }
}
