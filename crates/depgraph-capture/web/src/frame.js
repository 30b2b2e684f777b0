// One frame by node: what ran, for how long, and its critical path.

/** @import { Capture, StoredFrame } from "./capture.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Lists } from "./lists.js" */
import { KIND, NONE, NO_FRAME, OUTCOME, REASON } from "./capture.js";
import { makeLists } from "./lists.js";

/**
 * With no clock, a run starts at its place in the order and takes 1.
 * @typedef {object} Frame
 * @property {number} index
 * @property {StoredFrame} stored
 * @property {boolean} hasClock
 * @property {number} length
 * @property {number[]} starts By run, from the frame's start.
 * @property {number[]} durations By run.
 * @property {Lists} runsOf By node.
 * @property {Int32Array} skipOf By node: its row in the skips, or NONE.
 * @property {Float64Array} times By node. A fixed step's is from its first start to its last end.
 * @property {Set<number>} failed
 * @property {Set<number>} unsettled
 * @property {number[]} path The critical path: nodes, and outermost groups.
 * @property {Uint8Array} isCritical By node: on the path, between two that are, or in a group that is.
 */

/** @type {(graph: Graph, index: number) => Frame} */
export function indexFrame(graph, index) {
  const stored = graph.capture.frames[index] ?? NO_FRAME;
  const { runs, skips } = stored;
  const hasClock = stored.duration_ns > 0 || runs.duration_ns.some((duration) => duration > 0);
  let now = 0;
  const starts = runs.delay_ns.map((delay, run) => (hasClock ? (now += delay) : run));
  const durations = hasClock ? runs.duration_ns : starts.map(() => 1);
  const length = starts.reduce((end, start, run) => Math.max(end, start + durations[run]), stored.duration_ns);
  const runsOf = makeLists(graph.size, (add) => runs.node.forEach((node, run) => add(node, run)));
  const skipOf = new Int32Array(graph.size).fill(NONE);
  skips.node.forEach((node, row) => (skipOf[node] = row));
  const times = timesByNode(graph, runs.node, starts, durations);
  const failed = new Set(runs.node.filter((_, run) => runs.outcome[run] === OUTCOME.failed));
  const byNode = { runsOf, skipOf, times, failed, unsettled: new Set(stored.unsettled) };
  return { index, stored, hasClock, length, starts, durations, ...byNode, ...criticalPath(graph, times) };
}

/** @type {(graph: Graph, nodes: number[], starts: number[], durations: number[]) => Float64Array} */
function timesByNode({ capture, size, outsideIn }, nodes, starts, durations) {
  const times = new Float64Array(size);
  const [first, last] = [new Float64Array(size).fill(Infinity), new Float64Array(size).fill(-Infinity)];
  /** @type {(node: number, start: number, end: number) => void} */
  const widen = (node, start, end) => {
    first[node] = Math.min(first[node], start);
    last[node] = Math.max(last[node], end);
  };
  nodes.forEach((node, run) => {
    times[node] += durations[run];
    widen(node, starts[run], starts[run] + durations[run]);
  });
  for (const node of outsideIn.toReversed()) {
    // A fixed step runs alone, maybe on many workers. A loop runs on one, but other nodes come between.
    if (capture.nodes.kind[node] === KIND.fixedStep) times[node] = Math.max(0, last[node] - first[node]);
    const group = capture.nodes.group[node];
    if (group === NONE) continue;
    times[group] += times[node];
    widen(group, first[node], last[node]);
  }
  return times;
}

/**
 * The chain of dependent units that took longest.
 * @type {(graph: Graph, times: Float64Array) => {path: number[], isCritical: Uint8Array}}
 */
function criticalPath({ capture, size, units }, times) {
  /** @param {number} node */
  const counts = (node) => capture.nodes.group[node] === NONE && times[node] > 0;
  const totals = new Float64Array(units.count);
  units.of.forEach((unit, node) => (totals[unit] += counts(node) ? times[node] : 0));
  const previous = new Int32Array(units.count).fill(NONE);
  let end = NONE;
  /** @param {number} unit */
  const total = (unit) => (unit === NONE ? 0 : totals[unit]);
  for (let unit = 0; unit < units.count; unit++) {
    for (const before of units.up(unit)) if (totals[before] > total(previous[unit])) previous[unit] = before;
    totals[unit] += total(previous[unit]);
    if (totals[unit] > total(end)) end = unit;
  }
  const [path, isCritical] = [/** @type {number[]} */ ([]), new Uint8Array(size)];
  for (let unit = end; unit !== NONE; unit = previous[unit]) {
    for (const node of units.nodes(unit)) {
      isCritical[node] = 1;
      if (counts(node)) path.push(node);
    }
  }
  return { path: path.reverse(), isCritical };
}

/**
 * A capture has no count of laps or ticks, but a member that is not on-change runs in each.
 * @type {(graph: Graph, frame: Frame, group: number) => {count: number, isExact: boolean}}
 */
export function repeats(graph, frame, group) {
  const runs = Array.from(graph.members(group), (member) => frame.runsOf(member));
  const count = runs.reduce((most, { length }) => Math.max(most, length), 0);
  const { reason } = frame.stored.runs;
  return { count, isExact: runs.some((own) => own.some((run) => reason[run] === REASON.everyFrame)) };
}

/** @typedef {{frame: number, run: number}} RunPlace */

/**
 * The last run, before this one, of the node that made it due.
 * @type {(capture: Capture, place: RunPlace) => RunPlace | undefined}
 */
export function causeOf({ frames }, place) {
  const by = frames[place.frame].runs.by[place.run];
  if (by === NONE) return undefined;
  for (let frame = place.frame; frame >= 0; frame--) {
    const { node } = frames[frame].runs;
    const end = frame === place.frame ? place.run : node.length;
    const run = end > 0 ? node.lastIndexOf(by, end - 1) : NONE;
    if (run !== NONE) return { frame, run };
  }
  return undefined;
}
