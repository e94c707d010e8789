import { claimPort } from "../../../infra/local/ports.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { openContext } from "../../../services/cli/wiring/context.ts";
import { SERVICE_NAMES } from "../../../services/cli/wiring/services.ts";
import { spawnCli } from "../../support/cli.ts";
import { apiAt, isDrained, until } from "../../support/pipeline.ts";
import { createSandbox } from "../../support/sandbox.ts";

const ALL_REVIEWED = "NOT EXISTS (SELECT FROM source_polls WHERE review_at IS NOT NULL)";
const INDEX_SETTLED = "NOT EXISTS (SELECT FROM search_segments WHERE replaces IS NOT NULL)";
const ALL_GROUPED = `(SELECT c.last_seq = read_seq AND s.last_seq = published_story_seq
                      FROM change_counter c, grouper, story_counter s, relay)`;

/** Every service in one process with default settings, as under `freshet up`, with a rule for the matcher to run. */
export async function startFreshet(urls: string[], keyword = "water level", services = SERVICE_NAMES) {
  const port = await claimPort();
  const sandbox = await createSandbox({ env: { FRESHET_PARTITIONS: "", FRESHET_PORT: String(port) } });
  const nodeOptions = process.env.BENCH_PROFILE_DIR
    ? ["--cpu-prof", `--cpu-prof-dir=${process.env.BENCH_PROFILE_DIR}`]
    : [];
  const running = spawnCli(["serve", ...services], sandbox.env, { nodeOptions, asInstalled: true });
  running.child.stderr.pipe(process.stderr);
  const api = apiAt(`http://127.0.0.1:${port}`, sandbox.key);
  await until(async () => (await api("GET", "/readyz").catch(() => undefined))?.status === 200);
  const { db, bus, close } = await openContext(readSettings(sandbox.env));
  await api("POST", "/api/v1/rules", { name: "Levels", include_keywords: [keyword] });
  let sweeps = 0;

  const isTrue = async (condition) => (await db.query(`SELECT ${condition} AS holds`))[0].holds;
  const wait = (check) => until(check, { timeoutMs: 1_800_000, everyMs: 40 });

  async function importSources() {
    const path = `/api/v1/imports/${(await api("POST", "/api/v1/imports", urls.join("\n"))).body.id}`;
    await api("POST", `${path}/confirm`);
    await wait(async () => (await api("GET", path)).body.status === "completed");
  }

  /** Waits beyond the committed rows, until their events have been published and matched. */
  async function matched() {
    await wait(() => isDrained(bus, "snapshots", "normalizer"));
    await wait(() => isDrained(bus, "items", "sink"));
    await wait(() => isTrue("(SELECT last_seq = published_seq FROM change_counter, relay)"));
    await wait(() => isDrained(bus, "changes", "matcher"));
    await wait(() => isTrue("NOT EXISTS (SELECT FROM page_queue) AND NOT EXISTS (SELECT FROM waiting_changes)"));
  }

  return {
    name: "freshet",
    pid: running.child.pid,
    inside: { api, db, bus, sandbox, running, nodeOptions },
    matched,
    grouped: () => wait(() => isTrue(ALL_GROUPED)),
    /** Ends the jobs that freshet puts off: reviewing sources' cadences, grouping backlog, and tidying the index. */
    async catchUp() {
      await db.query("UPDATE source_polls SET review_at = now() WHERE review_at > now()");
      await wait(() => isTrue(`${ALL_REVIEWED} AND ${ALL_GROUPED} AND ${INDEX_SETTLED}`));
    },
    async sweep() {
      if (sweeps === 0) await importSources();
      else await api("POST", "/api/v1/sources/refresh");
      sweeps++;
      await wait(() => isTrue(`NOT EXISTS (SELECT FROM source_polls WHERE polls < ${sweeps})`));
      await matched();
    },
    items: async () => (await db.query<any>("SELECT count(*) FROM items"))[0].count,
    readFullText: () => db.query("UPDATE sources SET full_text = true"),
    articles: async () => (await db.query<any>("SELECT count(*) FROM articles WHERE reason IS NULL"))[0].count,
    async alertedAuthors() {
      const raised = "SELECT author FROM alerts JOIN revisions USING (item_id, revision) WHERE held_reason IS NULL";
      return (await db.query<any>(raised)).map(({ author }) => author);
    },
    async stop() {
      await Promise.all([running.kill("SIGTERM"), close()]);
      await sandbox.remove();
    },
  };
}
