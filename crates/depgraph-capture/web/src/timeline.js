// The timeline pane: one frame's runs, in a lane for each worker.

/** @import { Lists } from "./lists.js" */
/** @import { View } from "./view.js" */
import { clearCanvas, readColours } from "./canvas.js";
import { NONE, OUTCOME } from "./capture.js";
import { byId } from "./elements.js";
import { listen } from "./gestures.js";
import { makeLists } from "./lists.js";
import { readZoom, relation, select, writeZoom } from "./view.js";
import { OUTCOME_WORDS, digits, nameOf, nanoseconds, timeIn } from "./words.js";

// In pixels.
const [GUTTER, AXIS, LANE, BAR] = [76, 22, 28, 20];
const [CLICK_REACH, NARROWEST_NAMED_BAR, TICK_SPACING] = [4, 24, 110];
/** A canvas can be only so tall. The last lane takes all further workers. */
const MOST_LANES = 256;

export class Timeline {
  canvas = byId("timeline", HTMLCanvasElement);
  /** @type {string[]} */
  labels = [];
  /** @type {Lists} */
  runsIn = () => new Int32Array();
  // The stretch of the frame that is in sight.
  start = 0;
  length = 1;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.fillLanes();
    listen(this.canvas, {
      pan: (dx) => this.look(this.start - dx / this.scale, this.length),
      zoom: (factor, x) => this.zoom(factor, (x - GUTTER) / this.scale),
      click: (x, y) => {
        const run = this.runAt(x, y);
        if (run !== NONE) select(this.view.frame.stored.runs.node[run]);
      },
    });
    this.canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
      this.canvas.title = this.describe(this.runAt(offsetX, offsetY));
    });
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    byId("whole-frame", HTMLElement).onclick = () => this.look(0, Infinity);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** @param {View} view */
  show(view) {
    const isSameFrame = view.frame === this.view.frame;
    this.view = view;
    if (!isSameFrame) this.fillLanes();
    this.fit(...readZoom());
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      "+": () => this.zoom(2, this.length / 2),
      "=": () => this.zoom(2, this.length / 2),
      "-": () => this.zoom(0.5, this.length / 2),
      0: () => this.look(0, Infinity),
      ArrowLeft: () => this.look(this.start - this.length / 4, this.length),
      ArrowRight: () => this.look(this.start + this.length / 4, this.length),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  /**
   * What is `offset` from the left edge stays in its place.
   * @type {(factor: number, offset: number) => void}
   */
  zoom = (factor, offset) => {
    const length = Math.max(this.length / factor, 4);
    this.look(this.start + offset * (1 - length / this.length), length);
  };

  fillLanes() {
    const { worker } = this.view.frame.stored.runs;
    const workers = [...new Set(worker)].sort((a, b) => a - b);
    const lanes = new Map(workers.map((number, lane) => [number, Math.min(lane, MOST_LANES - 1)]));
    this.labels = workers.slice(0, MOST_LANES).map((number) => `worker ${number}`);
    if (workers.length > MOST_LANES) this.labels[MOST_LANES - 1] = "the rest";
    this.runsIn = makeLists(MOST_LANES, (add) => worker.forEach((number, run) => add(lanes.get(number) ?? 0, run)));
    this.canvas.style.height = `${AXIS + Math.max(1, this.labels.length) * LANE + 4}px`;
  }

  /** Pixels for each unit of time. */
  get scale() {
    return Math.max(1, this.canvas.clientWidth - GUTTER - 12) / this.length;
  }

  /** @type {(start: number, length: number) => void} */
  look = (start, length) => {
    this.fit(start, length);
    writeZoom(this.length < this.view.frame.length ? [this.start, this.length] : undefined);
  };

  /** @type {(start: number, length: number) => void} */
  fit = (start, length) => {
    const whole = Math.max(1, this.view.frame.length);
    this.length = Math.min(length, whole);
    this.start = Math.max(0, Math.min(start, whole - this.length));
    this.draw();
  };

  /** @returns {(run: number) => [number, number]} Where a run's bar begins and ends. */
  measure() {
    const { scale, start } = this;
    const { starts, durations } = this.view.frame;
    return (run) => {
      const left = GUTTER + (starts[run] - start) * scale;
      return [left, left + Math.max(1, durations[run] * scale)];
    };
  }

  /** @type {(x: number, y: number) => number} */
  runAt = (x, y) => {
    const lane = Math.floor((y - AXIS) / LANE);
    if (x < GUTTER - CLICK_REACH || lane < 0 || lane >= this.labels.length) return NONE;
    const ends = this.measure();
    let [nearest, least] = [NONE, CLICK_REACH];
    for (const run of this.runsIn(lane)) {
      const [left, right] = ends(run);
      const distance = Math.max(0, left - x, x - right);
      if (distance <= least) [nearest, least] = [run, distance];
    }
    return nearest;
  };

  /** @param {number} run */
  describe(run) {
    if (run === NONE) return "Scroll or press + and - to zoom, and drag or press the arrow keys to move";
    const { frame, graph } = this.view;
    const { node, outcome } = frame.stored.runs;
    return `${nameOf(graph.capture, node[run])}: ${timeIn(frame, frame.durations[run])}, ${OUTCOME_WORDS[outcome[run]]}`;
  }

  draw() {
    const { pen, width, height } = clearCanvas(this.canvas);
    const colour = readColours();
    const rough = (this.length * TICK_SPACING) / Math.max(width, TICK_SPACING);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(1, power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10));
    const first = Math.ceil(this.start / step);
    for (let tick = 0; tick <= this.length / step && this.labels.length > 0; tick++) {
      const time = (first + tick) * step;
      const x = Math.round(GUTTER + (time - this.start) * this.scale);
      pen.fillStyle = colour("line");
      pen.fillRect(x, 4, 1, height);
      pen.fillStyle = colour("muted");
      const label = this.view.frame.hasClock ? nanoseconds(time, 9) : `run ${digits(time)}`;
      if (x + 4 + pen.measureText(label).width < width) pen.fillText(label, x + 4, AXIS / 2);
    }
    this.labels.forEach((label, lane) => {
      const top = AXIS + lane * LANE;
      pen.fillStyle = colour("muted");
      pen.fillText(label, 12, top + BAR / 2, GUTTER - 16);
      this.drawLane(pen, colour, this.runsIn(lane), top);
    });
  }

  /** @type {(pen: CanvasRenderingContext2D, colour: (name: string) => string, runs: Int32Array, top: number) => void} */
  drawLane = (pen, colour, runs, top) => {
    const { view } = this;
    const { node, outcome } = view.frame.stored.runs;
    const [ends, width] = [this.measure(), this.canvas.clientWidth];
    /** @type {(run: number) => boolean} */
    const standsOut = (run) => node[run] === view.node || outcome[run] === OUTCOME.failed;
    /** @type {(chosen: Int32Array, paint: (run: number, left: number, length: number) => void) => void} */
    const pass = (chosen, paint) => {
      let painted = 0;
      for (const run of chosen) {
        const [left, right] = ends(run);
        // Of the many runs that end in one pixel, only the first is painted.
        if (right < GUTTER || left > width || Math.floor(right) === painted) continue;
        painted = Math.floor(right);
        const length = Math.min(right, width) - Math.max(left, GUTTER);
        paint(run, Math.max(left, GUTTER), length > 3 ? length - 1 : Math.max(length, 1.5));
      }
    };
    /** @type {(run: number, left: number, length: number) => void} */
    const bar = (run, left, length) => {
      const role = outcome[run] === OUTCOME.failed ? "failed" : relation(view, node[run]);
      pen.fillStyle = colour(standsOut(run) ? role : `${role}-bar`);
      pen.fillRect(left, top, standsOut(run) ? Math.max(length, 3) : length, BAR);
      if (length < NARROWEST_NAMED_BAR) return;
      let name = nameOf(view.graph.capture, node[run], 60);
      while (name.length > 1 && pen.measureText(name).width > length - 6) name = `${name.slice(0, -2)}…`;
      pen.fillStyle = colour(standsOut(run) ? "paper" : "ink");
      pen.fillText(name, left + 4, top + BAR / 2 + 1);
    };
    pass(runs, bar);
    pass(runs.filter(standsOut), bar);
    pen.fillStyle = colour("critical");
    const critical = runs.filter((run) => view.frame.isCritical[node[run]]);
    pass(critical, (_, left, length) => pen.fillRect(left, top + BAR, length, 3));
  };
}
