// Dragging, scrolling and clicking, alike in the graph and the timeline.

/** In pixels. A pointer that moves less has clicked. */
const LEAST_DRAG = 4;

/**
 * Positions are from the element's corner.
 * @typedef {object} Gestures
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, x: number, y: number) => void} zoom
 * @property {(x: number, y: number, target: EventTarget | null) => void} click
 */

/** @type {(element: GlobalEventHandlers & Element, gestures: Gestures) => void} */
export function listen(element, gestures) {
  /** @type {(event: MouseEvent) => [number, number]} */
  const position = (event) => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  /** @type {PointerEvent | undefined} */
  let last;
  let isDragging = false;
  element.onpointerdown = (event) => {
    [last, isDragging] = [event.button === 0 ? event : undefined, false];
  };
  element.onpointermove = (event) => {
    if (!last || event.buttons === 0) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!isDragging && Math.hypot(dx, dy) < LEAST_DRAG) return;
    [last, isDragging] = [event, true];
    element.setPointerCapture(event.pointerId);
    gestures.pan(dx, dy);
  };
  element.onpointerup = (event) => {
    if (last && !isDragging) gestures.click(...position(event), event.target);
    last = undefined;
  };
  element.onwheel = (event) => {
    event.preventDefault();
    gestures.zoom(Math.exp(-event.deltaY / 400), ...position(event));
  };
}
