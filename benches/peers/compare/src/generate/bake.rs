//! A tree of sources and includes, with the same steps for depgraph and for ninja.

use std::fmt::Write;
use std::{fs, io, path::Path};

use super::Random;

const IN_A_FOLDER: usize = 100;
const BYTES: usize = 1024;

const RULE: &str = r#"[[rule]]
name = "copy"
sources = ["src/**/*"]
outputs = ["out/{dir}/{stem}.out"]
depfile = "{output}.d"
command = ["./step", "{source}", "{output}", "{depfile}"]
"#;
/// With `deps`, ninja keeps depfiles in a log of its own, which its manual advises for speed.
const NINJA_RULE: &str =
    "rule copy\n  command = ./step $in $out $out.d\n  depfile = $out.d\n  deps = gcc\n";

/// The extensions of the sources and of the includes.
pub type Kind = [&'static str; 2];
/// No scanner reads these.
pub const OPAQUE: Kind = ["src", "part"];
pub const SHADERS: Kind = ["frag", "glsl"];

pub fn source(number: usize, kind: Kind) -> String {
    format!("src/{}/{number}.{}", number / IN_A_FOLDER, kind[0])
}

pub fn output(number: usize) -> String {
    format!("out/src/{}/{number}.out", number / IN_A_FOLDER)
}

/// Replaces the folder. There is an include for every nine sources, and each source names three.
pub fn write(project: &Path, sources: usize, kind: Kind, tool: &Path) -> io::Result<()> {
    if project.exists() {
        fs::remove_dir_all(project)?;
    }
    let save = |path: &str, line: String| {
        let path = project.join(path);
        fs::create_dir_all(path.parent().unwrap_or(project))?;
        fs::write(path, format!("{:.<BYTES$}", line + "\n// "))
    };
    let include = |number| format!("include/{}/{number}.{}", number / IN_A_FOLDER, kind[1]);
    let (includes, mut random, mut ninja) = (sources / 9, Random(1), NINJA_RULE.to_owned());
    (0..includes).try_for_each(|number| save(&include(number), number.to_string()))?;
    for number in 0..sources {
        let named = [(); 3].map(|()| include(random.below(includes)));
        let lines = named.each_ref().map(|path| format!("#include \"../../{path}\""));
        save(&source(number, kind), format!("// {}\n{}", named.join(" "), lines.join("\n")))?;
        _ = writeln!(ninja, "build {}: copy {} | step", output(number), source(number, kind));
    }
    fs::copy(tool, project.join("step"))?;
    fs::write(project.join("depgraph.toml"), RULE)?;
    fs::write(project.join("build.ninja"), ninja)
}
