// The pages that tests/capture/page.rs writes, as a user meets them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { change, checkLooks, click, focused, search, setting, text, texts, visit } from "./browser.js";

test("a small graph is drawn whole, left to right, with its groups and without its junction", () =>
  visit("game", "", async (page) => {
    assert.equal(await text(page, "#summary"), "17 nodes · 18 edges · 2 frames · 2 workers");
    assert.equal(await text(page, "#extent"), "All 17 nodes.");
    const count = (/** @type {string} */ selector) => page.locator(`#graph ${selector}`).count();
    const counts = await Promise.all([".node", ".arrow", ".feedback", ".outline", ".junction"].map(count));
    assert.deepEqual(counts, [17, 17, 1, 2, 0]);
    let left = -Infinity;
    for (const node of [0, 3, 2, 4, 5, 7, 8, 17, 15]) {
      const box = await page.locator(`[data-node="${node}"]`).boundingBox();
      assert(box && box.x > left, `node ${node}`);
      left = box.x;
    }
    const [camera, integrate] = await Promise.all(
      [10, 5].map((node) => page.locator(`[data-node="${node}"]`).boundingBox()),
    );
    assert(camera && integrate && camera.x < integrate.x, "a node is as far left as it can be");
  }));

test("searching selects a node, and shows why it ran and what is around it", () =>
  visit("game", "", async (page) => {
    await search(page, "HUD");
    assert.deepEqual(await texts(page, ".why li"), [
      "hud had an input changed by drive",
      "drive had an input changed by input through throttle",
      "input runs every frame",
    ]);
    assert.deepEqual(await texts(page, ".node.upstream .name"), ["input", "drive", "throttle"]);
    assert.deepEqual(await texts(page, ".node.downstream .name"), ["renderer"]);
    await page.fill("#search", "nothing such");
    assert.equal(await text(page, "#matches"), "0 found");
  }));

test("from outside a group is one node, and inside it edges count", () =>
  visit("game", "#name=ai", async (page) => {
    const downstream = "physics integrate joints axle wheel velocity audio mixer minimap renderer scene";
    assert.deepEqual(await texts(page, ".node.downstream .name"), downstream.split(" "));
    await search(page, "axle");
    const upstream = "input ai drive throttle integrate velocity";
    assert.deepEqual(await texts(page, ".node.upstream .name"), upstream.split(" "));
  }));

test("a click in the graph or the timeline selects, and going back undoes it", () =>
  visit("game", "", async (page) => {
    await click(page, '[data-node="14"]');
    assert.match(await text(page, "#details"), /^minimap.*Skipped, because .* was locked: minimap/);
    const position = { x: 800, y: 32 };
    await change(page, () => page.click("#timeline", { position }));
    assert.equal(await text(page, "#details h2"), "renderer");
    await change(page, () => page.evaluate(() => history.back()));
    assert.equal(await text(page, ".node.selected .name"), "minimap");

    await page.hover("#timeline", { position: { x: 80, y: 32 } });
    await page.mouse.wheel(0, -2000);
    await change(page, () => page.click("#timeline", { position }));
    assert.equal(await text(page, "#details h2"), "input");
  }));

test("the tabs give the critical path, groups, layers and each frame's skips", () =>
  visit("game", "#tab=path", async (page) => {
    assert.deepEqual(await texts(page, "#report .row"), ["ai400 µs", "physics500 µs", "scene250 µs", "renderer800 µs"]);
    assert.match(await text(page, "#report"), /1\.95 ms of the frame's 2 ms/);
    await click(page, "#tabs :text('Groups')");
    const groups = ["jointsloop of 2: 2 laps, unsettled", "physicsfixed step of 2: 1 tick"];
    assert.deepEqual(await texts(page, "#report .row"), groups);
    await click(page, "#tabs :text('Layers')");
    assert.match(await text(page, "#report"), /^5 layers.*Layer 0: 2 nodes/);
    await click(page, "#tabs :text('Skipped')");
    await change(page, () => page.selectOption("#frame", { index: 0 }));
    assert.deepEqual((await texts(page, "#report summary")).slice(0, 3), [
      "failed: 1 node",
      "failure (audio): 1 node",
      "no tick (physics): 1 node",
    ]);
  }));

test("what runs between a loop's laps is not part of its time", () =>
  visit("interleaved", "#tab=path", async (page) => {
    assert.deepEqual(await texts(page, "#report .row"), ["between30 ns"]);
    await search(page, "solver");
    assert.match(await text(page, "#details"), /2 laps · 20 ns/);
  }));

test("the first view has the findings with their fixes, the slowest frames and the critical path", () =>
  visit("game", "", async (page) => {
    assert.match(await text(page, "#report > h2"), /^\d findings\nSlowest frames\nCritical path of frame \d+$/);
    assert.match(await text(page, ".fix"), /^Fix /);
    const slowest = await texts(page, ".slowest .link");
    assert.equal(slowest.length, 2);
    await click(page, ".slowest .link >> nth=1");
    assert.equal(await focused(page), slowest[1]);
    assert((await text(page, "#frame option:checked")).startsWith(slowest[1]));
  }));

test("the keyboard zooms the timeline and steps frames, and the address keeps the zoom", () =>
  visit("game", "", async (page) => {
    const picture = () => page.evaluate(() => document.querySelectorAll("canvas")[1].toDataURL());
    const whole = await picture();
    for (const key of ["+", "+", "ArrowLeft"]) await page.press("#timeline", key);
    const zoomed = await picture();
    assert.notEqual(zoomed, whole);
    assert.match(page.url(), /#zoom=625000_500000$/);
    await change(page, () => page.keyboard.press("["));
    assert.equal(await page.getAttribute("#previous", "aria-disabled"), "true");
    await click(page, "#next");
    assert.equal(await picture(), zoomed);
    await page.reload();
    assert.equal(await picture(), zoomed);
    await page.press("#timeline", "0");
    assert.equal(await picture(), whole);
  }));

test("the focus stays when a panel is drawn anew", () =>
  visit("game", "#name=hud", async (page) => {
    await change(page, () => page.press("#tabs :text('Layers')", "Enter"));
    assert.equal(await focused(page), "Layers");
    await change(page, () => page.press(".why .link:text('drive') >> nth=0", "Enter"));
    assert.equal(await focused(page), "drive");
    await page.fill("#search", "camera");
    await page.keyboard.press("ArrowDown");
    await change(page, () => page.keyboard.press("Enter"));
    assert.equal(await focused(page), "#search");
  }));

test("both themes have contrast, and search fits at every width", () =>
  visit("game", "#name=camera", (page) => checkLooks(page, "frames")));

test("a finding leads to its nodes", () =>
  visit("game", "", async (page) => {
    await click(page, ".finding :text('Show')");
    assert.equal(await text(page, "#details h2"), "camera");
    assert.equal(await text(page, ".missing"), "lag");
    await click(page, ".finding .link:text('integrate')");
    assert.equal(await text(page, ".node.selected .name"), "integrate");
  }));

test("a fragment that names nothing says so", () =>
  visit("game", "#name=nobody&frame=99&tab=constructor&limit=1e9", async (page) => {
    const warnings = ["This capture has no frame=99.", "This capture has no name=nobody."];
    assert.deepEqual(await texts(page, "#details .warning"), warnings);
  }));

test("hostile names show as text", () =>
  visit("hostile", "#tab=findings", async (page) => {
    /** @type {string[]} */
    const names = JSON.parse(setting("HOSTILE_NAMES"));
    assert.deepEqual(await texts(page, ".node title"), names);
    assert.equal(await text(page, '[data-node="0"] .name'), '</script>"');
    assert.deepEqual(
      (await texts(page, ".fix")).slice(0, 3),
      names.slice(0, 3).map((name) => `Fix ${name}`),
    );
    for (const name of names) {
      await search(page, name);
      assert.equal(await text(page, "#details h2"), name);
    }
    assert.equal(await page.locator("img, script").count(), 3);
    assert.match(await text(page, "#frame-summary"), /no clock/);
  }));

test("100,000 nodes show as a neighbourhood that says what it leaves out", (t) => {
  let since = performance.now();
  /** @param {string} step */
  const lap = (step) => {
    t.diagnostic(`${step}: ${Math.round(performance.now() - since)} ms`);
    since = performance.now();
  };
  return visit("large", "", async (page) => {
    assert.match(await text(page, "#extent"), /^\d\d of 100,002 nodes, on the critical path/);
    assert.match(await text(page, "#report"), /100,002 steps.*99,990 more/);
    lap("load");
    await search(page, "link 50000");
    assert.match(
      await text(page, "#details"),
      /Upstream: 2 direct, 50,001 in all.*Downstream: 2 direct, 50,000 in all/,
    );
    assert.match(await text(page, "#extent"), /around link 50000/);
    lap("search");
    await click(page, '[data-node="0"]');
    assert.match(await text(page, "#details"), /Downstream: 100,000 direct, 100,001 in all/);
    const drawn = await page.locator(".node:has-text('link')").count();
    assert.equal(await text(page, '[data-node="0"] .badge'), `+${(100_000 - drawn).toLocaleString("en")}`);
    lap("select a hub");
    await search(page, "renderer");
    assert.match(await text(page, "#details"), /Upstream: 70,000 direct/);
    lap("select a hub behind a junction");
    await change(page, () => page.selectOption("#frame", { index: 3 }));
    assert.match(await text(page, "#details"), /In frame 3/);
    lap("choose a frame");
  });
});

test("a junction between many and many is one dot, and is never listed", () =>
  visit("phases", "#name=reader+0", async (page) => {
    assert.equal(await page.locator(".junction").count(), 1);
    assert.equal(await page.locator(".arrow").count(), 12);
    assert.match(await text(page, "#details"), /Upstream: 6 direct, 6 in all/);
    await page.fill("#search", "scene");
    assert.equal(await text(page, "#matches"), "0 found");
  }));

test("a dense graph leaves out its longest edges, and says so", () =>
  visit("dense", "#limit=150", async (page) => {
    const drawn = await page.locator(".arrow").count();
    const leftOut = ((150 * 149) / 2 - drawn).toLocaleString("en");
    assert.equal(await text(page, "#extent"), `All 150 nodes. Left out: the longest ${leftOut} edges.`);
  }));

test("groups nested 100,000 deep are drawn", () =>
  visit("nested", "#node=50000", async (page) => {
    assert.equal(await text(page, ".node.selected .name"), "loop 50000");
  }));

test("an empty capture and a damaged one say what they are", async () => {
  await visit("empty", "", async (page) => assert.match(await text(page, "#frame-summary"), /no frames/));
  await visit("damaged", "", async (page) => assert.match(await text(page, "#summary"), /damaged: frames\[0\]/));
});

test("random captures show every tab without an error", async () => {
  for (let seed = 0; seed < 4; seed++) {
    await visit(`random-${seed}`, "", async (page) => {
      const size = await page.evaluate(() => JSON.parse(document.scripts[0].text).nodes.name.length);
      for (const [step, tab] of ["findings", "path", "skips", "groups", "layers"].entries()) {
        await change(page, () => page.evaluate((to) => (location.hash = to), `tab=${tab}&node=${(step * 17) % size}`));
        assert.equal(await page.locator("#details h2").count(), 1, `seed ${seed}`);
      }
    });
  }
});
