// The lists that can take the treemap's place: problems, files by size, and what several packages hold.

import { data } from "./data.js";
import { fileLink, make, paged, pane } from "./elements.js";
import { everything, packages } from "./tree.js";
import { counted, size } from "./words.js";

/** @type {Map<number, string[]>} The packages of each file that ships. */
const holdersOf = new Map(everything.assets.map((asset) => [asset, []]));
for (const { name, assets } of packages) for (const asset of assets) holdersOf.get(asset)?.push(name);

/** @param {number} asset */
const copiesOf = (asset) => holdersOf.get(asset)?.length ?? 0;
/** @param {number} asset */
const wasteOf = (asset) => data.bytes[asset] * (copiesOf(asset) - 1);

const bySize = [...holdersOf.keys()].sort((a, b) => data.bytes[b] - data.bytes[a]);
const duplicates = bySize.filter((asset) => copiesOf(asset) > 1).sort((a, b) => wasteOf(b) - wasteOf(a));
const wasted = duplicates.reduce((sum, asset) => sum + wasteOf(asset), 0);
const errors = data.problems.filter(({ severity }) => severity === "error");
const warnings = data.problems.filter(({ severity }) => severity !== "error");

/** @param {number} asset */
function fileRow(asset) {
  const holders = make("span", "note", holdersOf.get(asset)?.join(", ") ?? "");
  return make("p", "entry", fileLink(asset), holders, make("span", "size", size(data.bytes[asset])));
}

/** @param {(typeof data.problems)[number]} problem */
function problemRow({ file, line, severity, code, message }) {
  const asset = data.paths.indexOf(file);
  const place = make(
    "p",
    "",
    make("b", severity, severity),
    " ",
    asset < 0 ? file : fileLink(asset),
    line ? `:${line} ` : " ",
    make("span", "kind", code),
  );
  return make("article", "problem", place, make("p", "", message));
}

export const TABLES = [
  {
    key: "problems",
    title: "Problems",
    summary: `${counted(errors.length, "error")} · ${counted(warnings.length, "warning")}`,
    isUrgent: errors.length > 0,
    about: "Broken references, and all else that depgraph check finds.",
    fill: (/** @type {HTMLElement} */ list) => paged(list, [...errors, ...warnings], problemRow),
  },
  {
    key: "largest",
    title: "Files by size",
    summary: counted(bySize.length, "file"),
    about: "All that ships, with the packages that hold it.",
    fill: (/** @type {HTMLElement} */ list) => paged(list, bySize, fileRow),
  },
  {
    key: "duplicates",
    title: "In several packages",
    summary: `${counted(duplicates.length, "file")} · ${size(wasted)} extra`,
    about: "Each package has its own copy of these. With --share, they are stored once.",
    fill: (/** @type {HTMLElement} */ list) => paged(list, duplicates, fileRow),
  },
];

let shownTable = "";

/** Says whether there is such a list. One that is shown already keeps its place. @param {string} key */
export function showTable(key) {
  const table = TABLES.find((it) => it.key === key);
  [pane("table").hidden, pane("map-pane").hidden, pane("listing").hidden] = [!table, !!table, !!table];
  if (table && key !== shownTable) {
    const heading = make("h2", "", `${table.title}: ${table.summary}`);
    pane("table").replaceChildren(heading, make("p", "note", table.about), table.fill(make("div", "entries")));
  }
  shownTable = key;
  return !!table;
}
