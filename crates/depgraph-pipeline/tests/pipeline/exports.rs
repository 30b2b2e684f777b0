//! What engines' own exporters make of a project.

use depgraph_pipeline::{Export, Scan};

use crate::project::Folder;

fn ids(export: &Export) -> String {
    Vec::from_iter(export.files.iter().map(|it| it.id())).join(" ")
}

fn problems(scan: &Scan) -> Vec<String> {
    let all = scan.check(&[]).unwrap();
    all.iter()
        .map(|it| {
            format!("{} {} {} {}", it.severity, it.code, it.file, it.target).trim().to_owned()
        })
        .collect()
}

fn godot(presets: &[&str]) -> Folder {
    let presets: String = (0..)
        .zip(presets)
        .map(|(at, keys)| format!("[preset.{at}]\nname=\"P{at}\"\n{keys}\n"))
        .collect();
    let files = [
        ("project.godot", "[application]\nrun/main_scene=\"res://main.tscn\""),
        ("main.tscn", "[gd_scene]\n[ext_resource path=\"res://main.gd\" id=\"1\"]"),
        ("main.gd", "const A = preload(\"res://art/a.png\")\nvar b = \"res://tuning.cfg\""),
        ("export_presets.cfg", &presets),
    ];
    Folder::of(&files, "art/a.png art/dead.png tuning.cfg")
}

#[test]
fn preset_holds_what_its_mode_and_filters_choose_and_lacks_the_rest() {
    let (image, data) =
        ("error not-exported main.gd art/a.png", "warning not-exported main.gd tuning.cfg");
    let cases: [(_, _, &[_]); 5] = [
        (
            "include_filter=\"*.txt, *.CFG\"\nexclude_filter=\"export_*\"",
            "art/a.png art/dead.png main.gd main.tscn project.godot tuning.cfg",
            &[],
        ),
        ("exclude_filter=\"art/*\"", "main.gd main.tscn project.godot", &[image, data]),
        (
            "export_filter=\"scenes\"\nexport_files=PackedStringArray(\"res://main.tscn\")",
            "main.gd main.tscn project.godot",
            &[image, data],
        ),
        (
            "export_filter=\"exclude\"\nexport_files=PackedStringArray(\"res://art/dead.png\")",
            "art/a.png main.gd main.tscn project.godot",
            &[data],
        ),
        (
            "export_filter=\"customized\"\ncustomized_files={\n\"res://\": \"keep\",\n\"res://art/\": \"remove\"\n}",
            "main.gd main.tscn project.godot",
            &[image, data],
        ),
    ];
    for (keys, held, expected) in cases {
        godot(&[keys]).ask(|_, scan| {
            assert_eq!(ids(&scan.exports()[0]), held, "{keys}");
            assert_eq!(problems(scan), expected, "{keys}");
        });
    }
}

#[test]
fn preset_without_the_start_scene_needs_only_what_its_own_files_do() {
    let pack =
        "export_filter=\"resources\"\nexport_files=PackedStringArray(\"res://art/dead.png\")";
    godot(&["include_filter=\"tuning.cfg\"", pack])
        .ask(|_, scan| assert_eq!(problems(scan), [""; 0]));
}

#[test]
fn needed_file_in_a_folder_that_godot_ignores_is_reported() {
    let folder = godot(&[]);
    folder.write("art/.gdignore", "");
    folder.ask(|_, scan| assert_eq!(problems(scan), ["error not-exported main.gd art/a.png"]));
}

fn guid(number: usize) -> String {
    format!("abcdef{number:026}")
}

/// Each asset has its place in the list as its GUID, points to some others, and may have a bundle's name.
fn unity(assets: &[(&str, &[usize], &str)]) -> Folder {
    let settings = "%YAML 1.1\n  m_Scenes:\n  - enabled: 1\n    path: Assets/Main.unity\n";
    let folder = Folder::of(&[("ProjectSettings/EditorBuildSettings.asset", settings)], "");
    for (at, (name, uses, bundle)) in assets.iter().enumerate() {
        let pointers: String = uses
            .iter()
            .map(|&it| format!("  a: {{fileID: 1, guid: {}, type: 3}}\n", guid(it)))
            .collect();
        folder.write(&format!("Assets/{name}"), format!("%YAML 1.1\n{pointers}"));
        folder.write(
            &format!("Assets/{name}.meta"),
            format!("guid: {}\n  assetBundleName: {bundle}\n", guid(at)),
        );
    }
    folder
}

#[test]
fn asset_that_is_in_no_bundle_by_name_is_stored_in_each_that_needs_it() {
    let assets: [(_, &[_], _); 5] = [
        ("Main.unity", &[], ""),
        ("a.mat", &[3, 4], "a"),
        ("b.mat", &[3, 4], "\"\\u6625\""),
        ("twice.png", &[], ""),
        ("once.png", &[], "a"),
    ];
    unity(&assets).ask(|_, scan| {
        assert_eq!(problems(scan), ["warning duplicated Assets/twice.png"]);
        let plan = scan.plan_exports().unwrap().plan;
        assert_eq!(
            Vec::from_iter(plan.packages.iter().map(|it| (&*it.name, it.files.len()))),
            [("player", 2), ("a", 3), ("春", 2)]
        );
        assert_eq!(plan.overlaps()[0].files[0].id(), "Assets/twice.png");
    });
}

#[test]
fn scene_is_found_in_any_case_and_must_be_in_the_build() {
    let folder = unity(&[("Main.unity", &[], ""), ("Arena.unity", &[], "")]);
    folder.write(
        "Assets/Menu.cs",
        "SceneManager.LoadScene(\"main\");\nSceneManager.LoadScene(\"Arena\");",
    );
    let expected = [
        "warning missing-sidecar Assets/Menu.cs",
        "warning not-exported Assets/Menu.cs Assets/Arena.unity",
    ];
    folder.ask(|_, scan| assert_eq!(problems(scan), expected));
}

#[test]
fn unknown_guid_is_an_error_once_every_package_is_on_disk() {
    let folder = unity(&[("Main.unity", &[7, 8], "")]);
    folder.write("Library/PackageCache/ui@1/Picture.cs.meta", format!("guid: {}", guid(7)));
    for (package, severity) in [("absent", "warning"), ("com.unity.modules.audio", "error")] {
        folder.write(
            "Packages/manifest.json",
            format!(r#"{{"dependencies": {{"ui": "1", "{package}": "1"}}}}"#),
        );
        folder.finds(&format!("Assets/Main.unity:3 {severity} missing-reference guid:{}\nProjectSettings/EditorBuildSettings.asset:4 soft Assets/Main.unity", guid(8)));
    }
}

#[test]
fn merge_conflict_keeps_both_sides_and_clouds_nothing() {
    let folder = unity(&[
        ("Main.unity", &[], ""),
        ("a.png", &[], ""),
        ("b.png", &[], ""),
        ("dead.png", &[], ""),
    ]);
    let [ours, theirs] =
        [1, 2].map(|it| format!("  a: {{fileID: 1, guid: {}, type: 3}}", guid(it)));
    folder.write(
        "Assets/Main.unity.meta",
        format!("guid: {}\n<<<<<<< a\n{ours}\n=======\n{theirs}\n>>>>>>> b\n", guid(0)),
    );
    assert_eq!(
        (folder.unused(), folder.problem().0),
        (["Assets/dead.png".into(), String::new()], 2)
    );
}
