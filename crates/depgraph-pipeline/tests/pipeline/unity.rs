//! Unity projects. In the texts here, `@a` stands for the GUID `aaaa...`.

use crate::project::Folder;

const BUILD: &str = "ProjectSettings/EditorBuildSettings.asset";
const HEAD: &str = "%YAML 1.1\n";

fn with_guids(text: &str) -> String {
    let mut parts = text.split('@');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |all, part| all + &part[..1].repeat(31) + part)
}

/// Each asset has a digit for its GUID, a path below `Assets`, and its text. The first is the
/// scene in the build.
fn files(assets: &[(char, &str, &str)]) -> Vec<(String, String)> {
    let (guid, path, _) = assets[0];
    let build =
        format!("{HEAD}  m_Scenes:\n  - enabled: 1\n    path: Assets/{path}\n    guid: @{guid}\n");
    let mut files = vec![(BUILD.to_owned(), with_guids(&build))];
    for (guid, path, text) in assets {
        let head = if text.starts_with("---") { HEAD } else { "" };
        files.push((format!("Assets/{path}"), with_guids(&format!("{head}{text}"))));
        let meta = with_guids(&format!("fileFormatVersion: 2\nguid: @{guid}\n"));
        files.push((format!("Assets/{path}.meta"), meta));
    }
    files
}

fn project(assets: &[(char, &str, &str)]) -> Folder {
    let folder = Folder::of(&[], "");
    files(assets).iter().for_each(|(path, text)| folder.write(path, text));
    folder
}

const EMPTY_SCENE: (char, &str, &str) = ('1', "a.unity", "--- !u!29 &1\n");

/// Something of each file that Unity has.
const ASSETS: [(char, &str, &str); 15] = [
    (
        '1',
        "a.unity",
        "--- !u!1001 &1\n  m_SourcePrefab: {fileID: 100100000, guid: @2, type: 3}\n\
         --- !u!1001 &2\n  m_SourcePrefab: {fileID: 100100000, guid: @3, type: 3}\n\
         --- !u!114 &3 stripped\n  m_Script: {fileID: 11500000, guid: @4,\n    type: 3}\n\
         \x20 m_Mesh: {fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}\n\
         \x20 next: Assets/é.unity\n  boss:\n    m_AssetGUID: @6\n",
    ),
    (
        '2',
        "lamp.prefab",
        "--- !u!23 &1\n  m_Materials:\n  - {fileID: 2100000, guid: @7, type: 2}\n",
    ),
    ('3', "tree.fbx", ""),
    (
        '4',
        "Game.cs",
        "// Resources.Load(\"gone\")\nvar a = Resources.Load<Texture>(\"UI/icon\");\n\
         var b = Shader.Find(\"Mine/Glow\");\n",
    ),
    ('5', "é.unity", "--- !u!29 &1\n"),
    ('6', "boss.prefab", "--- !u!1 &1\n  m_Icon: {fileID: 2800000, guid: @c, type: 3}\n"),
    ('7', "lamp.mat", "--- !u!21 &1\n  m_Shader: {fileID: 1, guid: @d, type: 3}\n"),
    ('8', "Resources/ui/icon.png", ""),
    (
        '9',
        "glow.shader",
        "Shader \"Mine/Glow\" {\n#include \"UnityCG.cginc\"\n#include \"g.hlsl\"\n}\n",
    ),
    ('a', "g.hlsl", ""),
    ('b', "dead.png", ""),
    ('c', "gizmo.png", ""),
    ('d', "lit.shadergraph", "{\n\"m_Texture\": \"{\\\"fileID\\\":1,\\\"guid\\\":\\\"@e\\\"}\"}\n"),
    ('e', "noise.png", ""),
    ('f', "Resources/hud.uss", ".a {\nbackground-image: url(\"../noise.png\"); }\n"),
];

pub fn texts() -> Vec<(String, String)> {
    files(&ASSETS)
}

pub fn whole() -> Folder {
    project(&ASSETS)
}

/// As Unity 2019 saves an asset that points into the files with these GUIDs.
pub fn binary(guids: &[[u8; 16]]) -> Vec<u8> {
    let number = |number: usize| (number as u32).to_le_bytes().to_vec();
    let mut bytes = [0, 64, 21, 64, 0].map(u32::to_be_bytes).concat();
    bytes.extend([b"2019.4.1f1\0".to_vec(), number(5), vec![0], number(1), number(29)].concat());
    bytes.extend([vec![0; 19], number(0), number(0), number(guids.len())].concat());
    guids.iter().for_each(|guid| bytes.extend([&[0][..], guid, &number(2), &[0]].concat()));
    bytes
}

#[test]
fn every_way_to_name_a_file_gives_its_kind_and_line() {
    let folder = whole();
    folder.finds(
        "Assets/Game.cs:2 soft Assets/Resources/ui/icon.png
         Assets/Game.cs:3 soft Assets/glow.shader
         Assets/Resources/hud.uss:2 hard Assets/noise.png
         Assets/a.unity:3 inline Assets/lamp.prefab
         Assets/a.unity:5 hard Assets/tree.fbx
         Assets/a.unity:7 hard Assets/Game.cs
         Assets/a.unity:10 soft Assets/é.unity
         Assets/a.unity:12 soft Assets/boss.prefab
         Assets/boss.prefab:3 editor Assets/gizmo.png
         Assets/glow.shader:3 source Assets/g.hlsl
         Assets/lamp.mat:3 hard Assets/lit.shadergraph
         Assets/lamp.prefab:4 hard Assets/lamp.mat
         Assets/lit.shadergraph:2 hard Assets/noise.png
         ProjectSettings/EditorBuildSettings.asset:4 soft Assets/a.unity",
    );
    assert_eq!(folder.unused(), ["Assets/dead.png", ""]);
}

#[test]
fn flattened_prefab_does_not_ship_but_its_material_and_an_instanced_model_do() {
    let shipped = whole().shipped();
    let ships = ["lamp.prefab", "lamp.mat", "tree.fbx"].map(|name| shipped.contains(name));
    assert_eq!(ships, [false, true, true]);
}

#[test]
fn roots_are_enabled_scenes_special_folders_and_addressables() {
    let group = "--- !u!114 &1\n  m_GUID: @9\n  m_SerializeEntries:\n  - m_GUID: @4\n";
    let folder = project(&[
        EMPTY_SCENE,
        ('2', "off.unity", EMPTY_SCENE.2),
        ('3', "group.asset", group),
        ('4', "dlc.png", ""),
        ('5', "x/Resources/a.png", ""),
        ('6', "StreamingAssets/b.mp4", ""),
        ('7', "Editor/Resources/c.png", ""),
        ('8', "Idle.cs", ""),
    ]);
    let scenes =
        "  - enabled: 1\n    path: Assets/a.unity\n  - enabled: 0\n    path: Assets/off.unity\n";
    folder.write(BUILD, format!("{HEAD}  m_Scenes:\n{scenes}"));
    folder.write("Library/cache.bin", "");
    assert_eq!(
        folder.unused(),
        ["", "Assets/Editor/Resources/c.png Assets/Idle.cs Assets/off.unity"]
    );
    assert!(!folder.shipped().contains("off.unity") && !folder.shipped().contains("Editor/"));
}

#[test]
fn unknown_guid_is_a_warning_unless_its_meta_is_left() {
    let scene =
        "--- !u!1 &1\n  a: {fileID: 1, guid: @2, type: 3}\n  b: {fileID: 1, guid: @3, type: 3}\n";
    let folder = project(&[('1', "a.unity", scene), ('2', "gone.png", "")]);
    std::fs::remove_file(folder.0.path().join("Assets/gone.png")).unwrap();
    folder.finds(&with_guids(
        "Assets/a.unity:3 error missing-reference Assets/gone.png
         Assets/a.unity:4 warning missing-reference guid:@3
         Assets/gone.png.meta:0 warning orphan-sidecar Assets/gone.png
         ProjectSettings/EditorBuildSettings.asset:4 soft Assets/a.unity",
    ));
}

#[test]
fn one_guid_in_two_files_is_an_error_that_names_both() {
    let message = with_guids("Assets/c.png and Assets/b.png both have the id guid:@2");
    let folder = project(&[EMPTY_SCENE, ('2', "b.png", ""), ('2', "c.png", "")]);
    assert_eq!(folder.problem(), (2, message));
}

#[test]
fn binary_asset_is_read_with_its_digits_swapped() {
    let folder = project(&[EMPTY_SCENE, ('2', "used.png", ""), ('3', "dead.png", "")]);
    folder.write("Assets/used.png.meta", format!("guid: {}\n", "12".repeat(16)));
    folder.write("Assets/a.unity", binary(&[[0x21; 16]]));
    assert_eq!(folder.unused(), ["Assets/dead.png", ""]);
}

#[test]
fn scenes_in_an_unknown_binary_form_leave_nothing_unused() {
    let folder = project(&[('1', "a.unity", "\0\x01\x02"), ('2', "b.png", "")]);
    assert_eq!(folder.unused(), ["", "Assets/b.png"]);
    folder.write(BUILD, "\0\x01\x02");
    folder.ask(|_, scan| assert!(scan.unused(&[]).is_err()));
}

#[test]
fn what_unity_would_refuse_is_reported_at_its_line() {
    let cases = [
        ("b.prefab", "", 0, "empty"),
        ("b.prefab", "hello\n", 1, "expected `%YAML`"),
        ("b.prefab", "--- !u!1 &1\n  a: {fileID: 1, guid: 12, type: 3}\n", 3, "32 hexadecimal"),
        ("b.prefab", "--- !u!1 &1\n  a: {fileID: 1", 3, "never closed"),
        ("b.mat", "--- !u!1 &1\n<<<<<<< HEAD\na: 1\n=======\n>>>>>>> b\n", 3, "conflict"),
    ];
    for (name, text, line, cause) in cases {
        let (found, message) = project(&[EMPTY_SCENE, ('2', name, text)]).problem();
        assert!(found == line && message.contains(cause), "{text}: {found}: {message}");
    }
}
