// Files by group and folder. A folder's items are worked out when they are first wanted.

import { data } from "./data.js";

/**
 * A package, a folder in one, or a file.
 * @typedef {object} Item
 * @property {string} name
 * @property {string} group The key of its group.
 * @property {string} folder Its path and a `/`; for a file, that of the folder that holds it.
 * @property {number[]} assets
 * @property {number} bytes
 * @property {boolean} isFile
 * @property {Item[]} [items]
 */

/** @type {(name: string, group: string, folder: string, assets: number[], isFile?: boolean) => Item} */
function makeItem(name, group, folder, assets, isFile = false) {
  return { name, group, folder, assets, isFile, bytes: assets.reduce((sum, asset) => sum + data.bytes[asset], 0) };
}

/** @type {(a: Item, b: Item) => number} */
const largestFirst = (a, b) => b.bytes - a.bytes;

export const packages = data.packages.map(({ name, files }) => makeItem(name, `package:${name}`, "", files));

/** @type {Item} */
export const everything = {
  ...makeItem(
    "All packages",
    "",
    "",
    packages.flatMap(({ assets }) => assets),
  ),
  items: packages.toSorted(largestFirst),
};

/** It is shown only if there is a choice of packages. */
export const overview = packages.length === 1 ? [] : [everything];

export const unused = makeItem("Unused", "unused", "", data.unused);
export const unsure = makeItem(
  "Unsure",
  "unsure",
  "",
  data.unsure.map(([asset]) => asset),
);
export const unshipped = makeItem(
  "Used, in no package",
  "unshipped",
  "",
  data.unshipped.map((step) => data.steps[step][0]),
);
export const groups = [...packages, unused, unsure, unshipped];

/** Largest first. @param {Item} parent */
export function itemsOf(parent) {
  if (parent.items) return parent.items;
  const { group, folder } = parent;
  const parts = Map.groupBy(parent.assets, (asset) => {
    const path = data.paths[asset];
    return path.slice(folder.length, path.indexOf("/", folder.length) + 1 || undefined);
  });
  parent.items = [...parts].map(([name, assets]) => {
    if (!name.endsWith("/")) return makeItem(name, group, folder, assets, true);
    const shared = sharedFolder(assets);
    return makeItem(shared.slice(folder.length, -1), group, shared, assets);
  });
  return parent.items.sort(largestFirst);
}

/** The deepest that holds them all, so that a folder with only one other in it costs no click. @param {number[]} assets */
function sharedFolder(assets) {
  let shared = data.paths[assets[0]];
  shared = shared.slice(0, shared.lastIndexOf("/") + 1);
  for (const asset of assets) {
    while (!data.paths[asset].startsWith(shared)) shared = shared.slice(0, shared.slice(0, -1).lastIndexOf("/") + 1);
  }
  return shared;
}

/** The items from the top down to a folder, or as near to it as there is one. @type {(group: string, folder: string) => Item[]} */
export function trailTo(group, folder) {
  const top = groups.find((item) => item.group === group) ?? (overview.length ? undefined : packages[0]);
  const trail = !top || packages.includes(top) ? [...overview] : [];
  for (let item = top; item; item = itemsOf(item).find((next) => !next.isFile && folder.startsWith(next.folder))) {
    trail.push(item);
  }
  return trail;
}

/** @param {number} asset */
export const groupsOf = (asset) => groups.filter(({ assets }) => assets.includes(asset));
