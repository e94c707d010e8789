import { text } from "node:stream/consumers";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { findProgram } from "./programs.ts";

/** Chromium from PATH. It resolves no name, so that a feed's links and pictures reach nobody. */
export function launchBrowser() {
  const executablePath = findProgram("chromium", "google-chrome");
  return chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}

/** Waits until the page has its heading and nothing on it is loading. */
export async function settled(page) {
  await page.waitForFunction(() => document.querySelector("body:has(h1):not(:has(.loading, [aria-busy=true]))"));
}

/** What axe finds wrong with the page as it is. */
export async function violations(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** The text of the file that `start` makes the page download. */
export async function downloaded(page, start) {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return text(await download.createReadStream());
}
