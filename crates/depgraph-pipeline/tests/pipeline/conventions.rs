//! What engines and tools load unasked, and the rarer ways in which their files name others.

use crate::project::Folder;

/// The first file is the root. All but `dead.png` are used, and nothing is wrong.
#[track_caller]
fn all_are_used(files: &[(&str, &str)], empty: &str) {
    let folder = Folder::of(files, &format!("{empty} dead.png"));
    folder.write("depgraph.toml", format!("roots = ['{}']", files[0].0));
    folder.ask(|_, scan| {
        let used = scan.database().used(scan.roots(&[]).unwrap());
        let left = scan.database().assets().filter(|&it| !used.contains(it)).map(|it| it.id());
        assert_eq!(Vec::from_iter(left), ["dead.png", "depgraph.toml"]);
        assert!(
            scan.check(&[])
                .unwrap()
                .iter()
                .all(|it| it.severity != depgraph_pipeline::Severity::Error)
        );
    });
}

#[test]
fn shaders_reach_all_that_their_compilers_would() {
    all_are_used(
        &[
            ("a.mesh", "#version 460\n#include \"b.hpp\""),
            ("b.hpp", "#include \"c.txt\""),
            ("c.txt", "#include <d.glsl>"),
        ],
        "d.glsl lib/d.glsl",
    );
    all_are_used(&[("a.metal", "#define NAME \"b.h\"\n#include NAME")], "b.h");
    all_are_used(&[("a.sc", "$input a_position")], "varying.def.sc");
    all_are_used(
        &[("a.usf", "#include \"/Plugin/Fog/b.ush\"\n#include \"/Project/c.ush\"")],
        "Fog/Shaders/b.ush Shaders/c.ush",
    );
    all_are_used(
        &[("a.slang", "module a; __include b; __import c; import\nd.e_f;")],
        "b.slang c.slang-module d/e-f.slang",
    );
    all_are_used(
        &[
            ("a.wgsl", "fn f() { game::noise::perlin(); }"),
            ("b.wgsl", "#define_import_path game::noise"),
        ],
        "",
    );
    all_are_used(
        &[(
            "s/a/b.wesl",
            "import package::lib as l; import super::X;\nfn f() { l::noise::g(); package::fog::h(); }",
        )],
        "s/a.wesl s/lib/noise.wesl s/fog.wesl",
    );
    all_are_used(
        &[("a.frag", "#ifndef P\n#define P 1\n#include \"absent.h\"\n#endif\nvoid main() {}")],
        "",
    );
}

#[test]
fn include_in_another_case_is_reported_and_one_for_cpp_does_not_ship() {
    Folder::of(
        &[
            ("a/m.hlsl", "#include \"Lib.h\""),
            ("inc/lib.h", "#ifdef __cplusplus\n#include \"m.hpp\"\n#endif"),
        ],
        "m.hpp",
    )
    .finds(
        "a/m.hlsl:1 error wrong-case Lib.h\na/m.hlsl:1 hard inc/lib.h\ninc/lib.h:2 source m.hpp",
    );
}

#[test]
fn models_and_maps_reach_all_that_their_tools_would() {
    all_are_used(&[("a.dae", "<init_from>a.png</init_from>")], "a.png");
    all_are_used(
        &[(
            "a.gltf",
            r#"{"nodes": [{"extensions": {"X": {"uri": "a.wav"}}}], "buffers": {"binary_glTF": {"uri": "absent"}}}"#,
        )],
        "a.wav",
    );
    all_are_used(
        &[("a.ldtk", r#"{"simplifiedExport": true, "imageExportMode": "OneImagePerLayer"}"#)],
        "a/simplified/L/data.json a/png/L.png",
    );
    all_are_used(
        &[("a.world", r#"{"properties": [{"type": "class", "value": {"music": "a.ogg"}}]}"#)],
        "a.ogg",
    );
    all_are_used(
        &[("a.tmx", "<map/>"), ("rules.txt", "# a\n[a*]\nr/b.tmx"), ("r/b.tmx", "<map/>")],
        "",
    );
}

#[test]
fn editors_own_copies_and_rules_are_no_levels() {
    let files = [
        ("a.tmx", "<map/>"),
        ("b.tmx", r#"<map><layer name="inputnot_A"/><layer name="output2_A"/></map>"#),
        ("old/id_2024-05-01_10-30-00/c.ldtk", r#"{"bgRelPath": "absent.png"}"#),
        (
            "game.tiled-project",
            r#"{"propertyTypes": [{"members": [{"type": "file", "value": "a.ogg"}]}]}"#,
        ),
    ];
    let folder = Folder::of(&files, "a.ogg");
    assert_eq!((folder.shipped(), folder.findings().len()), ("a.ogg a.tmx".into(), 0));
}

fn godot(settings: &str, script: &str, files: &[(&str, &str)], empty: &str) -> Folder {
    let settings = format!("[application]\nrun/main_scene=\"res://main.gd\"\n{settings}");
    Folder::of(
        &[files, &[("project.godot", &settings), ("main.gd", script)]].concat(),
        &format!("{empty} x/dead.png"),
    )
}

#[test]
fn what_a_godot_game_may_load_is_kept_and_ships() {
    let scripts = [
        ("swap(\"lit.png\")", "art/lit.png"),
        ("var path = \"levels/%d.tres\" % n", "levels/1.tres"),
        ("load(door.replace(\"_shut\", \"_open\"))", "art/door_open.png"),
        ("var path = folder + name + \".ogg\"\nplay(\"jump\")", "sfx/jump.ogg"),
        ("DirAccess.open(\"res://\")\nload(\"res://\" + path)\nvar a = \"a.ogg\"", "sfx/a.ogg"),
        ("", "openxr_action_map.tres"),
        ("", "Tricks.cs"),
    ];
    for (script, file) in scripts {
        let folder = godot("", script, &[(file, "[gd_resource]")], "Game.csproj");
        assert_eq!(folder.unused()[0], "x/dead.png", "{script}");
        assert!(
            folder.shipped().contains(file) && folder.shipped().contains("Game.csproj"),
            "{script}"
        );
    }
    let files = [
        ("loop.gd", "class_name Loop"),
        ("format.gd", "class_name F\nextends ResourceFormatLoader"),
    ];
    assert_eq!(
        godot("run/main_loop_type=\"Loop\"", "", &files, "android/plugins/a.aar").unused()[0],
        "x/dead.png"
    );
}

#[test]
fn what_godot_loads_happily_is_no_problem_and_an_extension_with_no_library_is_one() {
    let script = "class_name A\nvar b: B\nif ResourceLoader.exists(\"res://no.tscn\"): load(\"res://no.tscn\")";
    let files = [
        ("b.gd", "class_name B\nvar a: A"),
        ("a.gdextension", "[libraries]\nlinux=\"res://a.so\"\nweb=\"res://a.wasm\""),
    ];
    godot("", script, &files, "a.wasm").ask(|_, scan| assert_eq!(scan.check(&[]).unwrap(), []));
    assert_eq!(godot("", script, &files, "").problem(), (2, "a.so is missing".into()));
}
