//! Includes and imports.

use crate::project::Folder;

#[test]
fn an_include_is_beside_its_file_or_on_any_search_path() {
    let shader = "#include \"a.glsl\"\n  #  include<lib/b.glsl>\n#pragma include \"/lib/c.h\"\n#include <metal_stdlib>";
    let files = [("s/m.frag", shader), ("lib/c.h", "#include \"d.inc\"\n#include \"config.h\"")];
    Folder::of(&files, "s/a.glsl a.glsl x/lib/b.glsl y/lib/b.glsl mylib/b.glsl lib/d.inc").finds(
        "lib/c.h:1 hard lib/d.inc
         s/m.frag:1 hard s/a.glsl
         s/m.frag:2 hard x/lib/b.glsl
         s/m.frag:2 hard y/lib/b.glsl
         s/m.frag:3 hard lib/c.h",
    );
}

#[test]
fn a_missing_include_is_an_error_only_where_it_is_always_compiled() {
    let shader = r#"#ifndef GUARD
        #define GUARD 1
        #include "a.h" // "no.h"
        // #include "no.h"
        /* é
        #include "no.h" */ string s = "/*";
        #if 0
          #ifdef X
            #include "no.h"
          #else
            #include "no.h"
          #endif
        #elif defined(PS5)
          #include "b.h"
        #endif
        #include "c.h"
        #endif"#;
    Folder::of(&[("m.hlsl", shader)], "").finds(
        "m.hlsl:3 error missing-reference a.h
         m.hlsl:14 warning missing-reference b.h
         m.hlsl:16 error missing-reference c.h",
    );
}

#[test]
fn an_include_by_macro_makes_shaders_unsure_and_nothing_else() {
    Folder::of(&[("m.frag", "#include LIGHTS")], "lib/a.glsl a.png").ask(|_, scan| {
        let dead = scan.unused(&["m.frag".into()]).unwrap();
        assert!(dead.unused.iter().map(|file| file.path).eq(["a.png"]));
        assert_eq!(dead.unsure[0].path, "lib/a.glsl");
    });
}

#[test]
fn slang_modules_are_files() {
    let shader = "import lib.soft_light;\n__exported import b;\n__include \"c\";\nimport gone;\nimportant x;";
    Folder::of(&[("m.slang", shader)], "lib/soft-light.slang b.slang c.slang").finds(
        "m.slang:1 hard lib/soft-light.slang
         m.slang:2 hard b.slang
         m.slang:3 hard c.slang
         m.slang:4 warning missing-reference gone.slang",
    );
}

#[test]
fn wgsl_modules_are_found_by_declared_name_or_by_path() {
    let shader = r#"#import bevy_pbr::forward_io::VertexOutput
        #import game::{noise::{perlin as p, simplex},
            fog}
        #import "shaders/c.wgsl"::Colour
        import package::lib::d::blur;
        import super::super::e;"#;
    let files = [
        ("x/shaders/m.wgsl", shader),
        ("a.wgsl", "#define_import_path game::noise"),
        ("b.wgsl", "#define_import_path game::fog"),
    ];
    Folder::of(&files, "x/shaders/c.wgsl x/lib/d.wesl x/e.wgsl").finds(
        "x/shaders/m.wgsl:2 hard a.wgsl
         x/shaders/m.wgsl:2 hard b.wgsl
         x/shaders/m.wgsl:4 hard x/shaders/c.wgsl
         x/shaders/m.wgsl:5 hard x/lib/d.wesl
         x/shaders/m.wgsl:6 hard x/e.wgsl",
    );
}
