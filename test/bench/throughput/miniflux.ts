import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { openDatabase } from "../../../db/database.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { measure } from "../process-usage.ts";

const SEED = `
  INSERT INTO users (id, username) VALUES (1, 'bench');
  INSERT INTO integrations (user_id) VALUES (1);
  INSERT INTO categories (id, user_id, title) VALUES (1, 1, 'All');
  INSERT INTO icons (id, hash, mime_type, content) VALUES (1, 'none', 'image/png', '')`;

/** Miniflux at the settings that make it fastest, on a database of the same server. */
export async function startMiniflux(urls: string[], binary: string) {
  const sandbox = await createSandbox({ migrated: false });
  const db = openDatabase(sandbox.env.DATABASE_URL);
  const env = {
    DATABASE_URL: `${sandbox.env.DATABASE_URL}?sslmode=disable`,
    WORKER_POOL_SIZE: "8",
    // At its default of 1 it reconnects all the time.
    DATABASE_MIN_CONNS: "20",
    BATCH_SIZE: String(urls.length),
    FETCHER_ALLOW_PRIVATE_NETWORKS: "1",
    POLLING_PARSING_ERROR_LIMIT: "0",
    LOG_LEVEL: "error",
  };
  execFileSync(binary, ["-migrate"], { env });
  await db.query(SEED);
  await db.query(
    "INSERT INTO feeds (user_id, category_id, title, feed_url, site_url) SELECT 1, 1, url, url, url FROM unnest($1::text[]) url",
    [urls],
  );
  // A feed without an icon would have it look for one on the feed's real site.
  await db.query("INSERT INTO feed_icons SELECT id, 1 FROM feeds");

  // Each sweep is a new process. One shell starts them all, so that their CPU time and memory can be read from it.
  const shell = spawn("/bin/sh", { env: { ...env, MINIFLUX: binary }, stdio: ["pipe", "pipe", "inherit"] });

  async function sweep() {
    shell.stdin.write('"$MINIFLUX" -refresh-feeds >&2; echo $?\n');
    const [status] = await once(shell.stdout, "data");
    if (Number(status) !== 0) throw new Error(`Miniflux ended with status ${status}`);
  }

  await db.query("UPDATE feeds SET next_check_at = now() + interval '1 hour'");
  const idle = await measure({}, sweep);

  return {
    name: "Miniflux",
    pid: shell.pid,
    /** What a sweep takes when no feed is due. */
    startSeconds: idle.seconds,
    makeDue: () => db.query("UPDATE feeds SET next_check_at = now() - interval '1 hour'"),
    sweep,
    items: async () => (await db.query<any>("SELECT count(*) FROM entries"))[0].count,
    ignoreEdits: () => db.query("UPDATE feeds SET ignore_entry_updates = true"),
    // It then leaves the entries that it has as they are, which is its fastest setting.
    readFullText: () => db.query("UPDATE feeds SET crawler = true, ignore_entry_updates = true"),
    articles: async () =>
      (await db.query<any>("SELECT count(*) FROM entries WHERE content NOT LIKE 'Teaser %'"))[0].count,
    async stop() {
      shell.stdin.end();
      await db.close();
      await sandbox.remove();
    },
  };
}
