//! The `.meta` file beside each asset and folder: its GUID, and its importer's references.

use std::sync::LazyLock;

use depgraph_assets::{EdgeKind, Pattern};
use memchr::memmem::Finder;

use super::{guid, yaml};
use crate::base::path;
use crate::scanner::{Bundle, Facts, File, Lines, Note, Refusal};

static BUNDLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("assetBundleName: "));

pub(super) fn scan(file: &File, text: &str, facts: &mut Facts) -> Result<(), Refusal> {
    let asset = &file.path()[..file.path().len() - ".meta".len()];
    identify(asset, text, facts);
    yaml::guids(file, text, facts);
    if let Some(name) = resource_name(asset) {
        facts.answer_to(name);
    }
    let bundle = BUNDLE.find(text.as_bytes()).map(|at| &text[at + BUNDLE.needle().len()..]);
    if let Some(name) =
        bundle.and_then(|it| it.lines().next()).map(yaml::scalar).filter(|it| !it.is_empty())
    {
        facts.root();
        facts.notes.push(Note::Bundle(Bundle { name, is_group: false }));
    }
    if let Some(scene) = path::name(asset).strip_suffix(".unity") {
        facts.answer_to(self::scene(scene));
    }
    if finds_materials_by_name(text) {
        // It looks in the `Materials` folder beside the model, then in those further up.
        let parents = asset.match_indices('/').map(|(at, _)| Pattern::escape(&asset[..at]));
        for folder in parents {
            facts.may_use(folder + "/Materials/*.mat", "its importer finds materials by name");
        }
    }
    yaml::check(text)
}

fn identify(asset: &str, text: &str, facts: &mut Facts) {
    let own = (1..).zip(text.lines()).find_map(|(line, content)| {
        Some((line, content.strip_prefix("guid:")?.trim().trim_matches(['"', '\''])))
    });
    let Some((line, guid)) = own.filter(|(_, guid)| guid::is_guid(guid)) else {
        let line = own.map_or_else(|| Lines::new(text).at(0), |(line, _)| line);
        facts.fault(line, "expected `guid:` and 32 hexadecimal digits");
        return facts.keep("its GUID can't be read");
    };
    // A pointer does not say what it points to, and that decides its kind. A game can hold no
    // scene as an object, and only a prefab is flattened: an instanced model ships.
    let extension = path::extension(asset);
    if extension.eq_ignore_ascii_case("prefab") {
        facts.define(guid::name(guid), line);
    } else if extension.eq_ignore_ascii_case("unity") {
        facts.define_recast(guid::name(guid), line, EdgeKind::Hard, EdgeKind::Editor);
    } else {
        facts.define_recast(guid::name(guid), line, EdgeKind::Inline, EdgeKind::Hard);
    }
}

/// What `Resources.Load` knows an asset by, if it is in such a folder.
fn resource_name(asset: &str) -> Option<String> {
    let (_, below) = asset
        .rsplit_once("Resources/")
        .filter(|(above, _)| above.is_empty() || above.ends_with('/'))?;
    let extension = Some(path::extension(below)).filter(|extension| !extension.is_empty())?;
    Some(resource(&below[..below.len() - extension.len() - 1]))
}

/// The name for a path that is given to `Resources.Load`, in which case does not count.
pub(super) fn resource(path: &str) -> String {
    format!("resource {}", path::composed(path).to_lowercase())
}

/// The same for a scene's name.
pub(super) fn scene(name: &str) -> String {
    format!("scene {}", path::composed(name).to_lowercase())
}

/// The names that a `.meta` file's text defines.
pub(crate) fn guids_in_meta(text: &str) -> Vec<String> {
    text.lines().filter_map(|line| Some(guid::name(line.strip_prefix("guid:")?.trim()))).collect()
}

/// The only way until Unity 2017.2, and a setting since.
fn finds_materials_by_name(text: &str) -> bool {
    text.lines().take(6).any(|line| line == "ModelImporter:")
        && !["materialLocation: 1", "importMaterials: 0", "materialImportMode: 0"]
            .iter()
            .any(|setting| text.contains(setting))
}
