// Opens pages in headless Chromium, and fails a test on any console message, dialog or request.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @param {string} name */
export function setting(name) {
  return process.env[name] ?? assert.fail(`${name} is not set; run: cargo test -- --ignored chromium`);
}

const candidates = setting("PATH")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
assert(executablePath, "chromium is not on PATH; install it, or set CHROMIUM");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/** @type {(name: string, fragment: string, check: (page: Page) => Promise<void>) => Promise<void>} */
export async function visit(name, fragment, check) {
  const url = pathToFileURL(join(setting("PAGES"), `${name}.html`)).href;
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true });
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error.stack)));
  page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
  page.on("dialog", (dialog) => {
    complaints.push(`dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  try {
    await page.goto(url + fragment, { timeout: 120_000 });
    await check(page);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}

/**
 * Does something that changes the view, and waits until the page has shown it.
 * @type {(page: Page, action: () => Promise<unknown>) => Promise<void>}
 */
export async function change(page, action) {
  const waiting = await page.evaluateHandle(() => ({
    shown: new Promise((resolve, reject) => {
      addEventListener("hashchange", () => resolve(true), { once: true });
      setTimeout(() => reject(new Error("the view did not change")), 30_000);
    }).catch(String),
  }));
  await action();
  assert.equal(await waiting.evaluate(({ shown }) => shown), true);
}

/** @type {(page: Page, selector: string) => Promise<void>} */
export const click = (page, selector) => change(page, () => page.locator(selector).first().click());

/** @type {(page: Page, name: string) => Promise<void>} */
export async function search(page, name) {
  await page.fill("#search", name);
  await change(page, () => page.press("#search", "Enter"));
}

/** @type {(page: Page, selector: string) => Promise<string[]>} */
export const texts = (page, selector) => page.locator(selector).allTextContents();

/** @type {(page: Page, selector: string) => Promise<string>} */
export const text = async (page, selector) => (await texts(page, selector)).join("\n");

/** @type {(page: Page) => Promise<string>} The text of what has the focus, or else its id. */
export const focused = (page) =>
  page.evaluate(() => (document.activeElement?.textContent || `#${document.activeElement?.id}`).slice(0, 80));

/** The texts whose contrast with what is behind them is under WCAG's 4.5. It runs in the page. */
function faintTexts() {
  const channels = (/** @type {string} */ colour) => (colour.match(/[\d.]+/g) ?? []).map(Number);
  /** @param {string} colour */
  const light = (colour) => {
    const linear = channels(colour).map((it) => (it <= 10 ? it / 3294.6 : ((it / 255 + 0.055) / 1.055) ** 2.4));
    return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
  };
  const hasText = (/** @type {Element} */ it) =>
    [...it.childNodes].some((node) => node instanceof Text && node.data.trim());
  // A package's heading lies on a gradient, and the graph's labels on shapes.
  const all = [...document.querySelectorAll("body *:not(svg *, option, .package *)")];
  return all
    .filter((it) => hasText(it) && it.checkVisibility())
    .flatMap((element) => {
      let behind = element;
      while (behind.parentElement && channels(getComputedStyle(behind).backgroundColor)[3] === 0)
        behind = behind.parentElement;
      const ratio = light(getComputedStyle(element).color) / light(getComputedStyle(behind).backgroundColor);
      return Math.max(ratio, 1 / ratio) >= 4.5 && getComputedStyle(element).opacity === "1"
        ? []
        : [element.textContent];
    });
}

/**
 * Checks both themes and the narrow layouts, and leaves a picture of each beside the pages.
 * @type {(page: Page, name: string) => Promise<void>}
 */
export async function checkLooks(page, name) {
  const shoot = (/** @type {string} */ look) =>
    page.screenshot({ path: join(setting("PAGES"), `${name}-${look}.png`) });
  const papers = new Set();
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    papers.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    assert.deepEqual(await page.evaluate(faintTexts), [], colorScheme);
    await shoot(colorScheme);
  }
  assert.equal(papers.size, 2);
  for (const width of [360, 500, 640, 780, 900, 1000]) {
    await page.setViewportSize({ width, height: 800 });
    await page.fill("#search", "a");
    const box = await page.locator("#matches").boundingBox();
    assert(box && box.x >= 0 && box.x + box.width <= width, `the matches at ${width} px`);
    if (width === 640) await shoot("narrow");
    assert((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `the page at ${width} px`);
  }
}
