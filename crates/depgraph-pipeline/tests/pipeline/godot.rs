//! Godot projects.

use crate::project::Folder;

const SETTINGS: (&str, &str) =
    ("project.godot", "config_version=5\n[application]\nrun/main_scene=\"res://main.tscn\"\n");

/// With a scene that needs these, on its second line and after.
fn scene(paths: &[&str]) -> String {
    let tag = |(id, path)| format!("[ext_resource path=\"res://{path}\" id=\"{id}\"]\n");
    format!("[gd_scene format=3]\n{}", paths.iter().enumerate().map(tag).collect::<String>())
}

/// Its main scene needs `needs`.
fn game(needs: &[&str], files: &[(&str, &str)], empty: &str) -> Folder {
    Folder::of(&[&[SETTINGS, ("main.tscn", &scene(needs))], files].concat(), empty)
}

/// Something of each file that Godot has.
pub const FILES: [(&str, &str); 9] = [
    (
        "project.godot",
        "; res://dead.png\nconfig_version=5\n[application]\nrun/main_scene=\"uid://m\"\n\
         [autoload]\nSound=\"*uid://s\"\n[internationalization]\nlocale/translation_remaps={\n\
         \"res://é.png\": PackedStringArray(\"res://es.png:es\")\n}\n\
         locale/translations=PackedStringArray(\"res://text.es.translation\")\n\
         [locale]\ntranslations=PackedStringArray(\"res://godot3.po\")\n",
    ),
    (
        "a/main.tscn",
        "[gd_scene format=3 uid=\"uid://m\"]\n\
         [ext_resource uid=\"uid://i\" path=\"res://dead.png\" id=\"1\"]\n\
         [ext_resource uid=\"uid://unknown\" path=\"../look.tres\" id=\"2\"]\n\
         [sub_resource type=\"GDScript\" id=\"3\"]\nscript/source = \"extends Node\n\
         var a = preload(\\\"res://inline.png\\\")\n\"\n[node name=\"a\" type=\"Node\"]\n\
         talk = \"res://talk.json\"\n[node name=\"b\" instance_placeholder=\"res://later.res\"]\n",
    ),
    (
        "look.tres",
        "[gd_resource format=3]\n[resource]\ncode = \"shader_type spatial;\n\
         #include \\\"res://a/fog.gdshaderinc\\\"\"\n",
    ),
    ("a/fog.gdshaderinc", "// #include \"dead.png\"\n#include \"noise.gdshaderinc\"\n"),
    ("talk.json", "{\n\"face\": \"res:\\/\\/face.png\"}\n"),
    (
        "é.png.import",
        "[remap]\nuid=\"uid://i\"\n[deps]\ndest_files=[\"res://.godot/imported/a\"]\n",
    ),
    ("text.csv.import", "[deps]\nfiles=[\"res://text.es.translation\"]\n"),
    (
        "sound.gd",
        "extends \"base.gd\"\n# load(\"res://dead.png\")\nvar a = load('res://hum.ogg')\n",
    ),
    ("sound.gd.uid", "uid://s\n"),
];

pub fn whole() -> Folder {
    let empty = "é.png es.png dead.png inline.png face.png hum.ogg base.gd text.csv";
    let folder = Folder::of(&FILES, &format!("{empty} a/noise.gdshaderinc"));
    folder.write("later.res", binary(&["res://face.png"], "res://hum.ogg"));
    folder
}

/// As Godot 4 saves a resource that needs some files and has a string property.
pub fn binary(needs: &[&str], property: &str) -> Vec<u8> {
    let number = |number: usize| (number as u32).to_le_bytes().to_vec();
    let string = |text: &str| [number(text.len() + 1), text.into(), vec![0]].concat();
    let mut bytes = b"RSRC".to_vec();
    bytes.extend([0, 0, 4, 3, 6].into_iter().flat_map(number));
    bytes.extend([string("Resource"), vec![0; 8], number(3), vec![0xff; 8], vec![0; 44]].concat());
    bytes.extend([number(1), string("sound"), number(needs.len())].concat());
    for path in needs {
        bytes.extend([string("Resource"), string(path), vec![0xff; 8]].concat());
    }
    bytes.extend([number(1), string("local://1"), vec![0; 8], string("Resource")].concat());
    bytes.extend([number(1), number(0), number(5), string(property), b"RSRC".to_vec()].concat());
    bytes
}

#[test]
fn every_way_to_name_a_file_gives_its_kind_and_line() {
    let folder = whole();
    folder.finds(
        "a/fog.gdshaderinc:2 hard a/noise.gdshaderinc
         a/main.tscn:2 hard é.png
         a/main.tscn:3 hard look.tres
         a/main.tscn:6 hard inline.png
         a/main.tscn:9 soft talk.json
         a/main.tscn:10 soft later.res
         later.res:0 hard face.png
         later.res:0 soft hum.ogg
         look.tres:4 hard a/fog.gdshaderinc
         project.godot:4 hard a/main.tscn
         project.godot:6 hard sound.gd
         project.godot:9 variant es.png
         project.godot:11 hard text.es.translation
         sound.gd:1 hard base.gd
         sound.gd:3 soft hum.ogg
         talk.json:2 soft face.png
         text.csv.import:2 source text.csv",
    );
    assert_eq!(folder.unused(), ["", "dead.png"]);
}

#[test]
fn class_that_is_only_named_ships_and_so_does_what_is_preloaded() {
    let user = "var a: Sword\nconst X = preload(\"res://x.tres\")\nvar b = a.Shield # Shield\n";
    let files = [
        ("user.gd", user),
        ("sword.gd", "class_name Sword extends Node\n"),
        ("shield.gd", "class_name Shield\n"),
        ("x.tres", "[gd_resource format=3]\n"),
    ];
    let folder = game(&["user.gd"], &files, "");
    assert_eq!(folder.shipped(), "main.tscn project.godot sword.gd user.gd x.tres");
    assert_eq!(folder.unused(), ["shield.gd", ""]);
}

#[test]
fn built_path_makes_only_its_matches_unsure() {
    for call in [
        r#"load("res://items/item_" + str(n) + ".png")"#,
        r#"load("res://items/item_%d.png" % n)"#,
        r#"load("res://items/item_{n}.png".format({"n": n}))"#,
        r#"load(ITEMS + "item_" + n + ".png")"#,
    ] {
        let script = format!("const ITEMS = \"res://items/\"\nvar a = {call}\n");
        let script =
            if call.contains("ITEMS") { &script } else { script.split_once('\n').unwrap().1 };
        let folder = game(&["a.gd"], &[("a.gd", script)], "items/item_1.png item_2.png");
        assert_eq!(folder.unused(), ["item_2.png", "items/item_1.png"], "{call}");
        assert!(folder.findings().iter().any(|it| it.contains("warning built-path")), "{call}");
    }
}

#[test]
fn wrong_case_is_an_error_that_names_the_real_path() {
    let folder = game(&["Prefabs/P.tscn"], &[("prefabs/P.tscn", &scene(&[]))], "");
    let message = "Prefabs/P.tscn is named, but the file is prefabs/P.tscn";
    assert_eq!(
        (folder.problem(), folder.unused()),
        ((2, message.into()), ["", ""].map(Into::into))
    );
    assert!(folder.findings().contains(&"main.tscn:2 error wrong-case Prefabs/P.tscn".into()));
}

#[test]
fn one_uid_in_two_files_is_an_error_that_names_both() {
    let files = [("a.gd.uid", "uid://b"), ("b.tres", "[gd_resource uid=\"uid://b\"]")];
    let message = "b.tres and a.gd both have the id uid://b";
    assert_eq!(game(&[], &files, "a.gd").problem(), (1, message.into()));
}

#[test]
fn projects_in_one_folder_keep_their_own_uids_and_roots() {
    let main = "[gd_scene uid=\"uid://m\"]\n[ext_resource path=\"res://a.png\" id=\"1\"]";
    let settings = "[application]\nrun/main_scene=\"uid://m\"";
    let files = [
        ("x/project.godot", settings),
        ("x/m.tscn", main),
        ("y/project.godot", settings),
        ("y/m.tscn", main),
    ];
    Folder::of(&files, "x/a.png y/a.png").finds(
        "x/m.tscn:2 hard x/a.png
         x/project.godot:2 hard x/m.tscn
         y/m.tscn:2 hard y/a.png
         y/project.godot:2 hard y/m.tscn",
    );
}

#[test]
fn renamed_file_leaves_an_orphan_and_broken_referrers() {
    let main = "[gd_scene]\n[ext_resource uid=\"uid://s\" path=\"res://old.gd\" id=\"1\"]\n";
    Folder::of(&[SETTINGS, ("main.tscn", main), ("old.gd.uid", "uid://s\n")], "new.gd").finds(
        "main.tscn:2 error missing-reference old.gd
         old.gd.uid:0 warning orphan-sidecar old.gd
         project.godot:3 hard main.tscn",
    );
}

#[test]
fn scenes_that_hold_each_other_are_an_error_and_scripts_are_not() {
    let severities = |folder: Folder| {
        let problems = folder.ask(|_, scan| scan.check(&[]).unwrap());
        problems.iter().map(|it| format!("{} {}", it.severity, it.code)).collect::<Vec<_>>()
    };
    let scenes = game(&["b.tscn"], &[("b.tscn", &scene(&["main.tscn"]))], "");
    assert_eq!(severities(scenes), ["error hard-cycle"]);
    let scripts = [("a.gd", "class_name A\nvar b: B"), ("b.gd", "class_name B\nvar a: A")];
    assert_eq!(severities(game(&["a.gd"], &scripts, "")), [""; 0]);
}

#[test]
fn scene_in_an_unknown_binary_form_leaves_nothing_unused() {
    for name in ["level.scn", "level.tscn"] {
        let folder = game(&[name], &[(name, "GDEC\0\0\x01\x02")], "art/a.png");
        assert_eq!(folder.unused(), ["", "art/a.png"]);
        assert!(folder.findings().contains(&format!("{name}:0 warning unreadable")));
    }
}

#[test]
fn what_godot_would_refuse_is_reported_at_its_line() {
    let cases = [
        ("", 0, "empty"),
        ("[node name=\"a\"]\n", 1, "expected `[gd_scene]`"),
        ("[gd_scene]\n[node name=\"a\"]\nb = ExtResource(\"7\")\n", 3, "ExtResource(7)"),
        ("[gd_scene]\n[ext_resource id=\"1\"]\n", 2, "has no path"),
        ("[gd_scene]\n[node name=\"a\"]\nb = \"open\n", 3, "closed"),
        ("[gd_scene]\n<<<<<<< HEAD\n[node]\n=======\n>>>>>>> b\n", 2, "conflict"),
    ];
    for (text, line, cause) in cases {
        let (found, message) = game(&[], &[("bad.tscn", text)], "").problem();
        assert!(found == line && message.contains(cause), "{text}: {found}: {message}");
    }
}

#[test]
fn ignored_folders_are_not_listed_and_code_that_is_compiled_is_unsure() {
    let folder = game(&[], &[], "raw/.gdignore raw/a.psd .godot/b.ctex Boss.cs game.csproj");
    assert_eq!(folder.unused(), ["", "Boss.cs"]);
}

#[test]
fn project_with_no_main_scene_asks_for_a_root() {
    let folder = Folder::of(&[("project.godot", "config_version=5\n")], "a.png");
    let error = folder.ask(|_, scan| scan.unused(&[]).unwrap_err().to_string());
    assert!(error.contains("--root"), "{error}");
}
