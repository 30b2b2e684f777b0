// Finding a node by its name.

/** @import { Capture } from "./capture.js" */
import { isJunction, isRemoved } from "./capture.js";
import { byId, nodeLink, note, pagedList, row } from "./elements.js";
import { KIND_WORDS, digits, printable } from "./words.js";

/** @param {Capture} capture */
export function startSearch(capture) {
  const [input, matches] = [byId("search", HTMLInputElement), byId("matches", HTMLElement)];
  /** @type {string[] | undefined} */
  let names;
  const update = () => {
    const query = printable(input.value).trim().toLowerCase();
    matches.hidden = query === "";
    if (query === "") return;
    names ??= capture.nodes.name.map((name, node) => (isJunction(capture, node) ? "" : printable(name).toLowerCase()));
    const found = findNames(names, query);
    const rows = pagedList(found, (node) => {
      const kind = isRemoved(capture, node) ? "removed" : KIND_WORDS[capture.nodes.kind[node]];
      return row(nodeLink(capture, node), `${kind} #${node}`);
    });
    matches.replaceChildren(note(`${digits(found.length)} found`), rows);
  };
  input.oninput = input.onfocus = update;
  const close = () => {
    if (matches.contains(document.activeElement)) input.focus();
    matches.hidden = true;
  };

  byId("finder", HTMLElement).onkeydown = (event) => {
    const stops = [input, ...matches.querySelectorAll("button")];
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && at === 0 && !matches.hidden) stops[1]?.click();
    else if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else return;
    event.preventDefault();
  };
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target !== input && !target.matches(".more")) close();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}

/**
 * Whole names come first, then those that begin so, then those that hold every word.
 * @type {(names: string[], query: string) => number[]}
 */
function findNames(names, query) {
  const words = query.split(/\s+/);
  /** @type {number[][]} */
  const ranks = [[], [], []];
  names.forEach((name, node) => {
    if (words.every((word) => name.includes(word)))
      ranks[name === query ? 0 : name.startsWith(query) ? 1 : 2].push(node);
  });
  return ranks.flat();
}
