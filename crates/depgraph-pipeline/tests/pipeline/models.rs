//! glTF, OBJ and MTL.

use crate::project::{Folder, glb};

#[test]
fn a_gltf_needs_its_buffers_images_and_extensions_but_not_what_is_embedded_or_remote() {
    let model = r#"{"buffers": [{"uri": "a.bin"}, {"uri": "data:;base64,AAAA"}, {"byteLength": 4}],
        "images": [{"name": "say \"uri\"", "uri": "t%2Fcaf%C3%A9.png"},
            {"uri": "t\/100%.png", "extras": {"uri": "extra.png"}},
            {"uri": "raw%41.png"}, {"uri": "https://example.com/a.png"},
            {"uri": "file:///art/a.png"},
            {"uri": "gone%20away.png"}],
        "extensions": {"KHR_audio": {"audio": [{"uri": "a.mp3"}, {"uri": "b.mp3"}]}},
        "extras": {"images": [{"uri": "extra.png"}]}}"#;
    Folder::of(&[("m.gltf", model)], "a.bin t/café.png t/100%.png raw%41.png a.mp3 extra.png")
        .finds(
            "m.gltf:1 hard a.bin
         m.gltf:2 hard t/café.png
         m.gltf:3 hard t/100%.png
         m.gltf:4 hard raw%41.png
         m.gltf:5 error outside-project /art/a.png
         m.gltf:6 error missing-reference gone away.png
         m.gltf:7 hard a.mp3
         m.gltf:7 warning missing-reference b.mp3",
        );
}

#[test]
fn gltf_1_keeps_its_files_in_tables() {
    let model = r#"{"buffers": {"b": {"uri": "a.bin"}}, "shaders": {"s": {"uri": "a.glsl"}}}"#;
    Folder::of(&[("m.gltf", model)], "a.bin a.glsl")
        .finds("m.gltf:1 hard a.bin\nm.gltf:1 hard a.glsl");
}

#[test]
fn a_glb_of_version_1_may_overstate_its_length() {
    let (folder, mut model) =
        (Folder::of(&[], "a.png"), glb(r#"{"images": {"i": {"uri": "a.png"}}}"#, &[]));
    (model[4], model[8]) = (1, 200);
    model[16..20].fill(0);
    folder.write("m.glb", model);
    folder.finds("m.glb:0 hard a.png");
}

#[test]
fn of_a_glb_only_the_json_is_read() {
    let folder = Folder::of(&[], "a.png b.png");
    folder.write("m.glb", glb("{\"images\":\n[{\"uri\": \"a.png\"}]}\0\0", br#"{"uri": "b.png"}"#));
    // Past the limit on what is read, and sparse.
    let file = std::fs::File::options().write(true).open(folder.0.path().join("m.glb"));
    file.unwrap().set_len(3 << 30).unwrap();
    folder.finds("m.glb:0 hard a.png");
}

#[test]
fn an_obj_names_libraries_with_spaces_or_several_on_a_line() {
    let model = "# mtllib no.mtl\nmtllib a.mtl  b.MTL # both\n\tmtllib my own.mtl\n\
                 mtllib \"q r.mtl\" \\\n c.mtl\nusemtl no.mtl\nmtllib\nmtllib d.mat";
    let folder = Folder::of(
        &[("m.obj", model), ("my own.mtl", ""), ("q r.mtl", "")],
        "a.mtl b.MTL c.mtl no.mtl",
    );
    folder.finds(
        "m.obj:2 hard a.mtl
         m.obj:2 hard b.MTL
         m.obj:3 hard my own.mtl
         m.obj:4 hard c.mtl
         m.obj:4 hard q r.mtl
         m.obj:8 error missing-reference d.mat",
    );
}

#[test]
fn a_texture_s_name_is_told_from_its_options_and_comments() {
    let cases = [
        ("map_Kd -o 1 -s 1 1 1 -mm 0 1 -blendu off 2 b.png", "2 b.png"),
        ("bump -bm 0.5 -imfchan l a.png", "a.png"),
        ("map_Bump a.png -bm 0.5", "a.png"),
        ("MAP_KD\t\"a b.png\"  ", "a b.png"),
        ("refl -type sphere a - s.png", "a - s.png"),
        ("map_Pr Map #3.png", "Map #3.png"),
        ("norm a.png # from v1.2", "a.png"),
        ("disp -a.png", "-a.png"),
        (r"decal .\\t\\a.png", "t/a.png"),
    ];
    for (statement, name) in cases {
        let folder = Folder::of(&[("m.mtl", statement), (name, "")], "");
        assert_eq!(folder.findings(), [format!("m.mtl:1 hard {name}")], "{statement}");
    }
    let none =
        "map_aat on\nmap_Kd\nmap_Ka .\nrefl 0.5\nmap_d -clamp on\n#map_Kd a.png\nnewmtl bump";
    Folder::of(&[("m.mtl", none)], "").finds("");
}

#[test]
fn an_artist_s_own_path_is_reported_and_the_file_beside_still_counts() {
    Folder::of(&[("m/m.mtl", r"map_Kd C:\Art\a.png")], "m/a.png")
        .finds("m/m.mtl:1 error outside-project C:/Art/a.png\nm/m.mtl:1 hard m/a.png");
}

#[test]
fn an_engine_imports_a_model_without_its_texture_but_not_without_its_buffer() {
    let files = [
        ("project.godot", ""),
        ("m.gltf", r#"{"buffers": [{"uri": "a.bin"}], "images": [{"uri": "a.png"}]}"#),
        ("m.obj", "mtllib a.mtl"),
    ];
    let folder = Folder::of(&files, "");
    folder.finds(
        "m.gltf:1 error missing-reference a.bin
         m.gltf:1 warning missing-reference a.png
         m.obj:1 warning missing-reference a.mtl",
    );
    assert!(!folder.roots().iter().any(|root| root.starts_with("m.")));
}

#[test]
fn unity_finds_a_material_s_texture_by_name() {
    let others = "ProjectSettings/ProjectVersion.txt Assets/Textures/a.png";
    let found = Folder::of(&[("Assets/m.mtl", "map_Kd a.png")], others).findings();
    assert_eq!(found.last().unwrap(), "Assets/m.mtl:1 hard Assets/Textures/a.png");
}

#[test]
fn models_are_roots_and_a_compiler_s_object_file_is_not() {
    let folder =
        Folder::of(&[("a.gltf", "{}"), ("code.obj", "d\u{86}\u{3}\0\0\nmtllib x")], "b.obj b.mtl");
    folder.finds("");
    assert_eq!(folder.roots(), ["a.gltf", "b.obj"]);
}
