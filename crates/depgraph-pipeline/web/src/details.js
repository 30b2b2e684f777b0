// The selected file, and why it ships or does not.

/** @import { Step } from "./data.js" */
import { chainTo, data } from "./data.js";
import { fileLink, itemLink, make, paged, pane } from "./elements.js";
import { groupsOf } from "./tree.js";
import { size } from "./words.js";

/** @param {string} path */
export function showDetails(path) {
  const asset = data.paths.indexOf(path);
  if (asset < 0) return pane("details").replaceChildren(make("p", "note", "Select a file to see why it ships."));
  const tags = groupsOf(asset).map((group) => itemLink(group, "tag", group.name));
  const facts = make("p", "facts", size(data.bytes[asset]), ...tags);
  pane("details").replaceChildren(make("h2", "", path), facts, ...reasons(asset));
}

/** @param {number} asset */
function reasons(asset) {
  if (data.unused.includes(asset)) return [make("p", "verdict", "Nothing that the game uses refers to it.")];
  const doubt = data.unsure.find(([other]) => other === asset);
  if (doubt) return [make("p", "verdict", `It may be in use: ${doubt[1]}`)];
  const chains = data.packages.map(({ name, causes }) => ({ title: `Why ${name} needs it`, causes }));
  chains.push({ title: "Why it counts as used", causes: data.unshipped });
  return chains.flatMap(({ title, causes }) => {
    const last = causes.find((step) => data.steps[step][0] === asset);
    return last === undefined ? [] : [make("h3", "", title), paged(make("ol", "why"), chainTo(last), stepRow)];
  });
}

/** @param {Step} step */
function stepRow([asset, edge]) {
  if (!edge) return make("li", "", fileLink(asset), make("span", "how", make("span", "kind", "root")));
  const [before, kind, line, file, variant] = edge;
  const place = (file || data.paths[data.steps[before][0]]) + (line ? `:${line}` : "");
  // A variant that is known by its name is written nowhere.
  const isByName = !line && file === data.paths[asset];
  const how = make(
    "span",
    "how",
    make("span", "kind", variant || kind),
    " ",
    make("span", "place", isByName ? "by its name" : place),
  );
  return make("li", "", fileLink(asset), how);
}
