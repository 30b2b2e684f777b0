// The graph's indexes, and what is upstream and downstream of a node.

/** @import { Capture } from "./capture.js" */
/** @import { Lists } from "./lists.js" */
/** @import { Units } from "./units.js" */
import { EDGE, KIND, NONE, isGroup, isJunction, isVisible } from "./capture.js";
import { makeLists } from "./lists.js";
import { findUnits } from "./units.js";

/** @typedef {"up" | "down"} Direction */

/**
 * @typedef {object} Graph
 * @property {Capture} capture
 * @property {number} size
 * @property {number[]} visible
 * @property {Lists} up The nodes that each one directly follows.
 * @property {Lists} down
 * @property {Lists} feedback The other ends of each node's feedback edges.
 * @property {Lists} members
 * @property {number[]} outsideIn All nodes, each after its group.
 * @property {Units} units
 * @property {Int32Array} layers By unit: the most users' nodes and groups on a path that leads to it.
 */

/** @type {Direction[]} */
export const DIRECTIONS = ["up", "down"];

/**
 * @param {Capture} capture
 * @returns {Graph}
 */
export function indexGraph(capture) {
  const { from, to, kind } = capture.edges;
  const { group } = capture.nodes;
  const size = group.length;
  /** @type {(keys: number[], values: number[]) => Lists} */
  const ordering = (keys, values) =>
    makeLists(size, (add) => kind.forEach((code, edge) => code !== EDGE.feedback && add(keys[edge], values[edge])));
  const feedback = makeLists(size, (add) => {
    kind.forEach((code, edge) => {
      if (code !== EDGE.feedback) return;
      add(from[edge], to[edge]);
      add(to[edge], from[edge]);
    });
  });
  const members = makeLists(size, (add) => group.forEach((around, node) => around !== NONE && add(around, node)));

  const all = [...group.keys()];
  const outermost = Int32Array.from(all);
  const outsideIn = all.filter((node) => group[node] === NONE);
  for (const node of outsideIn) {
    for (const member of members(node)) {
      outermost[member] = outermost[node];
      outsideIn.push(member);
    }
  }
  const units = findUnits(capture, outermost);
  const visible = all.filter((node) => isVisible(capture, node));
  const [up, down, layers] = [ordering(to, from), ordering(from, to), findLayers(capture, units)];
  return { capture, size, visible, up, down, feedback, members, outsideIn, units, layers };
}

/** @type {(capture: Capture, node: number) => boolean} */
export const isInLayers = (capture, node) => capture.nodes.kind[node] === KIND.node || isGroup(capture, node);

/** @type {(capture: Capture, units: Units) => Int32Array} */
function findLayers(capture, units) {
  const layers = new Int32Array(units.count);
  for (let unit = 0; unit < units.count; unit++) {
    const next = layers[unit] + Number(units.nodes(unit).some((node) => isInLayers(capture, node)));
    for (const after of units.down(unit)) layers[after] = Math.max(layers[after], next);
  }
  return layers;
}

/**
 * The nodes at the other end of a node's edges, looking through junctions.
 * @type {(graph: Graph, node: number, direction: Direction) => number[]}
 */
export function neighbours(graph, node, direction) {
  const [found, queue] = [/** @type {number[]} */ ([]), [node]];
  const isSeen = new Uint8Array(graph.size);
  for (const near of queue) {
    for (const far of graph[direction](near)) {
      if (!isSeen[far]) (isJunction(graph.capture, far) ? queue : found).push(far);
      isSeen[far] = 1;
    }
  }
  return found;
}

/**
 * Marks all that a node runs after, or before, directly or not.
 * @type {(graph: Graph, node: number, direction: Direction) => Uint8Array}
 */
export function reach(graph, node, direction) {
  const { units } = graph;
  const isReached = reachInUnit(graph, node, direction);
  const isSeen = new Uint8Array(units.count);
  const queue = [units.of[node]];
  for (const unit of queue) {
    for (const far of units[direction](unit)) {
      if (isSeen[far]) continue;
      isSeen[far] = 1;
      queue.push(far);
    }
  }
  units.of.forEach((unit, other) => (isReached[other] |= isSeen[unit]));
  isReached[node] = 0;
  return isReached;
}

/**
 * Inside a unit, an edge on a nested group counts for all its members.
 * @type {(graph: Graph, start: number, direction: Direction) => Uint8Array}
 */
function reachInUnit(graph, start, direction) {
  const { group } = graph.capture.nodes;
  const [isReached, isFollowed] = [new Uint8Array(graph.size), new Uint8Array(graph.size)];
  const queue = [start];
  /** @param {number} node */
  const visit = (node) => {
    if (isReached[node] || graph.units.of[node] !== graph.units.of[start]) return;
    isReached[node] = 1;
    queue.push(node);
  };
  for (const node of queue) {
    if (node !== start) graph.members(node).forEach(visit);
    for (let around = node; around !== NONE && !isFollowed[around]; around = group[around]) {
      isFollowed[around] = 1;
      graph[direction](around).forEach(visit);
    }
  }
  return isReached;
}
