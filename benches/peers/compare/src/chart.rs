//! The ratios as an SVG bar chart, on a logarithmic axis.

use crate::race::Standings;
use crate::scenario::Scenario;

const ROW: usize = 22;
const TOP: usize = 52;
/// Where a ratio of 1/4 is, and how far each doubling goes.
const LEFT: f64 = 170.0;
const DOUBLING: f64 = 70.0;

fn x(ratio: f64) -> f64 {
    LEFT + DOUBLING * (ratio.clamp(0.25, 40.0).log2() + 2.0)
}

pub fn svg(rows: &[(&Scenario, Standings)]) -> String {
    let bottom = TOP + ROW * rows.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='900' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='12' y='20' font-size='14'>Times as fast as the fastest peer. A black mark is the ratio that we require.</text>\n",
        bottom + 10
    );
    for ratio in [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0] {
        let (x, colour) = (x(ratio), if ratio == 1.0 { "#666" } else { "#ddd" });
        svg += &format!("<path d='M{x} {}V{bottom}' stroke='{colour}'/>", TOP - 4);
        svg += &format!("<text x='{x}' y='{}' text-anchor='middle'>{ratio}×</text>\n", TOP - 9);
    }
    for (index, (Scenario { id, required, .. }, standings)) in rows.iter().enumerate() {
        let (ratio, y) = (standings.peer / standings.ours, TOP + ROW * index);
        let (end, mark, peer) = (x(ratio), x(*required), standings.peer_name.split(',').next());
        let colour = if ratio < *required { "#d55e00" } else { "#5b9bd5" };
        svg += &format!(
            "<text x='12' y='{0}'>{id}</text>\
             <path d='M{1} {2}H{end:.1}' stroke='{colour}' stroke-width='14'/>\
             <path d='M{mark:.1} {3}v18' stroke='black' stroke-width='2'/>\
             <text x='{4:.1}' y='{0}'>{ratio:.1}× {5}</text>\n",
            y + 15,
            x(1.0),
            y + 11,
            y + 2,
            end.max(mark).max(x(1.0)) + 6.0,
            peer.unwrap_or_default(),
        );
    }
    svg + "</svg>\n"
}
