// The reports of findings, the critical path, skips, groups and layers.

/** @import { View } from "./view.js" */
import { KIND, NONE, isGroup } from "./capture.js";
import { nodeList } from "./details.js";
import { FIRST_ROWS, button, fold, html, nodeLink, note, pagedList, row, shareRow } from "./elements.js";
import { isInLayers } from "./graph.js";
import { go } from "./view.js";
import { FINDING_WORDS, KIND_WORDS, OBSTACLE_CLAUSES, OBSTACLE_WORDS } from "./words.js";
import { counted, digits, nameOf, printable, repeatsOf, timeIn } from "./words.js";

/** @param {View} view */
export function reportFindings({ graph: { capture } }, first = FIRST_ROWS) {
  if (capture.findings.length === 0) return [note("The audit found nothing, or was not on.")];
  const cards = pagedList(
    capture.findings,
    ({ kind, nodes, data, message, fix }, finding) => {
      const show = button("", () => go({ finding, node: undefined, name: undefined }), "Show");
      return html(
        "article",
        "finding",
        html("div", "title", html("h3", "", html("b", "", FINDING_WORDS[kind]), " · ", printable(data)), show),
        html("p", "", printable(message)),
        html("p", "fix", html("b", "", "Fix "), printable(fix)),
        pagedList(nodes, (node) => nodeLink(capture, node)),
      );
    },
    first,
  );
  return [cards];
}

/** @param {View} view */
export function reportPath({ graph, frame }) {
  const { path, times } = frame;
  if (path.length === 0) return [note("Nothing took any time.")];
  const total = path.reduce((sum, node) => sum + times[node], 0);
  const most = path.reduce((longest, node) => Math.max(longest, times[node]), 0);
  const steps = pagedList(path, (node) =>
    shareRow(nodeLink(graph.capture, node), timeIn(frame, times[node]), times[node] / most),
  );
  const share = `${timeIn(frame, total)} of the frame's ${timeIn(frame, frame.length)}`;
  return [note(`The longest chain of dependent work: ${counted(path.length, "step")}, ${share}.`), steps];
}

/** @param {View} view */
export function reportSkips(view) {
  const { capture } = view.graph;
  const { node, reason, by } = view.frame.stored.skips;
  const failed = [...view.frame.failed];
  if (node.length + failed.length === 0) return [note("Nothing failed or was held back in this frame.")];
  const causes = Map.groupBy(node.keys(), (skip) => `${reason[skip]} ${by[skip]}`);
  const folds = pagedList([...causes.values()], (skips, index) => {
    const [code, cause] = [reason[skips[0]], by[skips[0]]];
    const name = cause === NONE ? "" : ` (${nameOf(capture, cause, 40)})`;
    const content = () => {
      const link = cause === NONE ? [] : [": ", nodeLink(capture, cause)];
      const nodes = skips.map((skip) => node[skip]);
      return html("div", "", note(`Because ${OBSTACLE_CLAUSES[code]}`, ...link), nodeList(view, nodes));
    };
    return fold([html("b", "", OBSTACLE_WORDS[code]), `${name}: ${counted(skips.length, "node")}`], content, index < 3);
  });
  const failures = fold(
    [html("b", "warning", "failed"), `: ${counted(failed.length, "node")}`],
    () => nodeList(view, failed),
    true,
  );
  return failed.length > 0 ? [failures, folds] : [folds];
}

/** @param {View} view */
export function reportGroups(view) {
  const { graph, frame } = view;
  const { capture } = graph;
  const groups = graph.outsideIn.filter((node) => isGroup(capture, node));
  if (groups.length === 0) return [note("The graph has no loops or fixed steps.")];
  groups.sort((a, b) => Number(frame.unsettled.has(b)) - Number(frame.unsettled.has(a)));
  const rows = pagedList(groups, (group) => {
    const kind = `${KIND_WORDS[capture.nodes.kind[group]]} of ${digits(graph.members(group).length)}: `;
    return row(
      nodeLink(capture, group),
      kind,
      html("span", frame.unsettled.has(group) ? "warning" : "", repeatsOf(view, group)),
    );
  });
  const hasLoops = groups.some((group) => capture.nodes.kind[group] === KIND.loop);
  return [rows, note(hasLoops ? "An unsettled loop reached its limit, and goes on in the next frame." : "")];
}

/** @param {View} view */
export function reportLayers(view) {
  const { capture, visible, layers, units } = view.graph;
  const outermost = visible.filter((node) => isInLayers(capture, node) && capture.nodes.group[node] === NONE);
  const byLayer = [...Map.groupBy(outermost, (node) => layers[units.of[node]])].sort(([a], [b]) => a - b);
  const folds = pagedList(byLayer, ([layer, nodes]) =>
    fold([html("b", "", `Layer ${digits(layer)}`), `: ${counted(nodes.length, "node")}`], () => nodeList(view, nodes)),
  );
  return [note(`${counted(byLayer.length, "layer")}. Nodes in one layer do not depend on each other.`), folds];
}
