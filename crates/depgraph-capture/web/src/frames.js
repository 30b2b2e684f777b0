// Choosing a frame: from a list, or from a strip of their durations.

/** @import { Capture } from "./capture.js" */
/** @import { View } from "./view.js" */
import { clearCanvas, readColours } from "./canvas.js";
import { NONE, OUTCOME } from "./capture.js";
import { byId } from "./elements.js";
import { go } from "./view.js";
import { counted, nanoseconds } from "./words.js";

const WIDEST_FRAME = 12;

/** @type {(capture: Capture) => (view: View) => void} */
export function startFrames({ frames }) {
  const [list, strip] = [byId("frame", HTMLSelectElement), byId("frames", HTMLCanvasElement)];
  const isTroubled = frames.map(({ runs, unsettled }) => unsettled.length > 0 || runs.outcome.includes(OUTCOME.failed));
  const sizes = frames.map((frame) => frame.duration_ns || frame.runs.node.length);
  const largest = sizes.reduce((a, b) => Math.max(a, b), 1);
  frames.forEach(({ number }, index) => list.add(new Option(`Frame ${number}${isTroubled[index] ? " !" : ""}`)));
  byId("stepper", HTMLElement).hidden = frames.length === 0;
  strip.style.width = `${frames.length * WIDEST_FRAME}px`;

  /** @param {number} index */
  const choose = (index) => frames[index] && go({ frame: frames[index].number });
  const steps = Object.entries({ previous: -1, next: 1 }).map(([id, step]) => ({
    control: byId(id, HTMLElement),
    step,
  }));
  for (const { control, step } of steps) control.onclick = () => choose(list.selectedIndex + step);
  document.addEventListener("keydown", ({ key, target, metaKey }) => {
    if (!(target instanceof HTMLInputElement) && !metaKey) steps["[]".indexOf(key)]?.control.click();
  });
  list.onchange = () => choose(list.selectedIndex);
  strip.onclick = ({ offsetX }) => choose(Math.floor((offsetX / strip.clientWidth) * frames.length));

  return ({ frame }) => {
    list.selectedIndex = frame.index;
    // A disabled button would lose the focus.
    for (const { control, step } of steps) control.ariaDisabled = String(!frames[frame.index + step]);
    const { runs, skips } = frame.stored;
    const time = frame.hasClock ? nanoseconds(frame.stored.duration_ns) : "no clock, so only the order is known";
    const summary = `${time} · ${counted(runs.node.length, "run")} · ${counted(skips.node.length, "skip")}`;
    byId("frame-summary", HTMLElement).textContent = frame.index === NONE ? "This capture has no frames." : summary;

    const { pen, width, height } = clearCanvas(strip);
    const [colour, step] = [readColours(), width / frames.length];
    sizes.forEach((size, index) => {
      const tall = Math.max(2, (size / largest) * height);
      pen.fillStyle = colour(index === frame.index ? "selected" : isTroubled[index] ? "failed" : "other-bar");
      pen.fillRect(index * step, height - tall, Math.max(1, step - 2), tall);
    });
  };
}
