// Where boxes and arrows go, by dagre.

/** @import { Arrow } from "./arrows.js" */
/** @import { Capture } from "./capture.js" */
import { NONE } from "./capture.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Point & Size} Box Its point is its middle. */
/** @typedef {Size & {boxes: Map<number, Box>, outlines: Box[], routes: Point[][]}} Layout */

/** Each level of outlines multiplies dagre's layers. Deeper groups are drawn with none. */
const DEEPEST_OUTLINE = 3;
const MOST_UNSEEN_ARROWS = 60;
const PADDING = 8;

/** @type {(capture: Capture, sizes: Map<number, Size>, arrows: Arrow[]) => Layout} */
export function layOut(capture, sizes, arrows) {
  try {
    return place(sizes, [...arrows, ...groupOrder(capture, sizes, arrows)], outlinesOf(capture, sizes));
  } catch {
    // dagre throws on some nested graphs. They are still worth seeing with no outlines.
    return place(sizes, arrows, new Map());
  }
}

/**
 * Unseen arrows that put in a row: a group's inputs, its box, its members, and what follows it.
 * @type {(capture: Capture, sizes: Map<number, Size>, arrows: Arrow[]) => Arrow[]}
 */
function groupOrder({ nodes: { group } }, sizes, arrows) {
  const ordering = arrows.filter((arrow) => !arrow.isFeedback);
  const after = new Map([...sizes.keys()].map((node) => [node, /** @type {number[]} */ ([])]));
  for (const { from, to } of ordering) after.get(from)?.push(to);
  /** @type {(from: number, to: number) => boolean} */
  const leads = (from, to) => {
    const seen = new Set([from]);
    for (const node of seen) after.get(node)?.forEach((next) => seen.add(next));
    return seen.has(to);
  };
  /** @type {Arrow[]} */
  const unseen = [];
  /** @type {(from: number, to: number) => void} */
  const add = (from, to) => {
    if (unseen.length >= MOST_UNSEEN_ARROWS || leads(from, to) || leads(to, from)) return;
    after.get(from)?.push(to);
    unseen.push({ from, to, isFeedback: false });
  };
  const members = [...sizes.keys()].filter((node) => sizes.has(group[node]));
  for (const member of members) add(group[member], member);
  for (const { from, to } of ordering) if (sizes.has(group[to])) add(from, group[to]);
  for (const member of members.reverse()) {
    for (let around = group[member]; sizes.has(around); around = group[around]) {
      for (const { from, to } of ordering) if (from === around) add(member, to);
    }
  }
  return unseen;
}

/**
 * From the key of each box or outline to that of the outline around it.
 * An arrow cannot end on an outline, so a group is also a box inside its own.
 * @type {(capture: Capture, sizes: Map<number, Size>) => Map<string, string>}
 */
function outlinesOf({ nodes: { group } }, sizes) {
  const parents = new Map();
  const holders = new Set([...sizes.keys()].map((node) => group[node]));
  for (const node of sizes.keys()) {
    const around = holders.has(node) ? [node] : [];
    for (let next = group[node]; next !== NONE && sizes.has(next); next = group[next]) around.push(next);
    const keys = [`n${node}`, ...around.slice(-DEEPEST_OUTLINE).map((holder) => `g${holder}`)];
    keys.slice(1).forEach((key, inner) => parents.set(keys[inner], key));
  }
  return parents;
}

/** @type {(sizes: Map<number, Size>, arrows: Arrow[], parents: Map<string, string>) => Layout} */
function place(sizes, arrows, parents) {
  const graph = new dagre.graphlib.Graph({ compound: true, multigraph: true });
  // This ranker puts each node as late as it can go. Turned around, that is as early: in its layer.
  graph.setGraph({
    rankdir: "RL",
    ranker: "longest-path",
    nodesep: 12,
    edgesep: 8,
    ranksep: 36,
    marginx: 24,
    marginy: 24,
  });
  for (const [node, size] of sizes) graph.setNode(`n${node}`, { ...size });
  for (const key of parents.values()) graph.setNode(key, {});
  for (const [key, parent] of parents) graph.setParent(key, parent);
  // Feedback goes the other way, so that dagre sees no cycle to break at an ordering edge.
  const edges = arrows.map(({ from, to, isFeedback }, index) => {
    const [v, w] = isFeedback ? [from, to] : [to, from];
    return { v: `n${v}`, w: `n${w}`, name: `e${index}` };
  });
  for (const edge of edges) graph.setEdge(edge, {});
  if (sizes.size > 0) dagre.layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const boxes = new Map([...sizes.keys()].map((node) => [node, graph.node(`n${node}`)]));
  const routes = edges.map((edge) => graph.edge(edge).points.reverse());
  return { width, height, boxes, outlines: tightOutlines(boxes, parents), routes };
}

/**
 * With that ranker dagre's own outlines reach back to the first layer. These lie within them.
 * @type {(boxes: Map<number, Box>, parents: Map<string, string>) => Box[]}
 */
function tightOutlines(boxes, parents) {
  /** @type {Map<string, Box>} */
  const outlines = new Map();
  for (const [node, box] of boxes) {
    let inner = box;
    for (let key = parents.get(`n${node}`); key; key = parents.get(key)) {
      inner = { ...inner, width: inner.width + 2 * PADDING, height: inner.height + 2 * PADDING };
      outlines.set(key, enclose(outlines.get(key) ?? inner, inner));
    }
  }
  return [...outlines.values()];
}

/** @type {(a: Box, b: Box) => Box} */
function enclose(a, b) {
  const left = Math.min(a.x - a.width / 2, b.x - b.width / 2);
  const right = Math.max(a.x + a.width / 2, b.x + b.width / 2);
  const top = Math.min(a.y - a.height / 2, b.y - b.height / 2);
  const bottom = Math.max(a.y + a.height / 2, b.y + b.height / 2);
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}
