//! The report: the files of `web` and a project's packages, joined into one HTML file.

mod data;

use std::path::Path;

use depgraph_file::write_file;

use crate::analysis::Packing;
use crate::base::Error;
use crate::scanners::is_page_of;

const TEMPLATE: &str = include_str!("../../../web/page.html");

const STYLE: &str = concat!(
    include_str!("../../../web/style/colours.css"),
    include_str!("../../../web/style/panes.css"),
    include_str!("../../../web/style/lists.css"),
    include_str!("../../../web/style/treemap.css"),
);

/// Each comes after those that it imports. They share one scope, so no two may declare one name.
const MODULES: &str = concat!(
    include_str!("../../../web/src/data.js"),
    include_str!("../../../web/src/words.js"),
    include_str!("../../../web/src/tree.js"),
    include_str!("../../../web/src/view.js"),
    include_str!("../../../web/src/focus.js"),
    include_str!("../../../web/src/elements.js"),
    include_str!("../../../web/src/squarify.js"),
    include_str!("../../../web/src/treemap.js"),
    include_str!("../../../web/src/details.js"),
    include_str!("../../../web/src/tables.js"),
    include_str!("../../../web/src/navigation.js"),
    include_str!("../../../web/src/search.js"),
    include_str!("../../../web/src/main.js"),
);

impl Packing<'_> {
    /// One HTML file, which uses no network, that shows the packages' sizes, why each file ships,
    /// the files that are unused or unsure, and the project's problems.
    pub fn to_page(&self) -> Result<String, Error> {
        let data = serde_json::to_string(&data::Data::of(self)?);
        let data = data.map_err(|cause| Error::invalid(cause.to_string()))?;
        // A browser cannot import from within one file. Each import is one line.
        let script: Vec<_> = MODULES.lines().filter(|line| !line.starts_with("import ")).collect();
        Ok(TEMPLATE
            .replacen("/* style */", STYLE, 1)
            .replacen("/* modules */", &script.join("\n"), 1)
            // Last, so that no name is taken for a placeholder. With no `<`, none ends the element.
            .replacen("/* data */", &data.replace('<', "\\u003c"), 1))
    }

    /// Writes [that page](Self::to_page), and gives its size. It replaces no file of the project
    /// but an earlier page.
    pub fn write_page(&self, path: impl AsRef<Path>) -> Result<u64, Error> {
        let path = path.as_ref();
        let real = dunce::canonicalize(path).ok();
        if real.is_some_and(|real| real.starts_with(self.scan.project.folder()) && is_other(&real))
        {
            let advice = "is no report, and is not replaced; delete it or name another file";
            return Err(Error::invalid(format!("{} {advice}", path.display())));
        }
        let page = self.to_page()?;
        write_file(path, page.as_bytes()).map_err(|cause| Error::io("write", path, &cause))?;
        Ok(page.len() as u64)
    }
}

/// Whether it is a file that holds something other than a page.
fn is_other(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) && !is_page_of(path, "report")
}
