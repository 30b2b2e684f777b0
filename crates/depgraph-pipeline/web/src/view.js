// What is shown. It is kept in the address, so that links and the back button work.

/** @import { Item } from "./tree.js" */
import { data } from "./data.js";
import { groupsOf } from "./tree.js";

/** @typedef {{ group: string, folder: string, file: string, list?: string }} View */

/** @returns {View} */
export function currentView() {
  return { group: "", folder: "", file: "", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** @param {View} view */
const address = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;

/** A folder opens, and a file is selected where it is seen. @param {Item} item */
export function addressOf({ isFile, assets, group, folder }) {
  return address(isFile ? { ...currentView(), file: data.paths[assets[0]] } : { group, folder, file: "" });
}

/** Selects a file, and opens its folder in a group that has it. @param {number} asset */
export function reveal(asset) {
  const [view, file] = [currentView(), data.paths[asset]];
  if (view.list) return void (location.hash = address({ ...view, file }));
  const holders = groupsOf(asset).map(({ group }) => group);
  const group = holders.includes(view.group) ? view.group : holders[0];
  location.hash = address(
    group ? { group, folder: file.slice(0, file.lastIndexOf("/") + 1), file } : { ...view, file },
  );
}
