// The graph as it is ordered from outside. A unit is a node, or an outermost group with its
// members and the atoms and junctions that lie between them. Units have no cycle.

/** @import { Capture } from "./capture.js" */
/** @import { Lists } from "./lists.js" */
import { EDGE, NONE } from "./capture.js";
import { makeLists } from "./lists.js";

/**
 * @typedef {object} Units
 * @property {number} count Units are numbered so that every edge goes to a higher one.
 * @property {Int32Array} of Each node's unit.
 * @property {Lists} nodes
 * @property {Lists} up
 * @property {Lists} down
 */

/**
 * @param {Capture} capture
 * @param {Int32Array} outermost Each node's outermost group, or the node itself.
 * @returns {Units}
 */
export function findUnits(capture, outermost) {
  const total = outermost.length;
  const lifted = liftEdges(capture, outermost, total);
  const component = new Int32Array(total).fill(NONE);
  let count = 0;
  // Kosaraju's algorithm, which meets the components in their order.
  for (const root of finishingOrder(total, lifted.down).reverse()) {
    if (component[root] !== NONE || outermost[root] !== root) continue;
    component[root] = count;
    const queue = [root];
    for (const node of queue) {
      for (const before of lifted.up(node)) {
        if (component[before] !== NONE) continue;
        component[before] = count;
        queue.push(before);
      }
    }
    count++;
  }
  const of = outermost.map((node) => component[node]);
  const nodes = makeLists(count, (add) => of.forEach((unit, node) => add(unit, node)));
  return { count, of, nodes, ...liftEdges(capture, of, count) };
}

/**
 * The ordering edges between the holders of their ends.
 * @param {Capture} capture
 * @param {Int32Array} holder
 * @param {number} count
 */
function liftEdges({ edges }, holder, count) {
  /** @type {(keys: number[], values: number[]) => Lists} */
  const lists = (keys, values) =>
    makeLists(count, (add) => {
      edges.kind.forEach((kind, edge) => {
        const key = holder[keys[edge]];
        if (kind !== EDGE.feedback && key !== holder[values[edge]]) add(key, holder[values[edge]]);
      });
    });
  return { up: lists(edges.to, edges.from), down: lists(edges.from, edges.to) };
}

/**
 * The order in which a depth-first search leaves the nodes.
 * @param {number} count
 * @param {Lists} down
 */
function finishingOrder(count, down) {
  const order = [];
  const isEntered = new Uint8Array(count);
  // A negative entry is the complement of a node to leave.
  const stack = Array.from({ length: count }, (_, node) => node);
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (node < 0) {
      order.push(~node);
    } else if (!isEntered[node]) {
      isEntered[node] = 1;
      stack.push(~node);
      for (const after of down(node)) if (!isEntered[after]) stack.push(after);
    }
  }
  return order;
}
