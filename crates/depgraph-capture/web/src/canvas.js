// Drawing on a canvas in the page's own units and colours.

/**
 * Clears a canvas, and gives it a pixel for each of the screen's.
 * @param {HTMLCanvasElement} canvas
 */
export function clearCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

/** @returns {(name: string) => string} The style sheet's colour of a name. */
export function readColours() {
  const style = getComputedStyle(document.body);
  /** @type {Record<string, string>} */
  const known = {};
  return (name) => (known[name] ??= style.getPropertyValue(`--${name}`));
}
