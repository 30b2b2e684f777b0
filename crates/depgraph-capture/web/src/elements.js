// Making elements. Text only ever enters as text nodes, so no name can become markup.

/** @import { Capture } from "./capture.js" */
import { keepingFocus } from "./focus.js";
import { select } from "./view.js";
import { digits, nameOf } from "./words.js";

/** @typedef {Node | string} Child */

export const FIRST_ROWS = 12;
const MORE_ROWS = 200;

/** @type {<T extends Element>(id: string, type: new () => T) => T} */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/** @type {(tag: string, className: string, ...children: Child[]) => HTMLElement} */
export function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @type {(className: string, onClick: () => void, ...children: Child[]) => HTMLElement} */
export function button(className, onClick, ...children) {
  const element = html("button", className, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/** @type {(capture: Capture, node: number) => HTMLElement} */
export const nodeLink = (capture, node) => button("link", () => select(node), nameOf(capture, node));

/** @param {Child[]} children */
export const note = (...children) => html("p", "note", ...children);

/** @type {(left: Child, ...right: Child[]) => HTMLElement} */
export const row = (left, ...right) => html("div", "row", left, html("span", "note", ...right));

/**
 * A row over a bar of its share, from 0 to 1.
 * @type {(left: Child, right: Child, share: number) => HTMLElement}
 */
export function shareRow(left, right, share) {
  const element = row(left, right);
  element.classList.add("share");
  element.style.setProperty("--share", `${100 * share}%`);
  return element;
}

/**
 * Makes rows only as they are asked for, and says how many are left.
 * @type {<T>(items: ArrayLike<T>, makeRow: (item: T, index: number) => Child, first?: number) => HTMLElement}
 */
export function pagedList(items, makeRow, first = FIRST_ROWS) {
  const list = html("div", "list");
  const more = button("more", () => keepingFocus(() => extend(MORE_ROWS)));
  let shown = 0;
  /** @param {number} count */
  const extend = (count) => {
    more.remove();
    for (const end = Math.min(items.length, shown + count); shown < end; shown++) {
      list.append(makeRow(items[shown], shown));
    }
    more.textContent = `${digits(items.length - shown)} more…`;
    if (shown < items.length) list.append(more);
  };
  extend(first);
  return list;
}

/**
 * A section whose content is made when it is first opened.
 * @type {(summary: Child[], content: () => Child, isOpen?: boolean) => HTMLElement}
 */
export function fold(summary, content, isOpen = false) {
  const element = html("details", "", html("summary", "", ...summary));
  element.toggleAttribute("open", isOpen);
  if (isOpen) element.append(content());
  else element.addEventListener("toggle", () => element.append(content()), { once: true });
  return element;
}
