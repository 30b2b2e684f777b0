//! Includes and imports in shaders that no engine claims.

mod modules;
mod preprocessor;

use depgraph_assets::EdgeKind;

use crate::base::path;
use crate::scanner::{Content, Engine, Facts, File, Refusal, Scanner, Target};
use preprocessor::{Conditions, State};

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
            && (file.has_extension(SHADERS) || file.has_extension(HEADERS))
    }

    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal> {
        let text = preprocessor::uncommented(&content.text()?);
        let mut conditions = Conditions::default();
        let mut lines = text.lines().map(str::trim).zip(1..);
        while let Some((line, number)) = lines.next() {
            let (word, rest) = preprocessor::directive(line);
            let state = conditions.follow(word, rest);
            match word {
                _ if state == State::Never => {}
                "#include" | "#include_next" => include(file, rest, state, number, facts),
                "#pragma" if preprocessor::directive(rest).0 == "include" => {
                    include(file, preprocessor::directive(rest).1, state, number, facts);
                }
                "#import"
                    if !file.has_extension(&["wgsl", "wesl"]) && rest.starts_with(['"', '<']) =>
                {
                    include(file, rest, state, number, facts);
                }
                "#define_import_path" => facts.answer_to(modules::name(rest)),
                "import" | "__include" | "__exported"
                    if file.has_extension(&["slang", "slangh"]) =>
                {
                    modules::slang(file, rest, number, facts);
                }
                "#import" | "import" if file.has_extension(SHADERS) => {
                    let mut rest_of_file = lines.by_ref().map(|(line, _)| line);
                    modules::wgsl(file, rest, &mut rest_of_file, number, facts)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn include(file: &File, rest: &str, state: State, line: u32, facts: &mut Facts) {
    let is_header = file.has_extension(HEADERS);
    let Some((written, _)) =
        rest.strip_prefix(['"', '\'', '<']).and_then(|rest| rest.split_once(['"', '\'', '>']))
    else {
        // A macro gives the name.
        if !is_header && !rest.is_empty() {
            facts.builds(format!("**/*.{{{},{}}}", SHADERS.join(","), HEADERS.join(",")), line);
        }
        return;
    };
    let reference = facts.refer(searched(file, written), EdgeKind::Hard, line).may_cycle();
    if is_header || rest.starts_with('<') {
        reference.optional();
    } else if state == State::Sometimes || written.starts_with('/') {
        reference.uncertain();
    }
}

/// Beside the file, or else on a search path, which could be any folder. A leading `/` stands
/// for the top of one.
fn searched(file: &File, written: &str) -> Target {
    let written = written.trim_start_matches('/');
    let (near, ending) = (Target::path(file.beside(written)), path::join("", written));
    if path::is_outside(&ending) || ending.is_empty() {
        near
    } else {
        near.or(Target::ending(ending))
    }
}
