//! What each of Godot's export presets holds, and what it needs.

use depgraph_assets::{Asset, Edge, EdgeKind, Variant};
use foldhash::HashSet;
use regex::Regex;

use super::Export;
use crate::base::{Code, Problem, Severity, path};
use crate::scan::Scan;
use crate::scanner::{Engine, Preset, Selection};

/// What Godot loads as a resource, or imports.
#[rustfmt::skip]
const RESOURCES: &[&str] = &[
    "tscn", "tres", "scn", "res", "escn", "gd", "cs", "gdshader", "gdshaderinc", "shader", "glsl", "json",
    "gdextension", "gdns", "gdnlib", "po", "mo", "translation", "material", "mesh", "anim", "theme",
    "crt", "ogv", "dds", "ktx", "png", "jpg", "jpeg", "webp", "svg", "bmp", "tga", "exr", "hdr", "wav",
    "ogg", "mp3", "ttf", "otf", "woff", "woff2", "fnt", "gltf", "glb", "obj", "fbx", "dae", "blend",
];
/// Their importers put what these refer to into the imported file, or their exporters copy it.
const SELF_CONTAINED: &[&str] = &["gltf", "glb", "obj", "mtl", "fnt", "gdextension", "gdnlib"];

fn is_among(extensions: &[&str], asset: Asset) -> bool {
    extensions.iter().any(|it| it.eq_ignore_ascii_case(path::extension(asset.id())))
}

/// Filters are parted by commas. Case does not count, and `*` takes in folders too.
fn filter(text: &str) -> Option<Regex> {
    let each = text
        .split(',')
        .map(|it| it.trim().trim_start_matches("res://"))
        .filter(|it| !it.is_empty());
    let each: Vec<_> =
        each.map(|it| regex::escape(it).replace(r"\*", ".*").replace(r"\?", ".")).collect();
    Regex::new(&format!("(?i)^(?:{})$", each.join("|"))).ok()
}

fn is_ignored(scan: &Scan, asset: Asset) -> bool {
    scan.detail(asset.id()).is_aside
        && path::folders(asset.id())
            .any(|it| scan.project.folder().join(it).join(".gdignore").exists())
}

fn held<'a>(scan: &'a Scan, home: &str, preset: &Preset) -> Vec<Asset<'a>> {
    let [include, exclude] = [&preset.include, &preset.exclude].map(|it| filter(it));
    let matches = |filter: &Option<Regex>, asset: Asset| {
        filter
            .as_ref()
            .zip(path::below(asset.id(), home))
            .is_some_and(|(it, path)| it.is_match(path))
    };
    let is_resource = |asset: Asset| {
        let is_loaded = |edge: Edge| {
            edge.kind() == EdgeKind::Hard && is_among(&["tscn", "tres", "gd"], edge.from())
        };
        is_among(RESOURCES, asset)
            || !scan.detail(asset.id()).sidecars.is_empty()
            || asset.users().any(is_loaded)
    };
    let is_listed = |asset: Asset| {
        preset.files.iter().any(|it| it == asset.id() || path::below(asset.id(), it).is_some())
    };
    let settings = scan.database.get(&path::child(home, "project.godot"));
    let mut chosen = HashSet::default();
    if preset.selection == Selection::Listed {
        let autoloads = settings
            .iter()
            .flat_map(|it| it.deps())
            .filter(|it| it.kind() == EdgeKind::Hard && it.line() != scan.start_line(home));
        let mut open: Vec<_> = preset
            .files
            .iter()
            .filter_map(|it| scan.database.get(it))
            .chain(autoloads.map(|it| it.to()))
            .collect();
        while let Some(asset) = open.pop() {
            // Godot does not follow what a script loads.
            if chosen.insert(asset.index()) && !is_among(&["gd", "cs"], asset) {
                open.extend(
                    asset.deps().filter(|it| it.kind() == EdgeKind::Hard).map(|it| it.to()),
                );
            }
        }
    }
    let is_held = |&asset: &Asset| {
        let is_chosen = if preset.selection == Selection::Listed {
            chosen.contains(&asset.index())
        } else {
            is_resource(asset) && !is_listed(asset)
        };
        scan.home(asset.id()).0 == home
            && (is_chosen || matches(&include, asset) || Some(asset) == settings)
            && !matches(&exclude, asset)
            && !is_ignored(scan, asset)
    };
    scan.database.assets().filter(is_held).collect()
}

/// The edges by which these assets' needs first reach what is not held.
fn missing<'a>(
    scan: &'a Scan,
    from: Vec<Asset<'a>>,
    holds: impl Fn(Asset<'a>) -> bool,
) -> Vec<Edge<'a>> {
    let Ok(reach) = scan.database.shipped(from, &Variant::new()) else { return Vec::new() };
    let causes = reach.assets().filter(|&it| !holds(it)).filter_map(|it| reach.cause(it));
    causes
        .filter(|it| {
            (holds(it.from()) || it.from().is_root()) && !is_among(SELF_CONTAINED, it.from())
        })
        .collect()
}

fn roots<'a>(scan: &'a Scan, home: &str) -> Vec<Asset<'a>> {
    scan.database.roots().filter(|it| scan.home(it.id()) == (home, Engine::Godot)).collect()
}

pub(super) fn exports<'a>(scan: &'a Scan) -> Vec<Export<'a>> {
    let all: Vec<_> = scan.presets.iter().map(|(home, preset)| held(scan, home, preset)).collect();
    let has = |at: usize, asset: Asset| {
        all[at].binary_search_by_key(&asset.index(), |it| it.index()).is_ok()
    };
    let export = |(at, (home, preset)): (usize, &(String, Preset))| {
        let settings = scan.database.get(&path::child(home, "project.godot"));
        let start = settings
            .and_then(|it| it.deps().find(|edge| edge.line() == scan.start_line(home)))
            .map(|it| it.to());
        let is_game = |at| start.is_none_or(|it| has(at, it));
        // One without the start scene is a pack that the game loads.
        let missing = if is_game(at) || !(0..all.len()).any(is_game) {
            missing(scan, roots(scan, home), |it| has(at, it))
        } else {
            let own = all[at].iter().copied().filter(|&it| Some(it) != settings).collect();
            missing(scan, own, |it| {
                (0..all.len()).any(|other| (other == at || is_game(other)) && has(other, it))
            })
        };
        Export {
            name: preset.name.clone(),
            files: all[at].clone(),
            roots: all[at].clone(),
            missing,
        }
    };
    scan.presets.iter().enumerate().map(export).collect()
}

pub(super) fn problems(scan: &Scan) -> Vec<Problem> {
    let (exports, mut problems) = (exports(scan), Vec::new());
    let mut report = |edge: Edge, why: String, is_in_none: bool| {
        let (id, is_fatal) = (edge.to().id(), is_in_none && edge.kind() == EdgeKind::Hard);
        let problem = Problem::error(
            Code::NotExported,
            edge.file(),
            edge.line(),
            id,
            format!("{id} is needed, but {why}"),
        );
        problems.push(problem.with(if is_fatal { Severity::Error } else { Severity::Warning }));
    };
    for (home, _) in scan.homes.iter().filter(|it| it.1 == Engine::Godot) {
        for edge in missing(scan, roots(scan, home), |it| !is_ignored(scan, it)) {
            report(edge, "Godot exports no folder with a .gdignore".to_owned(), true);
        }
    }
    for export in &exports {
        for &edge in export.missing.iter().filter(|it| !is_ignored(scan, it.to())) {
            let advice = if is_among(RESOURCES, edge.to()) {
                ""
            } else {
                "; add it to the preset's include_filter"
            };
            let is_in_none = exports.iter().all(|it| {
                it.files.binary_search_by_key(&edge.to().index(), |it| it.index()).is_err()
            });
            report(
                edge,
                format!("the export preset `{}` leaves it out{advice}", export.name),
                is_in_none,
            );
        }
    }
    problems
}
