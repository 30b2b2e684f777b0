//! Includes and imports in shaders that no engine claims.

mod modules;
mod preprocessor;

use depgraph_assets::EdgeKind;
use foldhash::HashMap;

use super::script::{self, Language, Piece, Token};
use crate::base::{path, text::decode};
use crate::scanner::{Content, Engine, Facts, File, Lines, Refusal, Scanner, Target};
use preprocessor::{State, directive};

const SHADERS: &[&str] = &[
    "glsl", "glsli", "glslh", "glslinc", "vert", "frag", "geom", "tesc", "tese", "comp", "task",
    "rgen", "rint", "rahit", "rchit", "rmiss", "rcall", "vs", "fs", "gs", "ps", "vsh", "fsh",
    "gsh", "psh", "csh", "vp", "fp", "hlsl", "hlsli", "fx", "fxh", "cg", "cginc", "compute",
    "shader", "usf", "ush", "sc", "metal", "msl", "slang", "slangh", "wgsl", "wesl",
];

/// Shaders include these too, but most are not theirs, so nothing in them is ever missing.
const HEADERS: &[&str] = &["h", "inc", "inl", "sh"];

/// Whether a file is a shader's source, by its name.
pub(crate) fn is_shader(path: &str) -> bool {
    File::new(path, "", Engine::Loose).has_extension(SHADERS)
}

pub(super) struct Shader;

impl Scanner for Shader {
    fn name(&self) -> &str {
        "shader 1"
    }

    fn reads(&self, file: &File) -> bool {
        file.engine() == Engine::Loose
            && (file.has_extension(SHADERS)
                || file.has_extension(HEADERS)
                || file.has_extension(&["mesh"]))
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        // Models have this extension too.
        if file.has_extension(&["mesh"]) && !decode(content.head(4096)?).contains("#version") {
            return Ok(());
        }
        scan(file, content, facts)
    }
}

pub(crate) fn scan(file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
    let text = content.text()?;
    let (tokens, mut numbers) = (script::tokens(&text, Language::Shader), Lines::new(&text));
    let lines = tokens.chunk_by(|a, b| !text[a.offset..b.offset].contains('\n'));
    let lines: Vec<_> = lines.map(|line| (line, numbers.at(line[0].offset))).collect();
    let states = preprocessor::states(&lines, file.has_extension(&["metal", "msl"]));
    let (is_wgsl, mut code, mut macros) =
        (file.has_extension(&["wgsl", "wesl"]), Vec::new(), HashMap::<_, Vec<_>>::default());
    for (&(line, number), state) in lines.iter().zip(states).filter(|it| it.1 != State::Never) {
        let mut include = |rest: &[Token]| match (
            written(&text, rest),
            rest.first().and_then(|it| macros.get(it.word()?)),
        ) {
            (Some(name), _) => refer(file, name, state, number, facts),
            (_, Some(names)) => names
                .iter()
                .for_each(|&name| refer(file, name, state.max(State::Sometimes), number, facts)),
            _ if rest.is_empty() => {}
            _ => {
                let any = format!("**/*.{{{},{}}}", SHADERS.join(","), HEADERS.join(","));
                if file.has_extension(HEADERS) {
                    facts.may_use_at(any, "includes what a macro names", number)
                } else {
                    facts.builds(any, number)
                }
            }
        };
        match directive(line) {
            Some(("include" | "include_next", rest)) => include(rest),
            Some(("pragma", [word, rest @ ..])) if word.word() == Some("include") => include(rest),
            Some(("import", rest)) if !is_wgsl && written(&text, rest).is_some() => include(rest),
            Some(("define", [name, rest @ ..])) => {
                name.word()
                    .zip(written(&text, rest))
                    .into_iter()
                    .for_each(|(name, it)| macros.entry(name).or_default().push(it));
            }
            Some(("define_import_path", rest)) => {
                facts.answer_to(modules::name(&Vec::from_iter(rest.iter().filter_map(Token::word))))
            }
            // bgfx's compiler reads the types of these from a file of this name.
            None if line[0].is(b'$')
                && file.has_extension(&["sc"])
                && !code.iter().any(|it: &&Token| it.is(b'$')) =>
            {
                facts.refer(searched(file, "varying.def.sc"), EdgeKind::Hard, number).optional();
                code.extend(line);
            }
            _ => code.extend(line),
        }
    }
    if file.has_extension(&["slang", "slangh"]) {
        modules::slang(file, &code, &mut numbers, facts);
    } else if is_wgsl || file.has_extension(SHADERS) && text.contains("#import") {
        modules::wgsl(file, &code, &mut numbers, facts)?;
    }
    Ok(())
}

/// The name that some tokens start with, and whether it is in angle brackets.
fn written<'a>(text: &'a str, tokens: &[Token]) -> Option<(&'a str, bool)> {
    let first = tokens
        .first()
        .filter(|it| matches!(it.piece, Piece::Text(_) | Piece::Symbol(b'<' | b'\'')))?;
    Some((text[first.offset + 1..].lines().next()?.split_once(['"', '\'', '>'])?.0, first.is(b'<')))
}

fn refer(
    file: &File,
    (written, is_angled): (&str, bool),
    state: State,
    line: u32,
    facts: &mut Facts,
) {
    let ending = path::join("", written);
    // Angle brackets do not look beside the file first.
    let target = if is_angled && !path::is_outside(&ending) {
        Target::ending(ending)
    } else {
        searched(file, written)
    };
    let kind = if state == State::AsCpp { EdgeKind::Source } else { EdgeKind::Hard };
    let reference = facts.refer(target, kind, line).may_cycle();
    reference.is_include = state != State::AsCpp;
    if file.has_extension(HEADERS) || is_angled || state == State::AsCpp {
        reference.optional();
    } else if state == State::Sometimes || written.starts_with('/') {
        reference.uncertain();
    }
}

/// Beside the file, or else on a search path, which could be any folder. A leading `/` stands for the
/// top of one. In Unreal, `/Plugin/NAME` and other first folders stand for a `Shaders` folder.
fn searched(file: &File, written: &str) -> Target {
    let mounted = match Vec::from_iter(written.splitn(4, '/'))[..] {
        ["", "Plugin", plugin, rest] => {
            vec![format!("{plugin}/Shaders/{rest}"), format!("Shaders/{rest}")]
        }
        ["", _, ref rest @ ..] if !rest.is_empty() => vec![format!("Shaders/{}", rest.join("/"))],
        _ => Vec::new(),
    };
    let written = written.trim_start_matches('/');
    let endings = [path::join("", written)]
        .into_iter()
        .chain(mounted)
        .filter(|it| !path::is_outside(it) && !it.is_empty());
    endings.map(Target::ending).fold(Target::path(file.beside(written)), Target::or)
}
