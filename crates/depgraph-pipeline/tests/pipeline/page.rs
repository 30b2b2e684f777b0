//! The report. What it does in a browser is checked by `web/tests`.

use std::{fs, path::Path, process::Command};

use depgraph_assets::{Package, Variant};
use depgraph_pipeline::{Project, Scan};
use serde_json::Value;

use crate::project::Folder;

const HOSTILE: &str = if cfg!(windows) {
    "'&amp; #%.png"
} else {
    "</script>\"<img src=x onerror=alert(1)><!--&amp; /* data */#%.png"
};

const CONFIG: &str = r#"
variants = {locale = ["de", "en"]}
package = [
    {name = "base", roots = ["start.list"]},
    {name = "north", roots = ["dlc/north.list"], requires = ["base"]},
    {name = "south", roots = ["dlc/south.list"], requires = ["base"]},
]
scanner = [
    {files = "**/*.list", regex = '^hard (.*)', path = "{value}"},
    {files = "**/*.list", regex = '^soft (.*)', path = "{value}", kind = "soft", patterns = true},
    {files = "**/*.list", regex = '^inline (.*)', path = "{value}", kind = "inline"},
    {files = "**/*.list", regex = '^source (.*)', path = "{value}", kind = "source"},
]
"#;

/// `prefab.list` is met flattened first, and later as itself through what it names.
fn game() -> Folder {
    let start = format!(
        "inline prefab.list\nsoft art/**\nsource raw.psd\nhard menu.ui\nhard a.frag\nhard {HOSTILE}"
    );
    let files = [
        ("depgraph.toml", CONFIG),
        ("start.list", &start),
        ("prefab.list", "\nhard part.list"),
        ("part.list", "hard prefab.list"),
        ("dlc/north.list", "hard dlc/snow.png\nhard art/big.png"),
        ("dlc/south.list", "\nhard dlc/snow.png"),
        ("a.frag", "#include NAME"),
        (HOSTILE, &"x".repeat(9000)),
    ];
    let folder = Folder::of(&files, "raw.psd menu.de.ui menu.en.ui maybe.glsl art/empty.png");
    let sizes = [
        ("art/big.png", 40),
        ("art/ui/icons/Cafe\u{301}.png", 20),
        ("art/a.ogg", 10),
        ("dlc/snow.png", 30),
        ("old/cut.png", 5),
    ];
    sizes.iter().for_each(|(path, kilobytes)| folder.write(path, vec![0; kilobytes * 1000]));
    folder
}

fn page_of(project: &Project, scan: &Scan) -> String {
    let mut packing = scan.plan(&project.packages(), &[], &Variant::new()).unwrap();
    packing.plan.share();
    packing.to_page().unwrap()
}

fn data_of(page: &str) -> Value {
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(data.split_once('<').unwrap().0).unwrap()
}

fn path_of<'a>(data: &'a Value, asset: &Value) -> &'a str {
    data["paths"][asset.as_u64().unwrap() as usize].as_str().unwrap()
}

#[test]
fn no_name_becomes_markup_and_the_network_is_forbidden() {
    let page = game().ask(page_of);
    assert!(data_of(&page)["paths"].as_array().unwrap().contains(&HOSTILE.into()));
    assert_eq!(page.matches("</script").count(), 2);
    assert!(
        !page.contains("<!--") && !page.contains("<img") && page.contains("default-src 'none';")
    );
}

#[test]
fn each_chain_in_the_page_is_the_one_that_why_gives() {
    game().ask(|project, scan| {
        let plan = scan.plan(&project.packages(), &[], &Variant::new()).unwrap().plan;
        let data = data_of(&page_of(project, scan));
        let step = |number: &Value| &data["steps"][number.as_u64().unwrap() as usize];
        for (number, package) in plan.packages.iter().enumerate() {
            let causes = data["packages"][number]["causes"].as_array().unwrap();
            assert_eq!(causes.len(), package.files.len());
            for last in causes.iter().map(step) {
                let steps = std::iter::successors(Some(last), |it| it[1].get(0).map(step));
                let shown =
                    steps.filter_map(|it| Some((path_of(&data, &it[0]), it[1][2].as_u64()?)));
                let asset = scan.find(path_of(&data, &last[0])).unwrap();
                let why = package.reach.as_ref().unwrap().why(asset).unwrap();
                let why = why.iter().rev().map(|edge| (edge.to().id(), edge.line().into()));
                assert_eq!(shown.collect::<Vec<_>>(), why.collect::<Vec<_>>());
            }
        }
    });
}

#[test]
fn what_other_packages_than_the_config_s_hold_is_not_unused() {
    game().ask(|_, scan| {
        let packing = scan.plan(&[Package::new("old").root("old")], &[], &Variant::new()).unwrap();
        let data = data_of(&packing.to_page().unwrap());
        assert_eq!(path_of(&data, &data["packages"][0]["files"][0]), "old/cut.png");
        assert_eq!(data["unused"], Value::Array(Vec::new()));
    });
}

#[test]
fn a_page_replaces_an_earlier_one_and_no_other_file_of_the_project() {
    let folder = game();
    let [page, source] = ["page.html", "part.list"].map(|name| folder.0.path().join(name));
    folder.ask(|project, scan| {
        let packing = scan.plan(&project.packages(), &[], &Variant::new()).unwrap();
        assert_eq!(packing.write_page(&page).unwrap(), packing.write_page(&page).unwrap());
        assert!(packing.write_page(&source).unwrap_err().to_string().contains("is no report"));
    });
    assert_eq!(fs::read_to_string(source).unwrap(), "hard prefab.list");
    assert!(!folder.ask(page_of).contains("page.html"));
}

/// 100,000 files, half of them in one folder, and a chain of 1,000.
fn large() -> Folder {
    let folder =
        Folder::of(&[("depgraph.toml", CONFIG)], "dlc/north.list dlc/south.list 1000.list");
    folder.write("start.list", "soft flat/*\nsoft tree/**\nhard 0.list");
    (0..1000).for_each(|n| folder.write(&format!("{n}.list"), format!("hard {}.list", n + 1)));
    for n in 0..50_000 {
        for path in [format!("flat/{n}.png"), format!("tree/{}/{}/{n}.ogg", n % 7, n % 100)] {
            folder.write(&path, "");
            let file = fs::File::options().write(true).open(folder.0.path().join(path)).unwrap();
            file.set_len(1000 + 50_000_000 / (n + 1)).unwrap();
        }
    }
    folder
}

#[test]
#[ignore = "needs Chromium, Node.js and the packages that .ci/web installs"]
fn the_report_works_in_chromium() {
    // They stay there afterwards, to be looked at.
    let pages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reports");
    fs::create_dir_all(&pages).unwrap();
    for (name, folder) in
        [("game", game()), ("large", large()), ("empty", Folder::of(&[], "a.obj"))]
    {
        fs::write(pages.join(format!("{name}.html")), folder.ask(page_of)).unwrap();
    }
    let broken = game();
    broken.write("dlc/south.list", "\nhard dlc/snow.png\nhard gone.png");
    let unshared = broken.ask(|project, scan| {
        scan.plan(&project.packages(), &[], &Variant::new()).unwrap().to_page().unwrap()
    });
    fs::write(pages.join("unshared.html"), unshared).unwrap();
    let mut node = Command::new("node");
    node.args(["--test-reporter=spec", "web/tests/report.js"]).env("PAGES", &pages);
    assert!(node.env("HOSTILE_NAME", HOSTILE).status().expect("node runs").success());
}
