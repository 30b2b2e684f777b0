// The tabs beside the graph.

/** @import { View } from "./view.js" */
import { button, byId, html } from "./elements.js";
import { reportOverview } from "./overview.js";
import { reportFindings, reportGroups, reportLayers, reportPath, reportSkips } from "./reports.js";
import { go } from "./view.js";
import { digits } from "./words.js";

/** @type {Record<string, {title: string, make: (view: View) => HTMLElement[], count?: (view: View) => number}>} */
const TABS = {
  overview: { title: "Overview", make: reportOverview },
  findings: { title: "Findings", make: reportFindings, count: ({ graph }) => graph.capture.findings.length },
  path: { title: "Critical path", make: reportPath },
  skips: {
    title: "Skipped",
    make: reportSkips,
    count: ({ frame }) => frame.failed.size + frame.stored.skips.node.length,
  },
  groups: { title: "Groups", make: reportGroups, count: ({ frame }) => frame.unsettled.size },
  layers: { title: "Layers", make: reportLayers },
};

/** @returns {(view: View) => void} What shows a view. */
export function startTabs() {
  let shown = "";
  return (view) => {
    const chosen = view.tab !== null && Object.hasOwn(TABS, view.tab) ? view.tab : "overview";
    // A list keeps its place while its nodes are clicked.
    const key = `${chosen} ${view.frame.index}`;
    if (key !== shown) {
      const tabs = Object.entries(TABS).map(([tab, { title, count }]) => {
        const badge = count?.(view) ? html("span", "count", digits(count(view))) : "";
        return button(tab === chosen ? "chosen" : "", () => go({ tab }), title, badge);
      });
      byId("tabs", HTMLElement).replaceChildren(...tabs);
      byId("report", HTMLElement).replaceChildren(...TABS[chosen].make(view));
    }
    shown = key;
  };
}
