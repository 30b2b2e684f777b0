// The treemap. It draws only what is large enough to see, so its cost is bounded by its pixels.

/** @import { Box } from "./squarify.js" */
/** @import { Item } from "./tree.js" */
import { data } from "./data.js";
import { itemLink, make, pane } from "./elements.js";
import { squarify } from "./squarify.js";
import { itemsOf } from "./tree.js";
import { counted, size, typeOf } from "./words.js";

/** In pixels. */
const [HEADING, MARGIN, LEAST_AREA, LEAST_OPEN_SIDE] = [22, 3, 120, 56];

/** @type {(folder: Item, selected: string) => void} */
export function drawMap(folder, selected) {
  const map = pane("map");
  const box = { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight };
  const empty = make("p", "empty", folder.assets.length ? "These files are all empty." : "No files.");
  map.replaceChildren(...(folder.bytes ? tilesOf(folder, box, selected) : [empty]));
}

/** @type {(folder: Item, box: Box, selected: string) => HTMLElement[]} */
function tilesOf(folder, box, selected) {
  const least = (folder.bytes * LEAST_AREA) / (box.width * box.height);
  const items = itemsOf(folder).filter(({ bytes }) => bytes > 0);
  const large = items.filter(({ bytes }) => bytes >= least);
  const small = items.slice(large.length);
  const rest = small.reduce((sum, { bytes }) => sum + bytes, 0);
  const boxes = boxesFor(
    large.map(({ bytes }) => bytes),
    rest,
    box,
  );
  const tiles = large.flatMap((item, index) => tile(item, boxes[index], selected));
  if (!rest) return tiles;
  const name = counted(small.length, "smaller item");
  return [...tiles, placed(itemLink(folder, "tile rest"), boxes[large.length], name, rest)];
}

/** That of the rest comes last. @type {(sizes: number[], rest: number, box: Box) => Box[]} */
function boxesFor(sizes, rest, box) {
  if (!sizes.length || rest <= sizes[sizes.length - 1]) return squarify(rest ? [...sizes, rest] : sizes, box);
  // Laid out among smaller ones, it would make slivers of them.
  const [main, last] = squarify([sizes.reduce((a, b) => a + b), rest], box);
  return [...squarify(sizes, main), last];
}

/** A tile, then those on it. @type {(item: Item, box: Box, selected: string) => HTMLElement[]} */
function tile(item, box, selected) {
  const { x, y, width, height } = box;
  const path = item.isFile ? data.paths[item.assets[0]] : item.folder || item.name;
  const isOpen = !item.isFile && Math.min(width, height) >= LEAST_OPEN_SIDE;
  const classes = isOpen
    ? item.folder
      ? "open"
      : "open package"
    : `${item.isFile ? "leaf" : "closed"} ${mainType(item)}`;
  const element = placed(itemLink(item, `tile ${classes}`), box, item.name, item.bytes);
  element.title = `${path}\n${size(item.bytes)}${item.isFile ? "" : ` in ${counted(item.assets.length, "file")}`}`;
  element.classList.toggle("selected", item.isFile && path === selected);
  if (!isOpen) return [element];
  const inside = { x: x + MARGIN, y: y + HEADING, width: width - 2 * MARGIN, height: height - HEADING - MARGIN };
  return [element, ...tilesOf(item, inside, selected)];
}

/** That of its largest file. @param {Item} item */
export const mainType = ({ assets }) =>
  typeOf(data.paths[assets.reduce((a, b) => (data.bytes[b] > data.bytes[a] ? b : a))]);

/** @type {(element: HTMLElement, box: Box, name: string, bytes: number) => HTMLElement} */
function placed(element, { x, y, width, height }, name, bytes) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  // The listing has the same links, in an order that suits a keyboard.
  Object.assign(element, { title: `${name}\n${size(bytes)}`, tabIndex: -1 });
  if (width >= 38 && height >= HEADING) element.append(make("span", "name", name));
  const hasRoom = element.classList.contains("open") ? width >= 130 : width >= 56 && height >= 40;
  if (hasRoom) element.append(make("span", "size", size(bytes)));
  return element;
}
