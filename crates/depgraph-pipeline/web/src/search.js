// Finding files by any words of their paths, in any case and either form of accents.

import { data } from "./data.js";
import { fileLink, make, paged, pane } from "./elements.js";
import { groups } from "./tree.js";
import { reveal } from "./view.js";
import { counted, size } from "./words.js";

/** @param {string} text */
const folded = (text) => text.normalize().toLowerCase().replaceAll("\\", "/");

/** @type {{ asset: number, path: string }[] | undefined} */
let searchable;

/** Largest first, after any whose name or path is just that. @param {string} query */
function matching(query) {
  searchable ??= [...new Set(groups.flatMap(({ assets }) => assets))]
    .sort((a, b) => data.bytes[b] - data.bytes[a])
    .map((asset) => ({ asset, path: `/${folded(data.paths[asset])}` }));
  const [words, ending] = [folded(query).split(/\s+/), `/${folded(query)}`];
  const found = searchable.filter(({ path }) => words.every((word) => path.includes(word)));
  const { exact = [], partial = [] } = Object.groupBy(found, ({ path }) =>
    path.endsWith(ending) ? "exact" : "partial",
  );
  return exact.concat(partial).map(({ asset }) => asset);
}

export function startSearch() {
  const [input, matches] = [/** @type {HTMLInputElement} */ (pane("search")), pane("matches")];
  /** @type {number[]} */
  let found = [];
  input.oninput = input.onfocus = () => {
    const query = input.value.trim();
    found = query ? matching(query) : [];
    const bytes = found.reduce((sum, asset) => sum + data.bytes[asset], 0);
    matches.replaceChildren(make("h3", "", `${counted(found.length, "file")} · ${size(bytes)}`));
    paged(matches, found, (asset) =>
      make("p", "match", fileLink(asset), make("span", "size", size(data.bytes[asset]))),
    );
    matches.hidden = !query;
  };
  const close = () => {
    if (matches.contains(document.activeElement)) input.focus();
    matches.hidden = true;
  };
  input.onkeydown = ({ key }) => {
    if (key === "Enter" && found.length) reveal(found[0]);
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && !target.matches("#search, .more")) close();
  });
  addEventListener("hashchange", close);
}
