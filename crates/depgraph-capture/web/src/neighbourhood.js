// Which nodes to draw: all of a small graph, those near the selection, or at first those that matter most.

/** @import { Direction } from "./graph.js" */
/** @import { View } from "./view.js" */
import { NONE, isJunction } from "./capture.js";
import { DIRECTIONS, neighbours } from "./graph.js";

/**
 * @typedef {object} Neighbourhood
 * @property {number} centre NONE if the whole graph is drawn with nothing selected.
 * @property {Set<number>} nodes
 * @property {boolean} isOverview Whether they are those of the critical path and the findings.
 * @property {Map<number, Record<Direction, number>>} leftOut How many of each one's neighbours are not drawn.
 */

/** @type {(view: View) => Neighbourhood} */
export function chooseNeighbourhood(view) {
  const { graph, node } = view;
  const { capture } = graph;
  const found = capture.findings[view.finding]?.nodes.slice(0, view.limit) ?? [];
  const chosen = [node, ...found].filter((seed) => seed !== NONE);
  if (graph.visible.length <= view.limit) {
    const nodes = new Set([...graph.visible, ...chosen.filter((seed) => !isJunction(capture, seed))]);
    return { centre: node, nodes, leftOut: new Map(), isOverview: false };
  }
  const isOverview = chosen.length === 0 && view.frame.path.length > 0;
  const seeds = chosen.length > 0 ? chosen : [costliest(view)];
  const nodes = isOverview ? overview(view, seeds[0]) : grow(view, seeds);
  /** @type {(near: number, direction: Direction) => number} */
  const count = (near, direction) =>
    neighbours(graph, near, direction).reduce((sum, far) => sum + Number(!nodes.has(far)), 0);
  const leftOut = new Map([...nodes].map((near) => [near, { up: count(near, "up"), down: count(near, "down") }]));
  return { centre: seeds[0], nodes, leftOut, isOverview };
}

/** @param {View} view */
function costliest({ graph, frame: { path, times } }) {
  return path.reduce((best, node) => (times[node] > times[best] ? node : best), path[0] ?? graph.visible[0]);
}

/**
 * The first findings' nodes, and as much of the critical path around one node as there is room for.
 * @type {(view: View, centre: number) => Set<number>}
 */
function overview({ graph: { capture }, frame: { path }, limit }, centre) {
  const found = capture.findings.slice(0, limit / 4).flatMap(({ nodes }) => nodes.slice(0, 2));
  const room = limit - found.length;
  const first = Math.max(0, Math.min(path.indexOf(centre) - Math.floor(room / 2), path.length - room));
  return new Set([...path.slice(first, first + room), ...found].filter((node) => !isJunction(capture, node)));
}

/**
 * Breadth first, both ways. Each node adds only a few, so that one hub does not take all the room.
 * @type {(view: View, seeds: number[]) => Set<number>}
 */
function grow({ graph, frame, limit, node: selected }, seeds) {
  const { capture } = graph;
  const [widest, deepest] = [Math.ceil(limit / 7), Math.ceil(limit / 15)];
  const nodes = new Set(seeds.filter((seed) => !isJunction(capture, seed)));
  const queue = seeds.flatMap((node) => DIRECTIONS.map((direction) => ({ node, direction, depth: 0 })));
  /** @type {(candidates: ArrayLike<number>, directions: Direction[], depth: number) => void} */
  const take = (candidates, directions, depth) => {
    const fresh = Array.from(candidates).filter((node) => !nodes.has(node) && !isJunction(capture, node));
    const critical = fresh.filter((node) => frame.isCritical[node]).slice(0, widest);
    const taken = [...new Set([...critical, ...fresh.slice(0, widest)])];
    for (const node of taken.slice(0, Math.max(0, Math.min(widest, limit - nodes.size)))) {
      nodes.add(node);
      queue.push(...directions.map((direction) => ({ node, direction, depth })));
    }
  };
  for (const { node, direction, depth } of queue) {
    if (nodes.size >= limit) break;
    const group = capture.nodes.group[node];
    if (group !== NONE) take([group], [direction], depth);
    if (depth >= deepest) continue;
    // With nothing selected it is an overview, so it also turns to what lies beside.
    take(neighbours(graph, node, direction), selected === NONE ? DIRECTIONS : [direction], depth + 1);
    take(graph.feedback(node), [direction], depth + 1);
    take(graph.members(node), depth === 0 ? DIRECTIONS : [direction], depth + 1);
  }
  return nodes;
}
