// The lists around the treemap: the groups, the trail of folders, and a folder's content.

/** @import { Item } from "./tree.js" */
import { data } from "./data.js";
import { itemLink, itemRow, make, paged, pane } from "./elements.js";
import { TABLES } from "./tables.js";
import { everything, groups, itemsOf, overview, packages, unshipped, unsure, unused } from "./tree.js";
import { mainType } from "./treemap.js";
import { counted, size } from "./words.js";

/** @type {(current: string | undefined, list: string) => void} */
export function showGroups(current, list) {
  const largest = groups.reduce((most, { bytes }) => Math.max(most, bytes), everything.bytes);
  /** @type {(group: Item, ...notes: string[]) => HTMLElement} */
  const row = (group, ...notes) => {
    const element = itemRow(group, largest, group.group === current ? "selected" : "");
    element.append(make("span", "note", [counted(group.assets.length, "file"), ...notes].join(" · ")));
    return element;
  };
  const packageRows = data.packages.map(({ requires, released }, index) => {
    const needs = requires.length ? [`requires ${requires.join(", ")}`] : [];
    return row(packages[index], ...(released ? [] : ["unreleased"]), ...needs);
  });
  const tables = TABLES.map(({ key, title, summary, isUrgent }) => {
    const link = make("a", `row plain ${key === list ? "selected" : ""}`, make("span", "name", title));
    link.append(make("span", `note ${isUrgent ? "error" : ""}`, summary));
    return Object.assign(link, { href: `#list=${key}` });
  });
  pane("groups").replaceChildren(
    make("h3", "", "Lists"),
    ...tables,
    make("h3", "", "Ships"),
    ...overview.map((group) => row(group)),
    ...packageRows,
    row(unsure, "kept to be safe"),
    make("h3", "", "Does not ship"),
    row(unused),
    row(unshipped),
  );
}

/** @param {Item[]} trail */
export function showTrail(trail) {
  pane("trail").replaceChildren(...trail.map((item) => itemLink(item, "", item.name)));
}

/** @type {Item | undefined} */
let listed;

/** A folder that is listed already keeps its rows, and so its place. @type {(folder: Item, selected: string) => void} */
export function showListing(folder, selected) {
  if (folder !== listed) {
    const list = paged(make("div", ""), itemsOf(folder), (item) => {
      const row = itemRow(item, folder.bytes, item.isFile ? mainType(item) : item.folder ? "folder" : "package");
      if (item.isFile) row.dataset.path = data.paths[item.assets[0]];
      return row;
    });
    const heading = make("h3", "", `${counted(folder.assets.length, "file")} · ${size(folder.bytes)}`);
    pane("listing").replaceChildren(heading, list);
    pane("listing").scrollTop = 0;
    listed = folder;
  }
  for (const row of pane("listing").querySelectorAll("a"))
    row.classList.toggle("selected", row.dataset.path === selected);
}
