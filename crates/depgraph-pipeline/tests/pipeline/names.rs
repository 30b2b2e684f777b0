//! A file whose name any live text writes is never unused, and ships.

use std::{env, fs, path::PathBuf};

use depgraph_pipeline::{Code, Project};

use crate::project::Folder;

#[test]
fn program_in_any_language_keeps_what_it_names_or_builds_and_no_more() {
    let programs = [
        (
            "src/main.rs",
            r#"fn f<'a>(s: &'a S) { s.load("art/hero.png#Image"); s.load(format!("levels/{}.map", n + 1)); }"#,
        ),
        ("src/game.cpp", r#"load("art\\HERO.png"); load("levels/" + std::to_string(n) + ".map");"#),
        ("src/game.c", r#"load("hero.png"); sprintf(path, "%s/levels/%02d.map", base, n);"#),
        ("main.lua", r#"image("hero") read('levels/' .. n .. '.map')"#),
        ("main.py", r#"load(join("art", "hero.png")); [open(f) for f in listdir("levels")]"#),
        ("index.js", "load('./art/hero.png'); fetch(`levels/${n}.map`)"),
    ];
    for (path, code) in programs {
        let files = [
            (path, code),
            ("Makefile", ""),
            ("levels/1.map", "tiles = tile_set.dat"),
            ("README.md", "art/old.png"),
            ("dead.txt", "old.png"),
        ];
        let folder =
            Folder::of(&files, "art/hero.png art/old.png art/antihero.png tile_set.dat stray.obj");
        let unsure = "art/hero.png levels/1.map stray.obj tile_set.dat";
        assert_eq!(folder.unused(), ["art/antihero.png art/old.png dead.txt", unsure], "{path}");
        let shipped = folder.shipped();
        assert!(
            unsure.split(' ').all(|it| shipped.contains(it)) && !shipped.contains("old"),
            "{shipped}"
        );
        assert_eq!(shipped.contains(path), !path.starts_with("src/"), "{path}");
    }
}

#[test]
fn stray_model_is_unused_once_the_program_names_another() {
    let model = |image| format!(r#"{{"images": [{{"uri": "{image}"}}]}}"#);
    let files = [
        ("Cargo.toml", ""),
        ("src/main.rs", "\nload(\"a.gltf\")"),
        ("assets/a.gltf", &model("a.png")),
        ("assets/b.gltf", &model("b.png")),
    ];
    let folder = Folder::of(&files, "assets/a.png assets/b.png");
    assert_eq!(folder.unused(), ["assets/b.gltf assets/b.png", "assets/a.gltf assets/a.png"]);
    folder.ask(|_, scan| {
        let causes = scan.unused(&[]).unwrap().causes;
        assert_eq!(
            Vec::from_iter(causes.iter().map(|it| (&*it.file, it.line, it.files))),
            [("src/main.rs", 2, 2)]
        );
    });
}

#[test]
fn written_folders_choose_among_files_of_one_name() {
    let cases = [
        ("a.png", "", "My Art/a.png Art/a.png old/a.png"),
        ("old/a.png", "Art/a.png My Art/a.png", "old/a.png"),
        ("x/My Art/a.png", "Art/a.png old/a.png", "My Art/a.png"),
    ];
    for (written, unused, _) in cases {
        let folder = Folder::of(
            &[("depgraph.toml", "roots = ['list']"), ("list", written), ("My Art/a.png", "")],
            "Art/a.png old/a.png",
        );
        assert_eq!(folder.unused()[0], unused, "{written}");
    }
}

#[test]
fn each_doubt_can_be_settled() {
    let code = "load(\"sfx/\" + name)\nload(\"sfx/voice/%s.wav\" % name)\n# old.png";
    let cases = [
        ("", "", "old.png sfx/a.ogg sfx/voice/a.wav sfx/voice/b.wav"),
        (
            "[[reference]]\nfrom = 'main.py'\nto = 'sfx/voice/a.wav'",
            "",
            "old.png sfx/a.ogg sfx/voice/b.wav",
        ),
        (
            "[[dismiss]]\nfrom = 'main.py'\nline = 1",
            "sfx/a.ogg",
            "old.png sfx/voice/a.wav sfx/voice/b.wav",
        ),
        (
            "[[dismiss]]\nfrom = 'main.py'\nto = '*.png'",
            "old.png",
            "sfx/a.ogg sfx/voice/a.wav sfx/voice/b.wav",
        ),
    ];
    for (config, unused, unsure) in cases {
        let folder = Folder::of(
            &[("main.py", code), ("depgraph.toml", config)],
            "old.png sfx/a.ogg sfx/voice/a.wav sfx/voice/b.wav",
        );
        assert_eq!(folder.unused(), [unused, unsure], "{config}");
    }
}

#[test]
fn doubt_ships_nothing_that_is_banned_or_another_packages_and_says_so() {
    let config = "forbid = ['cut']\npackage = [{name = 'base', roots = ['list']}, {name = 'dlc', roots = ['dlc.png']}, \
        {name = 'next', roots = ['next.gltf'], released = false}]";
    let model = |image| format!(r#"{{"images": [{{"uri": "{image}"}}]}}"#);
    let files = [
        ("depgraph.toml", config),
        ("list", "ok.png dlc.png\nboss.png\nsled.png\nway.gltf"),
        ("next.gltf", &model("sled.png")),
        ("way.gltf", &model("cut/boss.png")),
    ];
    Folder::of(&files, "ok.png dlc.png cut/boss.png sled.png").ask(|project, scan| {
        let packing = scan.plan(&project.packages(), &[], &Default::default()).unwrap();
        assert_eq!(
            Vec::from_iter(packing.plan.packages[0].files.iter().map(|it| it.id())),
            ["list", "ok.png"]
        );
        assert_eq!(
            (packing.unsure("ok.png"), packing.problems.len()),
            (Some("list:1 names it"), 0)
        );
        let problems = scan.check(&[]).unwrap();
        assert_eq!(
            Vec::from_iter(problems.iter().map(|it| (it.line, it.code))),
            [2, 3, 4].map(|line| (line, Code::Forbidden))
        );
    });
}

#[test]
fn pointer_to_a_large_file_is_an_error_where_it_would_ship() {
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    let files = [
        ("depgraph.toml", "roots = ['list']"),
        ("list", "a.png"),
        ("a.png", pointer),
        ("dead.png", pointer),
    ];
    Folder::of(&files, "").ask(|_, scan| {
        let gaps = scan.plan(&[], &[], &Default::default()).unwrap().gaps();
        assert_eq!(
            Vec::from_iter(gaps.iter().map(ToString::to_string)),
            ["a.png: error: it is a Git LFS pointer; run `git lfs pull` [unreadable]"]
        );
    });
}

#[test]
#[ignore = "needs the corpus, in DEPGRAPH_CORPUS"]
fn no_file_that_a_real_game_names_is_unused_whichever_scanner_is_hidden() {
    let corpus = PathBuf::from(env::var_os("DEPGRAPH_CORPUS").expect("DEPGRAPH_CORPUS is not set"));
    let mut rescued = 0;
    for folder in fs::read_dir(corpus.join("projects"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_dir())
    {
        let open = |hidden: &str| {
            let mut project = Project::open(&folder).unwrap();
            project.set_scan_cache(false);
            project.remove_scanners(|name| name.split(' ').next() == Some(hidden));
            project
        };
        let project = open("none");
        let whole = project.scan(&()).unwrap();
        let roots: Vec<_> = whole.database().roots().map(|it| it.id().to_owned()).collect();
        // What the roots lead to through names that are written as text.
        let mut named: Vec<_> = whole.database().roots().collect();
        for next in 0.. {
            let Some(&asset) = named.get(next) else { break };
            for edge in asset.deps().filter(|it| it.line() > 0 && it.file() == asset.id()) {
                let text = fs::read(folder.join(asset.id())).unwrap();
                if String::from_utf8_lossy(&text)
                    .contains(edge.to().id().rsplit('/').next().unwrap())
                    && !named.contains(&edge.to())
                {
                    named.push(edge.to());
                }
            }
        }
        for hidden in
            ["godot", "unity", "model", "gltf", "wavefront", "tiled", "ldtk", "shader", "program"]
        {
            let project = open(hidden);
            let scan = project.scan(&()).unwrap();
            let dead = scan.unused(&roots).unwrap();
            let is_named = |path: &str| named.iter().any(|it| it.id() == path);
            let lost: Vec<_> = dead.unused.iter().filter(|it| is_named(it.path)).collect();
            assert!(lost.is_empty(), "{} without {hidden}: {lost:?}", folder.display());
            rescued += dead.unsure.iter().filter(|it| is_named(it.path)).count();
        }
    }
    assert!(rescued > 100, "only {rescued} files were found by name");
}
