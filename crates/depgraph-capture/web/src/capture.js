// The stored capture, as docs/captures.md specifies it.

/**
 * @typedef {object} Capture
 * @property {number} workers
 * @property {{name: string[], kind: number[], group: number[], flags: number[]}} nodes
 * @property {{from: number[], to: number[], kind: number[]}} edges
 * @property {StoredFrame[]} frames
 * @property {{kind: number, nodes: number[], data: string, message: string, fix: string}[]} findings
 */

/**
 * @typedef {object} StoredFrame
 * @property {number} number
 * @property {number} start_ns
 * @property {number} duration_ns
 * @property {Record<"node" | "worker" | "delay_ns" | "duration_ns" | "reason" | "by" | "through" | "outcome", number[]>} runs
 * @property {Record<"node" | "reason" | "by", number[]>} skips
 * @property {number[]} unsettled
 */

export const NONE = -1;
export const KIND = { node: 0, loop: 1, fixedStep: 2, atom: 3, hidden: 4, junction: 5 };
export const FLAG = { onChange: 1, pinned: 2, removed: 4 };
export const EDGE = { depend: 0, feedback: 2 };
export const REASON = { everyFrame: 1 };
export const OUTCOME = { failed: 2 };

/** @type {(capture: Capture, node: number) => boolean} */
export const isGroup = ({ nodes }, node) => nodes.kind[node] === KIND.loop || nodes.kind[node] === KIND.fixedStep;

/** @type {(capture: Capture, node: number) => boolean} */
export const isJunction = ({ nodes }, node) => nodes.kind[node] === KIND.junction;

/** @type {(capture: Capture, node: number) => boolean} */
export const isRemoved = ({ nodes }, node) => (nodes.flags[node] & FLAG.removed) !== 0;

/**
 * Whether the graph draws and counts it.
 * @type {(capture: Capture, node: number) => boolean}
 */
export const isVisible = (capture, node) => !isJunction(capture, node) && !isRemoved(capture, node);

/**
 * Stands in where a capture has no frames.
 * @type {StoredFrame}
 */
export const NO_FRAME = {
  number: 0,
  start_ns: 0,
  duration_ns: 0,
  runs: { node: [], worker: [], delay_ns: [], duration_ns: [], reason: [], by: [], through: [], outcome: [] },
  skips: { node: [], reason: [], by: [] },
  unsettled: [],
};
