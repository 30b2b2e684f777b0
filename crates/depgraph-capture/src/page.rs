//! The page: the files of `web` and the stored capture, joined into one HTML file.

use serde_json::json;

use crate::{Capture, Error, format};

const TEMPLATE: &str = include_str!("../web/page.html");
const STYLE: &str = concat!(
    include_str!("../web/style/colours.css"),
    include_str!("../web/style/panes.css"),
    include_str!("../web/style/graph.css"),
    include_str!("../web/style/side.css"),
    include_str!("../web/style/narrow.css"),
);
const DAGRE: &str = include_str!("../web/vendor/dagre.min.js");
const DAGRE_LICENCE: &str = include_str!("../web/vendor/dagre.min.js.LEGAL.txt");

/// Each comes after those that it imports. They share one scope, so no two may declare one name.
const MODULES: &[&str] = &[
    include_str!("../web/src/capture.js"),
    include_str!("../web/src/lists.js"),
    include_str!("../web/src/units.js"),
    include_str!("../web/src/graph.js"),
    include_str!("../web/src/frame.js"),
    include_str!("../web/src/view.js"),
    include_str!("../web/src/words.js"),
    include_str!("../web/src/elements.js"),
    include_str!("../web/src/focus.js"),
    include_str!("../web/src/neighbourhood.js"),
    include_str!("../web/src/arrows.js"),
    include_str!("../web/src/layout.js"),
    include_str!("../web/src/gestures.js"),
    include_str!("../web/src/camera.js"),
    include_str!("../web/src/diagram.js"),
    include_str!("../web/src/canvas.js"),
    include_str!("../web/src/timeline.js"),
    include_str!("../web/src/frames.js"),
    include_str!("../web/src/details.js"),
    include_str!("../web/src/reports.js"),
    include_str!("../web/src/overview.js"),
    include_str!("../web/src/tabs.js"),
    include_str!("../web/src/search.js"),
    include_str!("../web/src/main.js"),
];

/// One HTML file that shows the capture, and uses no network.
///
/// For a capture that [`from_bytes`](crate::from_bytes) would refuse, the page shows the error.
pub fn to_page(capture: &Capture) -> String {
    let data = match format::check::check(capture) {
        Ok(()) => format::to_json(capture),
        Err(cause) => json!({"error": Error::invalid(cause).to_string()}).to_string(),
    };
    // The source map is not shipped, so a browser's tools must not look for it.
    let dagre = DAGRE.split("//# sourceMappingURL").next().unwrap_or(DAGRE);
    TEMPLATE
        .replacen("/* style */", STYLE, 1)
        .replacen("/* dagre */", &format!("{DAGRE_LICENCE}{dagre}"), 1)
        .replacen("/* modules */", &script(), 1)
        // Last, so that no name is taken for a placeholder. With no `<`, none can end the element.
        .replacen("/* capture */", &data.replace('<', "\\u003c"), 1)
}

/// A browser cannot import from within one file, so the imports, each of one line, are dropped.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let lines = lines.filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}
