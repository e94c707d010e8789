import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPipeline } from "../../support/pipeline.ts";
import { runMeasured } from "../timed-cli.ts";

export const about = "exports, and the status routes, with half a million items stored";

const EXPORTS = [
  ["items", "parquet", "--no-full-text"],
  ["items", "parquet"],
  ["items", "ndjson", "--no-full-text"],
  ["items", "csv", "--no-full-text"],
  ["changes", "parquet", "--no-full-text"],
];

/** Items have a title of 60 characters, a summary of 300 and a text of 1,500, cut from a long run of 5,000 words. */
async function fill(db, items) {
  const cut = (length, step) =>
    `convert_from(substring(prose FROM (id * ${step} % 900000)::int + 1 FOR ${length}), 'UTF8')`;
  await db.query(`
    INSERT INTO sources (tenant_id, state, url) SELECT 'default', 'paused', 'https://example.com/' || n FROM generate_series(1, 2000) n;
    INSERT INTO item_heads (source_id, stamp, replay, revision, withdrawn, tenant_id, external_id, kind, published_at, fetched_at)
    SELECT n % 2000 + 1, 1, 0, 1, false, 'default', 'https://example.com/?p=' || n, 'article', date_trunc('second', at), at
    FROM generate_series(1, ${items}) n, LATERAL (SELECT now() - interval '20 days' * (1 - n / ${items}.0) AS at) t;
    WITH words AS MATERIALIZED (
      SELECT string_agg(left(md5((5000 ^ random())::int::text), 5), ' ')::bytea AS prose FROM generate_series(1, 160000))
    INSERT INTO revisions (seq, item_id, stamp, committed_at, published_at, revision, replay, change, origin, kind, title, url,
                           author, summary, full_text, categories)
    SELECT id, id, 1, fetched_at, published_at, 1, 0, 'created', 'live', kind, ${cut(60, 7919)}, 'https://example.com/story/' || md5(id::text),
           'Author ' || id % 500, ${cut(300, 104729)}, ${cut(1500, 104729)}, CASE WHEN id % 2 = 0 THEN '["news", "rivers"]'::jsonb END
    FROM item_heads, words;
    INSERT INTO source_progress (source_id, live_items) SELECT source_id, count(*) FROM item_heads GROUP BY 1;
    INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches, created_at)
    SELECT tenant_id, id, 1, source_id, '[]', fetched_at FROM item_heads WHERE id % 20 = 0`);
  await db.query("VACUUM ANALYZE");
}

export async function run({ scale }) {
  const items = Math.round(500_000 * scale);
  const pipeline = await startPipeline({ services: ["api"] });
  const folder = mkdtempSync(join(tmpdir(), "freshet-export-"));
  const rows: object[] = [];
  try {
    await fill(pipeline.db, items);
    for (const route of ["status", "overview?range=day", "overview?range=month"]) {
      const started = performance.now();
      const { status } = await pipeline.api("GET", `/api/v1/${route}`);
      if (status !== 200) throw new Error(`${route} answered ${status}`);
      rows.push({ work: `GET ${route}`, seconds: ((performance.now() - started) / 1000).toFixed(3) });
    }
    for (const [dataset, format, ...flags] of EXPORTS) {
      const file = join(folder, `export.${format}`);
      const started = performance.now();
      const args = ["export", dataset, "-o", file, "--json", ...flags];
      const { stdout, cpu, megabytes } = await runMeasured(args, pipeline.env);
      const seconds = (performance.now() - started) / 1000;
      rows.push({
        work: [dataset, format, ...flags].join(" "),
        seconds: seconds.toFixed(2),
        "rows/s": Math.round(JSON.parse(stdout).rows / seconds),
        "cpu µs/row": ((cpu * 1e6) / items).toFixed(1),
        "peak MB": Math.round(megabytes),
        "file MB": Math.round(statSync(file).size / 1e6),
      });
      rmSync(file);
    }
    return rows;
  } finally {
    rmSync(folder, { recursive: true });
    await pipeline.stop();
  }
}
