import { launchBrowser, settled } from "../../support/browser.ts";

const ROUNDS = 3;

/** From the start of a full page load until nothing on the page is loading. */
async function load(page, url) {
  await page.goto("about:blank");
  await page.goto(url, { waitUntil: "commit" });
  await settled(page);
  if (await page.locator("main > .callout, .card > .callout").count()) throw new Error(`${url} shows an error`);
  return page.evaluate(() => {
    const requests = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/api/"));
    const slowest = requests.toSorted((a, b) => b.duration - a.duration)[0]!;
    return { usable: performance.now(), request: slowest.duration, path: new URL(slowest.name).pathname };
  });
}

export async function timePages(url, key, paths) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(`${url}/rules/new#key=${key}`);
    await settled(page);
    const rows: object[] = [];
    for (const path of paths) {
      const loads: any[] = [];
      for (let round = 0; round < ROUNDS; round++) loads.push(await load(page, url + path));
      const median = loads.toSorted((a, b) => a.usable - b.usable)[ROUNDS >> 1];
      rows.push({
        page: path,
        "first ms": Math.round(loads[0].usable),
        "median ms": Math.round(median.usable),
        "slowest request": median.path,
        "its ms": Math.round(median.request),
      });
    }
    return rows;
  } finally {
    await browser.close();
  }
}
