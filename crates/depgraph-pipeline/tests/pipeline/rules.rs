//! The config's `[[scanner]]` rules.

use depgraph_pipeline::Project;

use crate::project::Folder;

fn with_rule(rule: &str, files: &[(&str, &str)], empty: &str) -> Folder {
    let folder = Folder::of(files, empty);
    folder.write("depgraph.toml", format!("[[scanner]]\n{}", rule.replace("; ", "\n")));
    folder
}

#[test]
fn the_manual_s_rules_do_what_it_says() {
    let manual = include_str!("../../../../docs/formats.md");
    let config = manual.split_once("```toml").unwrap().1.split_once("```").unwrap().0;
    let files = [
        ("depgraph.toml", config),
        ("data/chest.yaml", "mesh: ../models/chest.bin\ntextures: {albedo: a.png}"),
        ("data/loot/a.json", r#"{"drops": [{"item": "sword"}, {"item": "gem_*"}]}"#),
        ("data/loot/README.md", "Loot tables."),
        ("data/items/sword.json", "{}"),
        ("data/items/gem_red.json", "{}"),
        ("data/items/shield.json", "{}"),
        ("door.lua", "\nplay(\"door/open\")"),
    ];
    Folder::of(&files, "models/chest.bin data/a.png audio/door/open.wav").finds(
        "data/chest.yaml:1 hard models/chest.bin
         data/chest.yaml:2 hard data/a.png
         data/loot/a.json:1 soft data/items/gem_red.json
         data/loot/a.json:1 soft data/items/sword.json
         door.lua:2 soft audio/door/open.wav",
    );
}

#[test]
fn one_key_means_the_same_in_every_format() {
    let files = [
        (
            "d/a.json",
            "{\"item\": 0, \"x\": [1e3, true, \"-2\"], \"drops\": [{\"item\": [\n\"a\",\n7]}]}",
        ),
        (
            "d/a.jsonc",
            "{\"drops\": { // \"item\": 0\n\"item\": [\"a\", /* \"b\",\n */ 7,], \"x\": \"//\",}}",
        ),
        ("d/a.toml", "item = 0\ndrops = [{item = 'a'},\n{item = 7}, {item = ''}]"),
        ("d/a.xml", "<r item='0'><drops\nn:item='a'>\n<item> &#55; </item></drops></r>"),
        ("d/a.yml", "drops:\n- item: a\n- item: [7, ~, null]\n- item:\n---\nitem: 0"),
    ];
    let folder = with_rule(
        "files = 'd'; keys = 'drops/item'; path = 'i/{value}.png'",
        &files,
        "i/a.png i/7.png",
    );
    let expected = files.map(|(name, _)| format!("{name}:2 hard i/a.png\n{name}:3 hard i/7.png\n"));
    folder.finds(&expected.concat());
}

#[test]
fn keys_match_at_any_depth_unless_they_start_from_the_top() {
    let text = r#"{"icon": "a", "in": {"icon": "b", "hit_sound": "c", "x/y": "d", "more": {"icon": "e"}}}"#;
    let cases = [
        ("icon", "abe"),
        ("/icon", "a"),
        ("in/icon", "b"),
        ("*_sound", "c"),
        ("in/*", "bcd"),
        ("/*/*/icon", "e"),
    ];
    for (key, names) in cases {
        let folder = with_rule(
            &format!("files = 'f.json'; keys = '{key}'"),
            &[("f.json", text)],
            "a b c d e",
        );
        let found: String =
            folder.findings().iter().map(|line| &line["f.json:1 hard ".len()..]).collect();
        assert_eq!(found, names, "{key}");
    }
}

#[test]
fn yaml_aliases_and_merges_are_followed() {
    let text = "one: &one a\nbase: &base {icon: b, in: {icon: no}}\nlist: &list [c, d]\n\
                units:\n- icon: *one\n- <<: *base\n- icon: *list\n- *base";
    with_rule("files = 'f.yaml'; keys = 'units/icon'", &[("f.yaml", text)], "a b c d")
        .finds("f.yaml:1 hard a\nf.yaml:2 hard b\nf.yaml:3 hard c\nf.yaml:3 hard d");
}

#[test]
fn a_path_starts_from_the_file_the_project_or_a_folder() {
    let cases = [
        ("'{dir}/{value}'", "hard d/a"),
        ("'{value}'", "hard a"),
        (r"'art\{value}.png'", "hard art/a.png"),
        ("'{dir}/{stem}/{value}'", "hard d/f/a"),
        ("['no/{value}', '{value}', 'd/{value}']", "hard a"),
        ("['no/{value}', 'nor/{value}']", "error missing-reference no/a"),
        ("'../{value}'", "error outside-project ../a"),
        ("'no/{value}'; optional = true", ""),
        ("'{value}'; kind = 'source'", "source a"),
    ];
    for (path, found) in cases {
        let rule = format!("files = '**/*.unit'; format = 'toml'; keys = 'k'; path = {path}");
        let folder = with_rule(&rule, &[("d/f.unit", "k = 'a'")], "a d/a d/f/a art/a.png");
        assert_eq!(folder.findings().concat().trim_start_matches("d/f.unit:1 "), found);
    }
}

#[test]
fn values_are_patterns_only_on_request_and_the_file_s_folder_never_is() {
    let (rule, files) =
        ("files = '**/*.txt'; regex = '.+'", [("d[1]/f.txt", "a[12]\n../{x,y}\nb*\nc[")]);
    let others = "d[1]/a1 d[1]/a[12] d1/a1 x";
    with_rule(&format!("{rule}; patterns = true"), &files, others).finds(
        r"d[1]/f.txt:1 hard d[1]/a1
          d[1]/f.txt:2 hard x
          d[1]/f.txt:3 error missing-reference d\[1\]/b*
          d[1]/f.txt:4 error unreadable",
    );
    assert_eq!(with_rule(rule, &files, others).findings()[0], "d[1]/f.txt:1 hard d[1]/a[12]");
}

#[test]
fn a_regex_picks_from_values_when_the_file_has_keys_or_a_format() {
    let files =
        [("f.json", "{\"a\": \"see res:\\/\\/x and @y\",\n\"b\": \"res://z\", \"res://no\": 1}")];
    let rule = r"files = 'f.json'; regex = 'res://(\w+)|@(\w+)'";
    with_rule(&format!("{rule}; keys = 'a'"), &files, "x y z")
        .finds("f.json:1 hard x\nf.json:1 hard y");
    with_rule(&format!("{rule}; format = 'json'"), &files, "x y z")
        .finds("f.json:1 hard x\nf.json:1 hard y\nf.json:2 hard z");
}

#[test]
fn a_file_of_no_known_format_asks_for_one() {
    let (_, message) = with_rule("files = '*.unit'; keys = 'a'", &[], "f.unit").problem();
    assert!(message.contains("`format`"), "{message}");
}

#[test]
fn json_with_comments_is_told_its_format() {
    for (text, is_told) in [("// a\n{}", true), ("[1,]", true), ("[1", false)] {
        let (_, message) =
            with_rule("files = '*.json'; keys = 'a'", &[("f.json", text)], "").problem();
        assert_eq!(message.contains("jsonc"), is_told, "{message}");
    }
}

#[test]
fn a_rule_that_makes_no_sense_is_refused_with_its_line() {
    let cases = [
        ("files = 'a'", "needs `keys`, a `regex` or both"),
        ("keys = 'a'", "missing field `files`"),
        ("files = []; keys = 'a'", "the list is empty"),
        ("files = 'a'; key = 'a'", "unknown field `key`"),
        ("files = 'a'; keys = 'a//b'", "empty part"),
        ("files = 'a'; keys = 'a'; format = 'text'", "text has no `keys`"),
        ("files = 'a'; keys = 'a'; format = 'ini'", "unknown variant `ini`"),
        ("files = 'a'; regex = '(a'", "bad regex `(a`: unclosed group"),
        ("files = 'a'; keys = 'a'; path = 'art/'", "has no `{value}`"),
        ("files = 'a'; keys = 'a'; path = '{id}/{value}'", "has `{id}`"),
        ("files = 'a'; keys = 'a'; kind = 'variant'", "[variants]"),
    ];
    for (rule, cause) in cases {
        let folder = with_rule(&format!("files = 'z'; keys = 'z'; [[scanner]]; {rule}"), &[], "");
        let message = Project::open(folder.0.path()).err().unwrap().to_string();
        let line: u32 = message.split(':').nth(1).unwrap().parse().unwrap();
        assert!(message.contains(cause) && (4..=7).contains(&line), "{message}");
    }
}

#[test]
fn key_that_no_file_has_is_a_warning() {
    let config = "\n[[scanner]]\nfiles = '*.json'\nkeys = ['icon', 'textrue']\n";
    let files = [("depgraph.toml", config), ("a.json", "{\"icon\": \"\"}"), ("b.json", "{}")];
    Folder::of(&files, "").finds("depgraph.toml:2 warning idle-key textrue");
    let damaged = [files[0], files[1], ("b.json", "{\"textrue\"")];
    Folder::of(&damaged, "").finds("b.json:1 error unreadable");
}
