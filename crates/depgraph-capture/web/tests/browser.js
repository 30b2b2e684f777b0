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
