// The graph pane.

/** @import { Arrow } from "./arrows.js" */
/** @import { Box, Layout, Point, Size } from "./layout.js" */
/** @import { Neighbourhood } from "./neighbourhood.js" */
/** @import { View } from "./view.js" */
import { chooseArrows } from "./arrows.js";
import { Camera } from "./camera.js";
import { KIND, NONE, isGroup, isRemoved } from "./capture.js";
import { byId, svg } from "./elements.js";
import { listen } from "./gestures.js";
import { layOut } from "./layout.js";
import { chooseNeighbourhood } from "./neighbourhood.js";
import { relation, select } from "./view.js";
import { FINDING_WORDS, KIND_WORDS, OBSTACLE_WORDS, counted, digits, nameOf, nanoseconds, repeatsOf } from "./words.js";

const LONGEST_LABEL = 26;
const MOST_DRAWN_FINDINGS = 20;
const BENDS = [32, -32, 56, -56, 0, 90, -90];
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** @returns {(view: View) => void} What shows a view. */
export function startDiagram() {
  const pane = byId("graph", SVGSVGElement);
  const drawing = svg("g", {});
  pane.append(drawing);
  const camera = new Camera(pane, drawing);
  /** @type {(x: number, y: number, target: EventTarget | null) => void} */
  const click = (_x, _y, target) => {
    const node = target instanceof Element && target.closest("[data-node]")?.getAttribute("data-node");
    if (node) select(Number(node));
  };
  listen(pane, { pan: camera.pan, zoom: camera.zoom, click });
  byId("fit", HTMLElement).onclick = () => camera.fit();

  /** @type {{key: string, layout: Layout} | undefined} */
  let last;
  /** @type {Box | undefined} */
  let focus;
  new ResizeObserver(() => camera.fit(focus)).observe(byId("graph-pane", HTMLElement));
  return (view) => {
    const near = chooseNeighbourhood(view);
    const { arrows, junctions, leftOut } = chooseArrows(view.graph, near.nodes);
    const sizes = new Map([...near.nodes].map((node) => [node, sizeOf(view, node, near)]));
    for (const junction of junctions) sizes.set(junction, { width: 7, height: 7 });
    // While the same boxes are drawn, the user's own zoom stays.
    const key = JSON.stringify([...sizes]);
    const isNew = last?.key !== key;
    const layout = last && !isNew ? last.layout : layOut(view.graph.capture, sizes, arrows);
    last = { key, layout };

    drawing.replaceChildren(
      ...layout.outlines.map((box) => rectangle(box, "outline", 10)),
      ...arrows.map((arrow, index) => drawArrow(view, arrow, layout, layout.routes[index])),
      ...drawFindings(view, layout),
      ...[...layout.boxes].map(([node, box]) =>
        near.nodes.has(node) ? drawNode(view, node, box, near) : rectangle(box, "junction", 4),
      ),
    );
    camera.size = layout;
    focus = layout.boxes.get(near.centre);
    if (isNew || (focus && !camera.shows(focus))) camera.fit(focus);
    byId("extent", HTMLElement).textContent = extent(view, near, leftOut);
  };
}

/** @type {(view: View, near: Neighbourhood, arrowsLeftOut: number) => string} */
function extent({ graph }, near, arrowsLeftOut) {
  const total = graph.visible.length;
  const shown = [...near.nodes].filter((node) => !isRemoved(graph.capture, node)).length;
  const which =
    near.isOverview || near.centre === NONE
      ? "on the critical path or in a finding"
      : `around ${nameOf(graph.capture, near.centre, LONGEST_LABEL)}`;
  const nodes =
    shown === total
      ? `All ${counted(total, "node")}.`
      : `${shown} of ${digits(total)} nodes, ${which}. +n counts neighbours that are left out.`;
  return arrowsLeftOut > 0 ? `${nodes} Left out: the longest ${counted(arrowsLeftOut, "edge")}.` : nodes;
}

/**
 * What a node did in the frame.
 * @type {(view: View, node: number) => string}
 */
function caption(view, node) {
  const { frame, graph } = view;
  const kind = graph.capture.nodes.kind[node];
  if (kind === KIND.atom) return "";
  if (frame.index === NONE) return KIND_WORDS[kind];
  if (isGroup(graph.capture, node)) return `${KIND_WORDS[kind]}: ${repeatsOf(view, node)}`;
  if (frame.failed.has(node)) return "failed";
  const [runs, skip] = [frame.runsOf(node).length, frame.skipOf[node]];
  if (runs === 0) return skip === NONE ? "idle" : `skipped: ${OBSTACLE_WORDS[frame.stored.skips.reason[skip]]}`;
  const time = frame.hasClock ? nanoseconds(frame.times[node]) : "ran";
  return runs > 1 ? `${time}, ${runs}×` : time;
}

/** @type {(text: string, font: string) => number} */
function textWidth(text, font) {
  if (!ruler) return text.length * 8;
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

/** @type {(view: View, node: number, near: Neighbourhood) => Size} */
function sizeOf(view, node, near) {
  const [name, below] = [nameOf(view.graph.capture, node, LONGEST_LABEL), caption(view, node)];
  const { up = 0, down = 0 } = near.leftOut.get(node) ?? {};
  const badges = up + down > 0 ? textWidth(`+${digits(up)} +${digits(down)}`, "10px") : 0;
  const width = Math.max(48, textWidth(name, "600 13px"), textWidth(below, "11px"), badges);
  return { width: Math.ceil(width) + 18, height: below ? 40 : 26 };
}

/** @type {(box: Box, className: string, radius: number) => SVGElement} */
function rectangle({ x, y, width, height }, className, radius) {
  return svg("rect", { class: className, x: x - width / 2, y: y - height / 2, width, height, rx: radius });
}

/** @type {(view: View, node: number, box: Box, near: Neighbourhood) => SVGElement} */
function drawNode(view, node, box, near) {
  const { frame } = view;
  const { capture } = view.graph;
  const isAtom = capture.nodes.kind[node] === KIND.atom;
  const classes = Object.entries({
    atom: isAtom,
    library: capture.nodes.kind[node] === KIND.hidden,
    idle: !isAtom && frame.index !== NONE && frame.runsOf(node).length === 0 && frame.times[node] === 0,
    critical: frame.isCritical[node] && frame.times[node] > 0,
    failed: frame.failed.has(node) || frame.unsettled.has(node),
  }).flatMap(([name, applies]) => (applies ? [name] : []));
  const { x, y, width, height } = box;
  const { up = 0, down = 0 } = near.leftOut.get(node) ?? {};
  /** @type {(count: number, side: number, anchor: string) => SVGElement[]} */
  const badge = (count, side, anchor) => {
    const place = { x: x + side * (width / 2 + 5), y: y - height / 2 + 3, "text-anchor": anchor };
    return count > 0 ? [svg("text", { class: "badge", ...place }, `+${digits(count)}`)] : [];
  };
  return svg(
    "g",
    { class: ["node", relation(view, node), ...classes].join(" "), "data-node": node },
    svg("title", {}, nameOf(capture, node)),
    rectangle(box, "", isAtom ? height / 2 : 6),
    svg("text", { class: "name", x, y: y + (isAtom ? 4 : -2) }, nameOf(capture, node, LONGEST_LABEL)),
    svg("text", { class: "caption", x, y: y + 13 }, caption(view, node)),
    ...badge(up, -1, "start"),
    ...badge(down, 1, "end"),
  );
}

/**
 * From one box's right side to the other's left, level at each point of the route.
 * @type {(view: View, arrow: Arrow, layout: Layout, route: Point[]) => SVGElement}
 */
function drawArrow(view, { from, to, isFeedback }, { boxes }, route) {
  const [start, end] = [boxes.get(from), boxes.get(to)];
  if (!start || !end) return svg("g", {});
  if (isFeedback) {
    const points = route.toReversed().map(({ x, y }) => `${x},${y}`);
    return svg("path", { class: "arrow feedback", d: `M${points.join("L")}` });
  }
  const points = [...route.slice(2, -2), { x: end.x - end.width / 2 - 6, y: end.y }];
  let at = { x: start.x + start.width / 2, y: start.y };
  let d = `M${at.x},${at.y}`;
  for (const next of points) {
    const middle = (at.x + next.x) / 2;
    d += `C${middle},${at.y} ${middle},${next.y} ${next.x},${next.y}`;
    at = next;
  }
  const isUpstream = relation(view, from) === "upstream" && ["upstream", "selected"].includes(relation(view, to));
  const isDownstream = relation(view, to) === "downstream" && ["downstream", "selected"].includes(relation(view, from));
  const side = isUpstream ? "upstream" : isDownstream ? "downstream" : "other";
  return svg("path", { class: `arrow ${side}`, d: `${d}h6` });
}

/**
 * A line between the two nodes of each finding. It is no edge, so it takes no part in the layout.
 * @type {(view: View, layout: Layout) => SVGElement[]}
 */
function drawFindings({ graph, finding }, { boxes, width, height }) {
  const { findings } = graph.capture;
  const pairs = (finding === NONE ? findings : [findings[finding]]).flatMap(({ kind, nodes }) => {
    const [a, b] = [boxes.get(nodes[0]), boxes.get(nodes[1])];
    return a && b ? [{ kind, a, b }] : [];
  });
  return pairs.slice(0, MOST_DRAWN_FINDINGS).map(({ kind, a, b }) => {
    const [x, y] = [(a.x + b.x) / 2, (a.y + b.y) / 2];
    const text = FINDING_WORDS[kind];
    const half = textWidth(text, "600 13px") / 2;
    // The line bends to the nearest place where its label is whole and covers no box.
    const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    const places = BENDS.map((bend) => ({
      x: x + (bend * (b.y - a.y)) / length,
      y: y - (bend * (b.x - a.x)) / length,
    }));
    /** @param {Point} at */
    const isFree = (at) =>
      Math.abs(at.x - width / 2) < width / 2 - half &&
      Math.abs(at.y - height / 2) < height / 2 - 8 &&
      [...boxes.values()].every(
        (box) => Math.abs(at.x - box.x) > box.width / 2 + half || Math.abs(at.y - box.y) > box.height / 2 + 8,
      );
    const at = places.find(isFree) ?? places[0];
    const d = `M${a.x},${a.y}Q${2 * at.x - x},${2 * at.y - y} ${b.x},${b.y}`;
    return svg("g", { class: "missing" }, svg("path", { d }), svg("text", { x: at.x, y: at.y + 4 }, text));
  });
}
