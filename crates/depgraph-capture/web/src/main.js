// Starts the panes, and shows them each view.

/** @import { Capture } from "./capture.js" */
import { showDetails } from "./details.js";
import { startDiagram } from "./diagram.js";
import { byId } from "./elements.js";
import { keepingFocus } from "./focus.js";
import { startFrames } from "./frames.js";
import { indexGraph } from "./graph.js";

import { startSearch } from "./search.js";
import { startTabs } from "./tabs.js";
import { Timeline } from "./timeline.js";
import { LIMITS, go, readView } from "./view.js";
import { counted } from "./words.js";

/** @param {Capture} capture */
function start(capture) {
  const graph = indexGraph(capture);
  const totals = {
    node: graph.visible.length,
    edge: capture.edges.kind.length,
    frame: capture.frames.length,
    worker: capture.workers,
  };
  const summary = Object.entries(totals).map(([noun, count]) => counted(count, noun));
  byId("summary", HTMLElement).textContent = summary.join(" · ");
  const limit = byId("limit", HTMLSelectElement);
  limit.append(...LIMITS.map((count) => new Option(String(count))));
  limit.onchange = () => go({ limit: limit.value });
  startSearch(capture);

  let view = readView(graph);
  const timeline = new Timeline(view);
  const panes = [startFrames(capture), showDetails, startTabs(), startDiagram()];
  const show = () => {
    limit.value = String(view.limit);
    timeline.show(view);
    for (const pane of panes) pane(view);
  };
  addEventListener("hashchange", () => {
    view = readView(graph, view);
    keepingFocus(show);
  });
  // The canvases take their colours when they are drawn.
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => keepingFocus(show));
  show();
}

/** @type {Capture | {error: string}} */
const embedded = JSON.parse(byId("capture", HTMLElement).textContent);
if ("error" in embedded) byId("summary", HTMLElement).textContent = embedded.error;
else start(embedded);
