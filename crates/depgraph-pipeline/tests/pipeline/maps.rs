//! Tiled and LDtk.

use crate::project::Folder;

#[test]
fn a_tmx_needs_its_tilesets_templates_and_images_and_ships_its_file_properties() {
    let map = r#"<map><editorsettings><export target="out.json"/></editorsettings>
        <tileset firstgid="1" source="../a.tsx"/><tileset source=":/automap-tiles.tsx"/>
        <tileset><tile><image source="r&amp;b.png"/></tile></tileset>
        <group><imagelayer><image source="sky.png"/></imagelayer><imagelayer><image source=""/></imagelayer></group>
        <objectgroup><object template="a.tx"><properties>
          <property name="music" type="file" value="a.ogg"/><property name="none" type="file" value=""/>
          <property name="text" value="b.ogg"/>
          <property type="class"><properties><property value="c.ogg" type="file"/></properties></property>
        </properties></object></objectgroup></map>"#;
    Folder::of(&[("m/m.tmx", map)], "a.tsx m/r&b.png m/sky.png m/a.tx m/a.ogg m/b.ogg").finds(
        "m/m.tmx:2 hard a.tsx
         m/m.tmx:3 hard m/r&b.png
         m/m.tmx:4 hard m/sky.png
         m/m.tmx:5 hard m/a.tx
         m/m.tmx:6 soft m/a.ogg
         m/m.tmx:8 error missing-reference m/c.ogg",
    );
}

#[test]
fn a_json_map_says_the_same_and_a_property_s_name_means_nothing() {
    let map = r#"{"tilesets": [{"source": "t\/a.tsx"},
          {"tiles": [{"id": 0, "image": "a.png"}]}],
        "layers": [{"layers": [{"image": "sky.png"}, {"image": ""}]},
          {"objects": [{"template": "a.tx", "properties": [
            {"name": "music", "type": "file", "value": "a.ogg"}, {"type": "string", "value": "b.ogg"},
            {"type": "class", "value": {"image": "no.png", "in": {"sound": "c.ogg"}}},
            {"type": "list", "value": [{"type": "file", "value": "d.ogg"}]}]}]}],
        "tilewidth": 8, "type": "map"}"#;
    let folder =
        Folder::of(&[("m.json", map)], "t/a.tsx a.png sky.png a.tx a.ogg b.ogg c.ogg d.ogg");
    folder.finds(
        "m.json:1 hard t/a.tsx
         m.json:2 hard a.png
         m.json:3 hard sky.png
         m.json:4 hard a.tx
         m.json:5 soft a.ogg
         m.json:6 soft c.ogg
         m.json:7 soft d.ogg",
    );
    assert_eq!(folder.roots(), ["m.json"]);
}

#[test]
fn json_from_early_versions_keeps_the_types_of_properties_apart() {
    let map = r#"{"properties": {"music": "a.ogg", "image": "b.ogg"},
        "propertytypes": {"music": "file", "image": "string"}, "tilewidth": 8, "tilesets": [{
        "tiles": {"0": {"image": "a.png"}},
        "tileproperties": {"0": {"step": "b.ogg"}, "1": {"step": "c.ogg"}},
        "tilepropertytypes": {"0": {"step": "string"}, "1": {"step": "file"}}}]}"#;
    Folder::of(&[("m.json", map)], "a.ogg b.ogg c.ogg a.png")
        .finds("m.json:1 soft a.ogg\nm.json:3 hard a.png\nm.json:4 soft c.ogg");
}

#[test]
fn tiled_s_files_are_known_under_plain_extensions() {
    let files = [
        ("a.json", r#"{"object": {}, "tileset": {"source": "b.json"}, "type": "template"}"#),
        ("b.json", r#"{"image": "a.png", "imagewidth": 8, "tilewidth": 8}"#),
        ("c.xml", r#"<map tilewidth="8"><tileset source="b.json"/></map>"#),
    ];
    let folder = Folder::of(&files, "a.png");
    folder.finds("a.json:1 hard b.json\nb.json:1 hard a.png\nc.xml:1 hard b.json");
    assert_eq!(folder.roots(), ["c.xml"]);
}

#[test]
fn other_things_with_tiled_s_extensions_are_left_alone() {
    let files = [
        ("app.tsx", "import a from 'a';\nexport default () => <image source=\"no.png\"/>;"),
        ("bare.tsx", "<View><image source={no}/></View>"),
        ("texture.tx", "II*\0"),
        ("memory.tmx", "<?xml version=\"1.0\"?><tmx><image source=\"no.png\"/></tmx>"),
        ("robot.world", "<sdf><world/></sdf>"),
        ("ui.xml", "<map><image source=\"no.png\"/></map>"),
        ("broken.xml", "<a"),
        ("item.json", r#"{"type": "map", "image": "no.png", "layers": [{"image": "no.png"}]}"#),
        ("mail.json", r#"{"type": "template", "image": "no.png"}"#),
        ("settings.json", "// comment\n{\"tilewidth\": 8}"),
    ];
    let folder = Folder::of(&files, "");
    folder.finds("");
    assert!(folder.roots().is_empty());
}

#[test]
fn a_world_ships_the_maps_that_it_lists_and_those_beside_it_that_match() {
    let world = r#"{"maps": [{"fileName": "../hub.tmx"}],
        "patterns": [{"regexp": "p(\\d+)-n(\\d+)\\.tmx"},
        {"regexp": "none(\\d+)"}], "type": "world"}"#;
    let maps = ["hub", "w[1]/ow-p01-n2", "w[1]/p1-nx", "w[1]/old/p1-n1", "p1-n1"]
        .map(|m| format!("{m}.tmx"));
    let folder = Folder::of(&[("w[1]/a.world", world)], "");
    maps.iter().for_each(|map| folder.write(map, "<map/>"));
    folder.finds(
        r"w[1]/a.world:1 soft hub.tmx
          w[1]/a.world:2 soft w[1]/ow-p01-n2.tmx
          w[1]/a.world:3 warning missing-reference none(\d+)",
    );
    assert_eq!(folder.roots().len(), 6);
}

#[test]
fn a_pattern_that_looks_around_could_match_any_map() {
    Folder::of(&[("a.world", r#"{"patterns": [{"regexp": "(?!x)(\\d)(\\d)"}]}"#)], "")
        .finds("a.world:1 warning built-path *.{tmx,tmj,json}");
}

#[test]
fn an_ldtk_level_s_paths_start_from_its_project() {
    let project = r#"{"defs": {"tilesets": [{"relPath": "../a.png", "embedAtlas": null},
          {"relPath": null, "embedAtlas": "LdtkIcons"}, {"relPath": "icons.png", "embedAtlas": "LdtkIcons"}],
        "externalEnums": [{"externalRelPath": "items.txt"}], "enums": [{"externalRelPath": null}]},
        "worlds": [{"levels": [{"externalRelPath": "p/one.ldtkl",
          "bgRelPath": "sky.png"}]}]}"#;
    let level = r#"{"bgRelPath": "sky.png", "layerInstances": [
        {"__tilesetRelPath": "../a.png", "entityInstances": [{"fieldInstances": [
          {"__value": "a.ogg", "__type": "FilePath"}, {"__type": "FilePath", "__value": null},
          {"__type": "Array<FilePath>", "__value": [null,
            "b.ogg"]}, {"__type": "String", "__value": "items.txt"}]}]}]}"#;
    let files =
        [("w/p.ldtk", project), ("w/p/one.ldtkl", level), ("w/p/backups/1/p.ldtk", project)];
    let folder = Folder::of(&files, "a.png w/items.txt w/sky.png w/a.ogg");
    folder.finds(
        "w/p.ldtk:1 hard a.png
         w/p.ldtk:3 source w/items.txt
         w/p.ldtk:4 soft w/p/one.ldtkl
         w/p.ldtk:5 hard w/sky.png
         w/p/one.ldtkl:1 hard w/sky.png
         w/p/one.ldtkl:2 hard a.png
         w/p/one.ldtkl:3 soft w/a.ogg
         w/p/one.ldtkl:5 error missing-reference w/b.ogg",
    );
    assert_eq!(folder.roots(), ["w/p.ldtk"]);
}

#[test]
fn an_ldtk_project_may_be_a_json_file() {
    let project =
        r#"{"__header__": {"fileType": "LDtk Project JSON"}, "levels": [{"bgRelPath": "a.png"}]}"#;
    let folder =
        Folder::of(&[("p.json", project), ("other.json", r#"{"bgRelPath": "a.png"}"#)], "a.png");
    folder.finds("p.json:1 hard a.png");
    assert_eq!(folder.roots(), ["p.json"]);
}
