// The first view: what is wrong, which frames were slow, and what this frame had to wait for.

/** @import { View } from "./view.js" */
import { button, html, note, pagedList, shareRow } from "./elements.js";
import { reportFindings, reportPath } from "./reports.js";
import { go } from "./view.js";
import { counted, nanoseconds } from "./words.js";

const [FIRST_FINDINGS, FIRST_FRAMES] = [2, 5];

/** @param {View} view */
export function reportOverview(view) {
  const { findings, frames } = view.graph.capture;
  const title = (/** @type {string} */ text) => html("h2", "", text);
  return [
    title(findings.length > 0 ? counted(findings.length, "finding") : "Findings"),
    ...reportFindings(view, FIRST_FINDINGS),
    title("Slowest frames"),
    frames.length > 0 ? slowestFrames(view) : note("This capture has no frames."),
    title(frames.length > 0 ? `Critical path of frame ${view.frame.stored.number}` : "Critical path"),
    ...reportPath(view),
  ];
}

/**
 * With no clock, frames go by how many runs they had.
 * @param {View} view
 */
function slowestFrames({ graph, frame }) {
  const hasClock = graph.capture.frames.some((it) => it.duration_ns > 0);
  const sized = graph.capture.frames.map((it) => ({
    number: it.number,
    size: hasClock ? it.duration_ns : it.runs.node.length,
  }));
  sized.sort((a, b) => b.size - a.size);
  const list = pagedList(
    sized,
    ({ number, size }) => {
      const link = button("link", () => go({ frame: number }), `Frame ${number}`);
      const time = hasClock ? nanoseconds(size) : counted(size, "run");
      return shareRow(link, number === frame.stored.number ? `shown · ${time}` : time, size / (sized[0].size || 1));
    },
    FIRST_FRAMES,
  );
  list.classList.add("slowest");
  return list;
}
