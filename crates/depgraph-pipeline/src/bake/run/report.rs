//! A step's own account of its outputs, and of what they need at run time.

use std::{fs, path::Path};

use serde::Deserialize;

use crate::scan::Reported;

use crate::base::{path, text};

/// Other keys are let be: the game may read the file too.
#[derive(Deserialize)]
pub struct Report {
    pub outputs: Vec<Reported>,
}

impl Report {
    /// Gives paths from the project's folder. The file may also give them from `out_dir`.
    /// `prefix` is that of the staged paths, while the files are there.
    pub fn read(
        root: &Path,
        prefix: &str,
        file: &str,
        out_dir: Option<&str>,
    ) -> Result<Self, String> {
        let bytes = fs::read(root.join(format!("{prefix}{file}")))
            .map_err(|it| format!("cannot read {file}: {it}"))?;
        let mut report: Self = serde_json::from_str(&text::decode(&bytes))
            .map_err(|cause| format!("its report {file} is not valid: {cause}"))?;
        for output in &mut report.outputs {
            let written = super::reads::project_path(root, &output.path);
            let inside = out_dir.filter(|folder| path::below(&written, folder).is_none());
            let inside = inside.map(|folder| path::join(folder, &written));
            output.path =
                inside.filter(|it| root.join(format!("{prefix}{it}")).is_file()).unwrap_or(written);
            output.id.take_if(|id| id.is_empty());
        }
        Ok(report)
    }
}
