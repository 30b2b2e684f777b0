// Which edges to draw between the chosen nodes.

/** @import { Graph } from "./graph.js" */
import { EDGE, isJunction } from "./capture.js";
import { DIRECTIONS } from "./graph.js";

/** @typedef {{from: number, to: number, isFeedback: boolean}} Arrow */
/** @typedef {Map<number, {up: Set<number>, down: Set<number>}>} Links */

const MOST_JUNCTIONS = 12;
/** The layout's cost goes by how many layers all the arrows cross together. */
const MOST_CROSSED_LAYERS = 900;

/** @type {(graph: Graph, nodes: Set<number>) => {arrows: Arrow[], junctions: number[], leftOut: number}} */
export function chooseArrows(graph, nodes) {
  const between = junctionsBetween(graph, nodes);
  /** @type {Links} */
  const links = new Map([...nodes, ...between].map((node) => [node, { up: new Set(), down: new Set() }]));
  /** @type {Arrow[]} */
  const all = [];
  const { from, to, kind } = graph.capture.edges;
  kind.forEach((code, edge) => {
    if (!links.has(from[edge]) || !links.has(to[edge])) return;
    if (code !== EDGE.feedback) link(links, from[edge], to[edge]);
    else if (nodes.has(from[edge]) && nodes.has(to[edge]))
      all.push({ from: from[edge], to: to[edge], isFeedback: true });
  });

  // A junction stays, as a dot, only where it saves arrows.
  const junctions = [];
  for (const node of inOrder(links).filter((other) => !nodes.has(other))) {
    const [ins, outs] = DIRECTIONS.map((direction) => links.get(node)?.[direction].size ?? 0);
    if (ins * outs > ins + outs && junctions.length < MOST_JUNCTIONS) junctions.push(node);
    else bypass(links, node);
  }
  for (const [node, { down }] of links) for (const next of down) all.push({ from: node, to: next, isFeedback: false });
  const arrows = shortest(links, all);
  return { arrows, junctions, leftOut: all.length - arrows.length };
}

/** @type {(graph: Graph, nodes: Set<number>) => number[]} */
function junctionsBetween(graph, nodes) {
  const [above, below] = DIRECTIONS.map((direction) => {
    const seen = new Set(nodes);
    for (const near of seen)
      for (const far of graph[direction](near)) if (isJunction(graph.capture, far)) seen.add(far);
    return seen;
  });
  return [...above].filter((node) => below.has(node) && !nodes.has(node));
}

/** @type {(links: Links, from: number, to: number) => void} */
function link(links, from, to) {
  links.get(from)?.down.add(to);
  links.get(to)?.up.add(from);
}

/** @type {(links: Links, node: number) => void} */
function bypass(links, node) {
  const { up = [], down = [] } = links.get(node) ?? {};
  links.delete(node);
  for (const to of down) links.get(to)?.up.delete(node);
  for (const from of up) {
    links.get(from)?.down.delete(node);
    for (const to of down) link(links, from, to);
  }
}

/** @param {Links} links */
function inOrder(links) {
  const waiting = new Map([...links].map(([node, { up }]) => [node, up.size]));
  const order = [...links.keys()].filter((node) => waiting.get(node) === 0);
  for (const node of order) {
    for (const next of links.get(node)?.down ?? []) {
      waiting.set(next, (waiting.get(next) ?? 0) - 1);
      if (waiting.get(next) === 0) order.push(next);
    }
  }
  return order;
}

/** @type {(links: Links, arrows: Arrow[]) => Arrow[]} */
function shortest(links, arrows) {
  /** @type {Record<number, number>} */
  const depths = {};
  for (const node of inOrder(links)) {
    depths[node] = 1 + Math.max(0, ...Array.from(links.get(node)?.up ?? [], (before) => depths[before]));
  }
  /** @param {Arrow} arrow */
  const length = ({ from, to }) => Math.max(1, Math.abs(depths[to] - depths[from]));
  let crossed = 0;
  return arrows
    .toSorted((a, b) => length(a) - length(b))
    .filter((arrow) => (crossed += length(arrow)) <= MOST_CROSSED_LAYERS);
}
