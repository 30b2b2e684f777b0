import { data } from "./data.js";
import { showDetails } from "./details.js";
import { make, pane } from "./elements.js";
import { keepingFocus } from "./focus.js";
import { showGroups, showListing, showTrail } from "./navigation.js";
import { startSearch } from "./search.js";
import { showTable } from "./tables.js";
import { everything, packages, trailTo, unused } from "./tree.js";
import { drawMap } from "./treemap.js";
import { currentView } from "./view.js";
import { TYPES, counted, size } from "./words.js";

function show() {
  const { group, folder, file, list = "" } = currentView();
  const trail = trailTo(group, folder);
  const open = trail[trail.length - 1];
  const isTable = showTable(list);
  showGroups(isTable ? undefined : open.group, list);
  showTrail(trail);
  showDetails(file);
  if (isTable) return;
  showListing(open, file);
  drawMap(open, file);
}

document.title = `${data.project} · depgraph report`;
pane("title").textContent = data.project;
pane("summary").textContent = [
  `${size(everything.bytes)} in ${counted(packages.length, "package")}`,
  counted(everything.assets.length, "file"),
  `${size(unused.bytes)} unused`,
].join(" · ");
pane("legend").append(...TYPES.map(({ name }) => make("li", name, name)));
startSearch();
addEventListener("hashchange", () => keepingFocus(show));
addEventListener("resize", () => keepingFocus(show));
show();
