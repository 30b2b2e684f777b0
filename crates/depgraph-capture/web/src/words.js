// Codes, names and numbers as text.

/** @import { Capture } from "./capture.js" */
/** @import { Frame } from "./frame.js" */
/** @import { View } from "./view.js" */
import { KIND } from "./capture.js";
import { repeats } from "./frame.js";

// Each is indexed by the stored code.
export const KIND_WORDS = ["node", "loop", "fixed step", "atom", "library's own", "junction"];
export const OUTCOME_WORDS = ["changed", "unchanged", "failed"];
export const FINDING_WORDS = ["lag", "luck", "unordered writers", "computed twice", "cannot wake", "undeclared"];
export const OBSTACLE_WORDS = ["not pulled", "locked", "failure", "removed", "no tick"];
export const REASON_CLAUSES = [
  "was due before the recording began",
  "runs every frame",
  "was new",
  "was marked dirty",
  "was rewired",
  "had an input changed",
  "had its output overwritten",
  "failed when it last ran",
  "had its turn by its rate",
];
export const OBSTACLE_CLAUSES = [
  "no pull needed it, or it became due after its turn",
  "it, or a group around it, was locked",
  "something that it depends on failed",
  "it was removed before its turn",
  "its fixed step had no tick",
];

const INVISIBLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
/** @type {Record<string, string | undefined>} */
const SHORT_ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/**
 * Escapes what would break a line or reorder it.
 * @param {string} text
 */
export const printable = (text) =>
  text.replace(INVISIBLE, (c) => SHORT_ESCAPES[c] ?? `\\u{${c.charCodeAt(0).toString(16)}}`);

/**
 * A long name loses its middle, because siblings' names often differ only at the end.
 * @type {(capture: Capture, node: number, longest?: number) => string}
 */
export function nameOf(capture, node, longest = 200) {
  const name = printable(capture.nodes.name[node]);
  if (name.trim() === "") return `#${node}`;
  if (name.length <= longest) return name;
  const half = Math.floor(longest / 2);
  return `${name.slice(0, half).replace(/\p{Cs}$/u, "")}…${name.slice(1 - half).replace(/^\p{Cs}/u, "")}`;
}

/** @param {number} count */
export const digits = (count) => count.toLocaleString("en");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(ns: number, precision?: number) => string} */
export function nanoseconds(ns, precision = 3) {
  const power = [3, 2, 1].find((thousands) => ns >= 1000 ** thousands) ?? 0;
  return `${Number((ns / 1000 ** power).toPrecision(precision))} ${["ns", "µs", "ms", "s"][power]}`;
}

/** @type {(frame: Frame, time: number) => string} */
export const timeIn = (frame, time) => (frame.hasClock ? nanoseconds(time) : counted(time, "run"));

/** @type {(view: View, group: number) => string} */
export function repeatsOf({ graph, frame }, group) {
  const { count, isExact } = repeats(graph, frame, group);
  if (count === 0 && frame.times[group] === 0) return "nothing ran";
  const noun = graph.capture.nodes.kind[group] === KIND.loop ? "lap" : "tick";
  const text = `${isExact ? "" : "≥ "}${counted(Math.max(count, 1), noun)}`;
  return frame.unsettled.has(group) ? `${text}, unsettled` : text;
}
