import { expect } from "vitest";
import { until } from "./pipeline.ts";

/** What a user does with sources, through the API of a running pipeline. */
export function sourcesOf(pipeline) {
  const call = async (method, path, body?) => {
    const answer = await pipeline.api(method, `/api/v1/sources${path}`, body);
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
    return answer.body;
  };
  const log = async (id) => (await call("GET", `/${id}/fetches`)).data;
  const show = (id) => call("GET", `/${id}`);

  /** Waits until the source has been polled `count` times, and the normalizer has read whatever that published. */
  async function polled(id, count = 1) {
    await until(
      async () => {
        const rows = await pipeline.db.query(
          `SELECT FROM source_polls p LEFT JOIN source_readings r USING (source_id)
         WHERE source_id = $1 AND polls >= $2 AND coalesce(r.stamp, 0) >= coalesce(p.published_stamp, 0)`,
          [id, count],
        );
        return rows.length > 0;
      },
      { everyMs: 10 },
    );
    return show(id);
  }

  return {
    call,
    log,
    show,
    polled,
    add: async (url, settings = {}) => polled((await call("POST", "", { url, ...settings })).id),
    async refresh(id) {
      const [last] = await log(id);
      await call("POST", `/${id}/refresh`);
      return polled(id, (last?.number ?? 0) + 1);
    },
    async itemIds(id) {
      const rows = await pipeline.db.query("SELECT external_id FROM items WHERE source_id = $1 ORDER BY 1", [id]);
      return rows.map((row) => row.external_id);
    },
    async notices(id) {
      const rows = await pipeline.db.query("SELECT kind FROM notices WHERE source_id = $1 ORDER BY id", [id]);
      return rows.map((row) => row.kind);
    },
    /** Waits until no review of the source is due or planned. */
    reviewed: (id) =>
      until(
        async () =>
          (await pipeline.db.query("SELECT FROM source_polls WHERE source_id = $1 AND review_at IS NULL", [id])).length,
      ),
    secondsToNextCheck: ({ next_check_at, last_checked_at }) =>
      (Date.parse(next_check_at) - Date.parse(last_checked_at)) / 1000,
  };
}
