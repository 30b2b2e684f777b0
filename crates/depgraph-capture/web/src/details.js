// The selected node: what it is, why it ran or did not, and what is around it.

/** @import { Capture } from "./capture.js" */
/** @import { Child } from "./elements.js" */
/** @import { RunPlace } from "./frame.js" */
/** @import { Direction } from "./graph.js" */
/** @import { View } from "./view.js" */
import { FLAG, KIND, NONE, isGroup, isJunction } from "./capture.js";
import { button, byId, fold, html, nodeLink, note, pagedList, row } from "./elements.js";
import { causeOf } from "./frame.js";
import { DIRECTIONS, isInLayers, neighbours } from "./graph.js";
import { select } from "./view.js";
import { KIND_WORDS, OBSTACLE_CLAUSES, OUTCOME_WORDS, REASON_CLAUSES } from "./words.js";
import { counted, digits, nameOf, nanoseconds, printable, repeatsOf, timeIn } from "./words.js";

const LONGEST_WHY = 8;

/** @param {View} view */
export function showDetails(view) {
  const unknown = view.unknown.map((text) => html("p", "warning", `This capture has no ${printable(text)}.`));
  const hint = note("Click a node, or search for one, to see why it ran and what is upstream and downstream of it.");
  byId("details", HTMLElement).replaceChildren(...unknown, ...(view.node === NONE ? [hint] : describeNode(view)));
}

/** @param {View} view */
function describeNode(view) {
  const { graph, node } = view;
  const { capture } = graph;
  const { kind, flags, group } = capture.nodes;
  const tags = Object.entries({
    [KIND_WORDS[kind[node]]]: true,
    [`layer ${digits(graph.layers[graph.units.of[node]])}`]: isInLayers(capture, node) && !(flags[node] & FLAG.removed),
    "on change": flags[node] & FLAG.onChange,
    pinned: flags[node] & FLAG.pinned,
    removed: flags[node] & FLAG.removed,
  }).flatMap(([text, applies]) => (applies ? [html("span", "tag", text)] : []));
  if (group[node] !== NONE) tags.push(html("span", "tag", "in ", nodeLink(capture, group[node])));
  const close = button("close", () => select(), "×");
  close.ariaLabel = "Clear the selection";

  /** @type {(title: string, nodes: Int32Array) => HTMLElement[]} */
  const listed = (title, nodes) =>
    nodes.length > 0 ? [fold([`${title}: ${digits(nodes.length)}`], () => nodeList(view, nodes))] : [];
  const canRun = view.frame.index !== NONE && kind[node] !== KIND.atom && !isJunction(capture, node);
  return [
    html("div", "title", html("h2", "", nameOf(capture, node)), close),
    html("p", "tags", ...tags),
    ...(canRun ? describeTurn(view) : []),
    ...DIRECTIONS.map((direction) => describeSide(view, direction)),
    ...listed("Feedback", graph.feedback(node)),
    ...listed("Members", graph.members(node)),
  ];
}

/** @type {(view: View, nodes: ArrayLike<number>) => HTMLElement} */
export function nodeList({ graph: { capture }, frame }, nodes) {
  return pagedList(nodes, (node) => {
    const time = frame.times[node];
    const kind = capture.nodes.kind[node] === KIND.node ? "" : KIND_WORDS[capture.nodes.kind[node]];
    return row(nodeLink(capture, node), time > 0 ? timeIn(frame, time) : kind);
  });
}

/** @type {(view: View, direction: Direction) => HTMLElement} */
function describeSide(view, direction) {
  const direct = neighbours(view.graph, view.node, direction);
  const all = view.graph.visible.filter((node) => view.reached[direction][node]);
  const title = html("b", `${direction}stream`, direction === "up" ? "Upstream" : "Downstream");
  const content = () => {
    const isDirect = new Set(direct);
    const further = all.filter((node) => !isDirect.has(node));
    const rest = fold([`${digits(further.length)} further`], () => nodeList(view, further));
    return html("div", "", nodeList(view, direct), further.length > 0 ? rest : "");
  };
  return fold([title, `: ${digits(direct.length)} direct, ${digits(all.length)} in all`], content, direct.length <= 4);
}

/** @type {(view: View) => HTMLElement[]} */
function describeTurn(view) {
  const { graph, frame, node } = view;
  const { capture } = graph;
  const [runs, skip] = [frame.runsOf(node), frame.skipOf[node]];
  const parts = [html("h3", "", `In frame ${frame.stored.number}`)];
  if (isGroup(capture, node))
    parts.push(html("p", "", `${repeatsOf(view, node)} · ${timeIn(frame, frame.times[node])}`));
  else if (runs.length === 0 && skip === NONE) parts.push(html("p", "", "Idle, or not in the graph at the time."));
  if (skip !== NONE) {
    const { reason, by } = frame.stored.skips;
    const cause = by[skip] === NONE ? [] : [": ", nodeLink(capture, by[skip])];
    parts.push(html("p", "why", `Skipped, because ${OBSTACLE_CLAUSES[reason[skip]]}`, ...cause));
  }
  if (runs.length > 1) parts.push(html("p", "", `Ran ${counted(runs.length, "time")}.`));
  /** @type {(run: number, index: number) => HTMLElement} */
  const describeRun = (run, index) => {
    const { worker, outcome } = frame.stored.runs;
    const time = frame.hasClock ? `${nanoseconds(frame.durations[run])} on` : "On";
    const summary = `${time} worker ${worker[run]}, ${OUTCOME_WORDS[outcome[run]]}`;
    return fold([summary], () => why(capture, { frame: frame.index, run }), index === 0);
  };
  return [...parts, pagedList(runs, describeRun)];
}

/**
 * The chain of runs that made this one due.
 * @type {(capture: Capture, first: RunPlace) => HTMLElement}
 */
function why(capture, first) {
  const chain = html("ol", "why");
  /** @type {RunPlace | undefined} */
  let place = first;
  for (; place && chain.childElementCount < LONGEST_WHY; place = causeOf(capture, place)) {
    const { number, runs } = capture.frames[place.frame];
    const { run } = place;
    /** @type {(word: string, node: number) => Child[]} */
    const clause = (word, node) => (node === NONE ? [] : [` ${word} `, nodeLink(capture, node)]);
    const when = place.frame === first.frame ? "" : `, in frame ${number},`;
    const subject = [nodeLink(capture, runs.node[run]), `${when} ${REASON_CLAUSES[runs.reason[run]]}`];
    chain.append(html("li", "", ...subject, ...clause("by", runs.by[run]), ...clause("through", runs.through[run])));
  }
  if (place) chain.append(html("li", "note", "The chain goes on from the last of these."));
  return chain;
}
