// What is being looked at. It is kept in the URL's fragment, so links and the back button work.

/** @import { Frame } from "./frame.js" */
/** @import { Direction, Graph } from "./graph.js" */
import { NONE, isVisible } from "./capture.js";
import { indexFrame } from "./frame.js";
import { reach } from "./graph.js";

/**
 * @typedef {object} View
 * @property {Graph} graph
 * @property {Frame} frame
 * @property {number} node The selected node, or NONE.
 * @property {number} finding The selected finding, or NONE.
 * @property {Record<Direction, Uint8Array>} reached What is upstream and downstream of the node.
 * @property {string | null} tab
 * @property {number} limit The most nodes to draw.
 * @property {string[]} unknown What the fragment asks for, and the capture lacks.
 */

export const LIMITS = [20, 60, 150];

const readFragment = () => new URLSearchParams(location.hash.slice(1));

/** @param {Record<string, string | number | undefined>} changes An undefined value is dropped. */
function fragmentWith(changes) {
  const fragment = readFragment();
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) fragment.delete(key);
    else fragment.set(key, String(value));
  }
  return fragment.toString();
}

/** @param {Record<string, string | number | undefined>} changes */
export function go(changes) {
  location.hash = fragmentWith(changes);
}

/**
 * The stretch of the frame that the timeline shows. It stays when another frame is chosen.
 * @returns {[start: number, length: number]}
 */
export function readZoom() {
  const [start, length] = (readFragment().get("zoom") ?? "").split("_").map(Number);
  return Number.isFinite(start) && length > 0 ? [start, length] : [0, Infinity];
}

/**
 * It leaves no step for the back button.
 * @param {[start: number, length: number]} [stretch] With none, the whole frame.
 */
export function writeZoom(stretch) {
  history.replaceState(null, "", `#${fragmentWith({ zoom: stretch?.map(Math.round).join("_") })}`);
}

/** @param {number} [node] */
export function select(node) {
  go({ node, name: undefined, finding: undefined });
}

/** @type {(graph: Graph, last?: View) => View} */
export function readView(graph, last) {
  const { capture } = graph;
  const fragment = readFragment();
  /** @type {string[]} */
  const unknown = [];
  /** @type {(key: string, count: number, matches?: (index: number, text: string) => boolean) => number | undefined} */
  const find = (key, count, matches = (index, text) => String(index) === text) => {
    const text = fragment.get(key);
    if (text === null) return undefined;
    for (let index = 0; index < count; index++) if (matches(index, text)) return index;
    unknown.push(`${key}=${text}`);
    return undefined;
  };
  const { frames, findings, nodes } = capture;
  const index = find("frame", frames.length, (at, text) => String(frames[at].number) === text) ?? frames.length - 1;
  const finding = find("finding", findings.length) ?? NONE;
  const node =
    find("node", graph.size) ??
    find("name", graph.size, (at, text) => nodes.name[at] === text && isVisible(capture, at)) ??
    findings[finding]?.nodes[0] ??
    NONE;
  /** @param {Direction} direction */
  const marks = (direction) => (node === NONE ? new Uint8Array(graph.size) : reach(graph, node, direction));
  return {
    graph,
    frame: last?.frame.index === index ? last.frame : indexFrame(graph, index),
    node,
    finding,
    reached: last?.node === node ? last.reached : { up: marks("up"), down: marks("down") },
    tab: fragment.get("tab"),
    limit: LIMITS.find((limit) => String(limit) === fragment.get("limit")) ?? LIMITS[1],
    unknown,
  };
}

/** @type {(view: View, node: number) => "selected" | "upstream" | "downstream" | "other"} */
export function relation(view, node) {
  if (node === view.node) return "selected";
  if (view.reached.up[node]) return "upstream";
  return view.reached.down[node] ? "downstream" : "other";
}
