import { afterEach, beforeEach, expect, test } from "vitest";
import { backupsOf } from "../../../support/backups.ts";
import { runCli } from "../../../support/cli.ts";
import { replay, settle, whileRunning } from "../../../support/history.ts";
import { insertSource, sendSnapshot } from "../../../support/records.ts";
import { createSandbox } from "../../../support/sandbox.ts";
import { headline, listingPage, range, sitemap, teaser } from "../../../support/sites.ts";
import { titles } from "../../../support/tables.ts";

let sandbox;
beforeEach(async () => {
  sandbox = await createSandbox();
});
afterEach(() => sandbox.remove());

const rival = range(50, 90)
  .map((n) => teaser(n, { card: "promo", folder: "shop" }).replaceAll("h3", "h4"))
  .join("");
const row = (n) => ({ slug: `report-${n}`, title: headline(n) });

/** From the second version on, a reader that met the document afresh would choose another list, or other ids. */
const SITES = [
  {
    reader: { type: "page" },
    version: (n) => listingPage(range(n, n + 6)).replace("</main>", `${n > 0 ? rival : ""}</main>`),
  },
  {
    reader: { type: "json" },
    version: (n) =>
      JSON.stringify({
        rows: range(n, n + 6).map((at) => ({ ...row(at), ...(n > 0 && { id: at }) })),
        ...(n > 0 && { items: range(50, 90).map((at) => ({ id: at, ...row(at) })) }),
      }),
  },
  { reader: null, version: (n) => sitemap(range(n, n + 6).map((at) => [`https://example.com/${at}`, "2026-03-01"])) },
];

test("a page, a JSON list and a sitemap keep their lists and ids through a replay and a rebuild", async () => {
  const ids: number[] = [];
  async function publish(pipeline, version) {
    for (const [index, site] of SITES.entries()) await sendSnapshot(pipeline.bus, ids[index], site.version(version));
    await settle(pipeline);
    return Promise.all(ids.map(async (id) => Object.keys(await titles(pipeline.db, id)).length));
  }

  await whileRunning(sandbox, async (pipeline) => {
    for (const { reader } of SITES) {
      ids.push(await insertSource(pipeline.db));
      await pipeline.db.query("UPDATE sources SET reader = $2 WHERE id = $1", [ids.at(-1), reader]);
    }
    await publish(pipeline, 0);
    const afterFirst = new Date().toISOString();
    expect(await publish(pipeline, 1)).toEqual([7, 7, 7]);
    for (const since of [undefined, afterFirst]) {
      const { counts } = await replay(pipeline, { since, prune: true });
      expect(counts).toMatchObject({ added: 0, changed: 0, withdrawn: 0, orphaned: 0 });
    }
  });

  await backupsOf(sandbox).drop();
  expect(await runCli(["rebuild"], sandbox.env)).toMatchObject({ code: 0 });
  await whileRunning(sandbox, async (pipeline) => {
    expect(await publish(pipeline, 2)).toEqual([8, 8, 8]);
    expect(await pipeline.db.query("SELECT FROM revisions WHERE origin = 'live'")).toHaveLength(6);
  });
});
