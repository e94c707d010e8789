// What the tenants do through the API.
import { createKey } from "../../db/keys/keys.ts";
import { apiAt, until } from "../support/pipeline.ts";
import { CHANNELS, digestOf, RULES, TENANTS } from "./workload.ts";

const ANSWER_MS = 3000;
const PATIENCE_MS = 120_000;

const keyOf = ({ source_id, external_id }) => `${source_id}:${external_id}`;

export async function setUpTenants(rig, workload) {
  const keys = {};
  const apis = rig.copiesOf("api");
  let turn = 0;
  const nextUrl = () => apis[turn++ % apis.length].url;

  /** Tries each copy of the API in turn, for as long as they are away or say that a server is. */
  async function call(tenant, method, path, body?) {
    const attempt = async () => {
      const answer = await apiAt(nextUrl(), keys[tenant])(method, `/api/v1${path}`, body).catch(() => undefined);
      return answer?.status !== 503 && answer;
    };
    return until(attempt, { timeoutMs: PATIENCE_MS, everyMs: 250 });
  }

  async function create(tenant, path, body) {
    const answer = await call(tenant, "POST", path, body);
    if (answer.status >= 300) throw new Error(`POST ${path}: ${JSON.stringify(answer.body)}`);
    return answer.body.id;
  }

  for (const tenant of TENANTS) {
    keys[tenant] = (await createKey(rig.db, { tenant, role: "write" })).key;
    for (const name of CHANNELS)
      await create(tenant, "/channels", { type: "webhook", name, url: `${rig.recorder.url}/${tenant}/${name}` });
    for (const [name, channel_ids] of Object.entries(RULES))
      await create(tenant, "/rules", { name, include_keywords: [name], channel_ids });
  }

  async function get(url, tenant, path, timeoutMs = ANSWER_MS) {
    const response = await fetch(`${url}/api/v1${path}`, {
      headers: { authorization: `Bearer ${keys[tenant]}` },
      signal: AbortSignal.timeout(timeoutMs),
    });
    return { status: response.status, body: (await response.json()) as any };
  }

  /** The status, and for a snapshot whether the feed ever held just that. Undefined if no answer came. */
  async function readSnapshot(feed, tenant) {
    const answer = await get(nextUrl(), tenant, `/sources/${feed.sourceId}/snapshot`).catch(() => undefined);
    if (!answer) return undefined;
    const pairs = answer.body.items?.map((item) => [item.id, item.content.title]);
    const isWhole = pairs && feed.states.has(digestOf(pairs));
    return { sourceId: feed.sourceId, isOwner: tenant === feed.tenant, status: answer.status, isWhole };
  }

  /** The status of a search for the item's id, which is in its title, and whether it found it. Undefined if no answer came. */
  async function lookUp({ feed, id }) {
    const answer = await get(nextUrl(), feed.tenant, `/items?q=${id}`).catch(() => undefined);
    const key = `${feed.sourceId}:${id}`;
    const isMissing = answer?.body.next_cursor === null && !answer.body.data.map(keyOf).includes(key);
    return answer && { key, status: answer.status, isMissing, round: workload.round() };
  }

  /** The keys of all that one copy of the API finds. */
  async function search({ url }, tenant, q) {
    const found: string[] = [];
    for (let cursor: string | null = ""; cursor !== null; ) {
      const path = `/items?${new URLSearchParams({ q, limit: "1000", ...(cursor && { cursor }) })}`;
      const { status, body } = await until(async () => {
        const answer = await get(url, tenant, path, PATIENCE_MS);
        return answer.status !== 503 && answer;
      });
      if (status !== 200) throw new Error(`the answer ${status}`);
      found.push(...body.data.map(keyOf));
      cursor = body.next_cursor;
    }
    return found;
  }

  return {
    call,
    readSnapshot,
    lookUp,
    search,
    async addNewFeeds() {
      for (const feed of workload.feeds) {
        const source = { url: rig.sites.urlOf(feed), discover: false, interval_seconds: 1, full_text: feed.fullText };
        feed.sourceId ??= await create(feed.tenant, "/sources", source);
      }
    },
  };
}
