//! C#: the resources, shaders, scenes and paths that it names in strings.

use depgraph_assets::{EdgeKind, Pattern};

use super::{folders, guid, meta, shader};
use crate::base::path;
use crate::scanner::{Facts, File, Lines, Refusal, Target};
use crate::scanners::script::{self, HOLE, Language, Phrase, names_a_file};

#[rustfmt::skip]
const SCENE_LOADERS: &[&str] = &[
    "LoadScene", "LoadSceneAsync", "LoadLevel", "LoadLevelAsync", "LoadLevelAdditive",
    "LoadLevelAdditiveAsync",
];

pub(super) fn scan(file: &File, source: &str, facts: &mut Facts) -> Result<(), Refusal> {
    // Splitting a script is the slow part, and most name no file.
    const SIGNS: [&str; 5] = ["Load", "Shader", "Assets", "Packages/", "GUID"];
    if !SIGNS.iter().any(|sign| memchr::memmem::find(source.as_bytes(), sign.as_bytes()).is_some())
    {
        return Ok(());
    }
    let mut lines = Lines::new(source);
    for phrase in script::phrases(&script::tokens(source, Language::CSharp)) {
        if !phrase.is_compared && phrase.text.contains(|c| c != HOLE && c != '/') {
            string(file, &phrase, lines.at(phrase.offset), facts);
        }
    }
    Ok(())
}

fn string(file: &File, phrase: &Phrase, line: u32, facts: &mut Facts) {
    let Phrase { text, callee, receiver, .. } = phrase;
    let is_editor = folders::is_for_editor(file)
        || receiver.starts_with("Editor")
        || *receiver == "AssetDatabase";
    let kind = if is_editor { EdgeKind::Editor } else { EdgeKind::Soft };
    match (*receiver, *callee) {
        ("Resources", "Load" | "LoadAsync") => resource(file, text, kind, line, facts),
        ("Resources", "LoadAll") => {
            let folder = script::pattern(&file.at_home(&format!("\0/Resources/{text}/\0")));
            facts.refer(Target::pattern(folder), kind, line).optional();
        }
        // Unity's own shaders are not in the project.
        ("Shader", "Find") => {
            _ = facts.refer(Target::name(shader::name(text)), kind, line).optional()
        }
        _ if SCENE_LOADERS.contains(callee) && *receiver != "Addressables" => {
            scene(file, phrase, line, facts);
        }
        _ if guid::is_guid(text) => _ = facts.refer(guid::target(text), kind, line).optional(),
        _ if text.starts_with("Assets/") || text.starts_with("Packages/") => {
            asset(file, text, kind, line, facts);
        }
        _ => {}
    }
}

fn resource(file: &File, text: &str, kind: EdgeKind, line: u32, facts: &mut Facts) {
    let stem = file.at_home(&format!("\0/Resources/{text}"));
    let files = script::pattern(&format!("{stem}.")) + "*";
    if text.contains(HOLE) {
        facts.builds(files, line);
    } else {
        let target = Target::name(meta::resource(text)).or(Target::pattern(files));
        facts.refer(target, kind, line).uncertain();
    }
}

/// A scene goes by its name, or by the end of its path.
fn scene(file: &File, phrase: &Phrase, line: u32, facts: &mut Facts) {
    let text = format!("{}.unity", phrase.text.trim_end_matches(".unity"));
    if text.contains(HOLE) {
        return facts.builds(script::pattern(&file.at_home(&format!("\0/{text}"))), line);
    }
    let in_any_case = Target::name(meta::scene(path::name(text.trim_end_matches(".unity"))));
    let reference = facts.refer(Target::ending(text).or(in_any_case), EdgeKind::Soft, line);
    // A game's own function of the same name may take anything.
    if matches!(phrase.receiver, "SceneManager" | "Application") {
        reference.uncertain();
    } else {
        reference.optional();
    }
}

/// Tools name what they write as well as what they read, so nothing need be there.
fn asset(file: &File, text: &str, kind: EdgeKind, line: u32, facts: &mut Facts) {
    let path = file.at_home(text);
    if path::is_outside(&path)
        || !text.split('/').nth(1).is_some_and(|part| part.starts_with(|c| c != HOLE))
    {
    } else if text.contains(HOLE) {
        facts.builds(script::pattern(&path), line);
    } else if names_a_file(text) {
        facts.refer(shader::project_path(file, text), kind, line).optional();
    } else {
        facts.may_use_at(Pattern::escape(&path) + "/**", &format!("names the folder {path}"), line);
    }
}
