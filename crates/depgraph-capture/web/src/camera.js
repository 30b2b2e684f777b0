// Moving and zooming the drawn graph.

/** @import { Point, Size } from "./layout.js" */

const [LEAST_SCALE, MOST_SCALE] = [0.02, 3];
/** A new drawing is cut off, rather than shrunk past reading. */
const READABLE_SCALE = 0.6;
const NATURAL_SCALE = 1.15;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** @type {Size} */
  size = { width: 0, height: 0 };

  /**
   * @param {Element} pane
   * @param {Element} drawing
   */
  constructor(pane, drawing) {
    this.pane = pane;
    this.drawing = drawing;
  }

  /** @type {(dx: number, dy: number) => void} */
  pan = (dx, dy) => {
    this.x += dx;
    this.y += dy;
    this.drawing.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
  };

  /** @type {(factor: number, x: number, y: number) => void} */
  zoom = (factor, x, y) => {
    const ratio = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, this.scale * factor)) / this.scale;
    this.scale *= ratio;
    this.pan((x - this.x) * (1 - ratio), (y - this.y) * (1 - ratio));
  };

  /** @param {Point} point */
  shows(point) {
    const { width, height } = this.pane.getBoundingClientRect();
    const [x, y] = [this.x + point.x * this.scale, this.y + point.y * this.scale];
    return x > 0 && x < width && y > 0 && y < height;
  }

  /** @param {Point} [focus] What must stay in sight and readable. With none, all is shown. */
  fit(focus) {
    const { width, height } = this.pane.getBoundingClientRect();
    const whole = Math.min(NATURAL_SCALE, width / (this.size.width || 1), height / (this.size.height || 1));
    this.scale = Math.max(whole, focus ? READABLE_SCALE : LEAST_SCALE);
    /** @type {(room: number, length: number, middle: number) => number} */
    const offset = (room, length, middle) => {
      const spare = room - length * this.scale;
      return spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, room / 2 - middle * this.scale));
    };
    this.x = offset(width, this.size.width, focus?.x ?? 0);
    this.y = offset(height, this.size.height, focus?.y ?? 0);
    this.pan(0, 0);
  }
}
