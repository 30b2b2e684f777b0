// Keeping the keyboard's place while a panel is drawn anew.

/** @param {Element} panel */
const stopsIn = (panel) =>
  [...panel.querySelectorAll("a, button, summary")]
    .filter((it) => it instanceof HTMLElement)
    .filter((it) => it.tabIndex >= 0);

/**
 * If `draw` removes what has the focus, that goes to the panel's control with the same text, or else to the one in its place.
 * @param {() => void} draw
 */
export function keepingFocus(draw) {
  const old = document.activeElement;
  const panel = old?.parentElement?.closest("[id]");
  const place = panel ? stopsIn(panel).findIndex((it) => it === old) : 0;
  draw();
  if (
    !old ||
    (document.activeElement?.checkVisibility() && document.activeElement !== document.body) ||
    !(panel instanceof HTMLElement)
  )
    return;
  const stops = stopsIn(panel).filter((it) => it.checkVisibility());
  const heir = stops.find((it) => it.textContent === old.textContent) ?? stops[Math.min(place, stops.length - 1)];
  (heir ?? document.getElementById("search"))?.focus({ preventScroll: true });
}
