// The pages that tests/pipeline/page.rs writes, as a user meets them.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  change,
  checkLooks,
  click,
  focused,
  search,
  setting,
  text,
  texts,
  visit,
} from "../../../depgraph-capture/web/tests/browser.js";
import { squarify } from "../src/squarify.js";

/** @type {(page: Page, selector: string) => Promise<number>} */
async function areaOf(page, selector) {
  const box = await page.locator(selector).boundingBox();
  return box ? box.width * box.height : assert.fail(`${selector} is not drawn`);
}

test("boxes fill their frame, in proportion and with no overlap", () => {
  for (let count = 1; count < 60; count++) {
    const sizes = Array.from({ length: count }, (_, index) => Math.ceil(1e4 / (index + 1) ** (count % 4)));
    const total = sizes.reduce((a, b) => a + b);
    const boxes = squarify(sizes, { x: 0, y: 0, width: 20 * count, height: 300 });
    const slack = 1e-4;
    for (const [index, a] of boxes.entries()) {
      assert(Math.abs((a.width * a.height) / (6000 * count) - sizes[index] / total) < 1e-9);
      assert(a.x >= 0 && a.y >= 0 && a.x + a.width < 20 * count + slack && a.y + a.height < 300 + slack);
      assert(boxes.slice(index + 1).every((b) => b.x > a.x + a.width - slack || b.y > a.y + a.height - slack));
    }
  }
});

test("the map shows packages, and clicks lead down to a folder and back", () =>
  visit("game", "", async (page) => {
    assert.deepEqual(await texts(page, "#listing .name"), ["base", "shared-north-south", "north", "south"]);
    await change(page, () => page.click('#map [title^="art/\\a "]', { position: { x: 9, y: 9 } }));
    assert.deepEqual(await texts(page, "#trail a"), ["All packages", "base", "art"]);
    assert.deepEqual(await texts(page, "#listing .name"), ["big.png", "ui/icons", "a.ogg", "empty.png"]);
    assert.deepEqual(await texts(page, "#listing .size"), ["40.0 kB", "20.0 kB", "10.0 kB", "0 B"]);
    const ratio = (await areaOf(page, '[title^="art/big.png"]')) / (await areaOf(page, '[title^="art/a.ogg"]'));
    assert(Math.abs(ratio - 4) < 0.01, `${ratio}`);
    await click(page, '#map [title^="art/a.ogg"]');
    assert.deepEqual(await texts(page, ".why .how"), ["root", "soft start.list:2"]);
    assert.deepEqual(await texts(page, "#map .selected .name, #listing .selected .name"), ["a.ogg", "a.ogg"]);
    await click(page, "#trail a");
    await change(page, () => page.goBack());
    assert.equal(await text(page, "#details h2"), "art/a.ogg");
  }));

test("a file in a shared package has a chain from each package that needs it", () =>
  visit("game", "", async (page) => {
    await search(page, "SNOW dlc");
    assert.deepEqual(await texts(page, "#details .tag, #details h3"), [
      "shared-north-south",
      "Why north needs it",
      "Why south needs it",
    ]);
    assert.deepEqual(await texts(page, ".why .place"), ["dlc/north.list:1", "dlc/south.list:2"]);
    await click(page, ".why .file");
    assert.deepEqual(await texts(page, "#trail a"), ["All packages", "north", "dlc"]);
  }));

test("a chain shows flattened files and variants", () =>
  visit("game", "#file=prefab.list", async (page) => {
    assert.deepEqual(await texts(page, ".why .file"), ["start.list", "prefab.list", "part.list", "prefab.list"]);
    await search(page, "menu.de");
    assert.deepEqual(await texts(page, ".why .kind"), ["root", "hard", "locale=de"]);
  }));

test("files that are unused, unsure or in no package say why", () =>
  visit("game", "", async (page) => {
    await click(page, "#groups a:has-text('Unused')");
    await click(page, "#map .leaf");
    assert.match(await text(page, "#details"), /^old\/cut.png.*Nothing/);
    await search(page, "maybe");
    assert.match(await text(page, ".verdict"), /a.frag:1 builds a path/);
    await search(page, "raw.psd");
    assert.deepEqual(await texts(page, "#details .tag, .why .how"), [
      "Used, in no package",
      "root",
      "source start.list:3",
    ]);
  }));

test("search takes either form of an accent, and a hostile name stays text", () =>
  visit("game", "", async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("café");
    await click(page, "#matches .file");
    assert.equal(await text(page, "#details h2"), "art/ui/icons/Cafe\u0301.png");
    await search(page, '</script>"');
    await page.reload();
    assert.equal(await text(page, "#details h2"), setting("HOSTILE_NAME"));
    assert.equal(await page.locator("img").count(), 0);
    await page.fill("#search", "nothing such");
    assert.equal(await text(page, "#matches"), "0 files · 0 B");
  }));

test("problems, files by size and what several packages hold have lists, which the keyboard can use", () =>
  visit("unshared", "", async (page) => {
    assert.match(await text(page, "#groups .error"), /^\d errors? · /);
    await change(page, () => page.press("#groups a:has-text('Problems')", "Enter"));
    assert.match(await focused(page), /^Problems/);
    assert.match(await text(page, ".problem"), /error dlc\/south.list:3 missing-reference.*gone.png/);
    await click(page, "#groups a:has-text('Files by size')");
    assert.deepEqual((await texts(page, ".entry")).slice(0, 2), [
      "art/big.pngbase40.0 kB",
      "dlc/snow.pngnorth, south30.0 kB",
    ]);
    await click(page, "#groups a:has-text('In several')");
    assert.equal(await text(page, "#table h2"), "In several packages: 1 file · 30.0 kB extra");
    await change(page, () => page.press(".entry .file", "Enter"));
    assert.deepEqual([await focused(page), await text(page, "#details h2")], ["dlc/snow.png", "dlc/snow.png"]);
  }));

test("both themes have contrast, and search fits at every width", async () => {
  await visit("unshared", "#file=art/big.png", (page) => checkLooks(page, "map"));
  await visit("unshared", "#list=problems", (page) => checkLooks(page, "problems"));
});

test("an address from another report, and a project of no size, still show a page", () =>
  visit("empty", "#group=package:gone&folder=no/&file=no.png", async (page) => {
    assert.equal(await text(page, "#map"), "These files are all empty.");
    assert.deepEqual(await texts(page, "#listing .name"), ["a.obj"]);
  }));

test("100,000 files make few elements, and any one can be found", () =>
  visit("large", "", async (page) => {
    const isSmall = async () => assert((await page.locator("*").count()) < 10_000);
    assert.match(await text(page, "#summary"), /101,004 files/);
    await isSmall();
    await search(page, "flat/49999.png");
    assert.deepEqual(await texts(page, ".why .file"), ["start.list", "flat/49999.png"]);
    await page.click("#listing .more");
    assert.equal(await text(page, "#listing .more"), "49,800 more…");
    await search(page, "1000.list");
    assert.equal(await text(page, ".why .more"), "902 more…");
    await page.fill("#search", ".");
    await isSmall();
    await page.keyboard.press("Escape");
    await click(page, "#groups a:has-text('Files by size')");
    await isSmall();
  }));
