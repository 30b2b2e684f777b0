//! A starting config for what a scan finds.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Write};

use crate::base::{Error, path};
use crate::config::FILE;
use crate::scan::Scan;

/// More roots than this with one extension are written as a pattern.
const MOST_LISTED: usize = 20;

const REST: &str = r#"
# Not scanned, and never listed as unused.
# ignore = ["docs", "**/*.blend"]

# A released package that reaches one of these is an error.
# forbid = ["levels/cut/**"]

# A name that a script builds at run time.
# [[reference]]
# from = "scripts/loot.gd"
# to = "items/*.tres"

# With none, all the roots make one package.
# [[package]]
# name = "base"
# roots = ["levels/first.tscn"]
#
# [[package]]
# name = "winter"
# roots = ["levels/winter/*.tscn"]
# requires = ["base"]
"#;

/// A root must be a valid pattern, and `\` in one parts folders.
fn literal(path: &str) -> String {
    let plain = |c: char| {
        if "[{*?".contains(c) {
            format!("[{c}]")
        } else if c == '}' {
            "[}]".into()
        } else {
            c.into()
        }
    };
    if depgraph_assets::Pattern::new(path).is_ok() {
        path.to_owned()
    } else {
        path.chars().map(plain).collect()
    }
}

impl Scan<'_> {
    /// Writes a `depgraph.toml` that names the roots found, and so changes no answer. It returns
    /// the roots as written, and fails if there is a config already.
    pub fn init(&self) -> Result<Vec<String>, Error> {
        let roots = self.starting_roots();
        let mut text = "version = 1\n\n# Where the game starts: files, folders or patterns. \
                        The engine's own roots always count.\n"
            .to_owned();
        if roots.is_empty() {
            text += "# roots = [\"levels/first.tscn\"]\n";
        } else {
            let lines =
                roots.iter().map(|root| format!("    {},\n", toml::Value::from(root.as_str())));
            text += &format!("roots = [\n{}]\n", lines.collect::<String>());
        }
        let path = self.project.folder().join(FILE);
        let mut file = File::create_new(&path).map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => Error::invalid(format!("{FILE} is there already")),
            _ => Error::io("write", FILE, &cause),
        })?;
        file.write_all((text + REST).as_bytes()).map_err(|cause| {
            // Half a config would stop the next try.
            let _ = std::fs::remove_file(&path);
            Error::io("write", FILE, &cause)
        })?;
        Ok(roots)
    }

    /// Those of loose folders. An engine goes on naming its own.
    fn starting_roots(&self) -> Vec<String> {
        let roots: Vec<_> = self.database.roots().collect();
        let mut by_extension = BTreeMap::<_, Vec<_>>::new();
        for root in roots.iter().filter(|root| self.detail(root.id()).is_start) {
            by_extension.entry(path::extension(root.id())).or_default().push(literal(root.id()));
        }
        let shorten = |(extension, ids): (&str, Vec<String>)| {
            let pattern = format!("**/*.{extension}");
            let is_exact = || self.select(&pattern).is_ok_and(|all| all.len() == ids.len());
            if ids.len() > MOST_LISTED && is_exact() { vec![pattern] } else { ids }
        };
        by_extension.into_iter().flat_map(shorten).collect()
    }
}
