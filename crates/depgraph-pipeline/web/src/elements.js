// Making elements. Text only ever enters as text nodes, so no name can become markup.

/** @import { Item } from "./tree.js" */
import { data } from "./data.js";
import { keepingFocus } from "./focus.js";
import { addressOf, reveal } from "./view.js";
import { size } from "./words.js";

const PAGE_ROWS = 100;

/** @type {(tag: string, classes: string, ...content: (Node | string)[]) => HTMLElement} */
export function make(tag, classes, ...content) {
  const element = Object.assign(document.createElement(tag), { className: classes });
  element.append(...content);
  return element;
}

/** @param {string} id */
export const pane = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(item: Item, classes: string, ...content: (Node | string)[]) => HTMLElement} */
export const itemLink = (item, classes, ...content) =>
  Object.assign(make("a", classes, ...content), { href: addressOf(item) });

/** @param {number} asset */
export const fileLink = (asset) =>
  Object.assign(make("button", "file", data.paths[asset]), { onclick: () => reveal(asset) });

/** An item's name and size, over a bar of its share. @type {(item: Item, whole: number, classes: string) => HTMLElement} */
export function itemRow(item, whole, classes) {
  const row = itemLink(item, `row ${classes}`, make("span", "name", item.name), make("span", "size", size(item.bytes)));
  row.style.setProperty("--share", `${(100 * item.bytes) / (whole || 1)}%`);
  return row;
}

/** Rows come a page at a time. @type {<T>(list: HTMLElement, items: T[], row: (item: T) => Node, start?: number) => HTMLElement} */
export function paged(list, items, row, start = 0) {
  const end = start + PAGE_ROWS;
  list.append(...items.slice(start, end).map((item) => row(item)));
  if (end < items.length) {
    const more = make("button", "more", `${(items.length - end).toLocaleString("en")} more…`);
    more.onclick = () =>
      keepingFocus(() => {
        more.remove();
        paged(list, items, row, end);
      });
    list.append(more);
  }
  return list;
}
