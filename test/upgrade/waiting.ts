import { until } from "../support/pipeline.ts";

/** Resolves when all that was fetched or written has been stored and matched. */
export async function settle(freshet) {
  // The status is cached for a moment, and does not see all stages at one instant: work that passes from one to the
  // next can hide from one look, but not from a second.
  let since = Date.now();
  let idleLooks = 0;
  await until(async () => {
    const { checked_at, stages } = await freshet.as().get("/status");
    if (Date.parse(checked_at) <= since) return false;
    since = Date.parse(checked_at);
    // Some deliveries are kept waiting on purpose.
    const isIdle = stages.every(({ name, lag_records }) => name === "notifier" || lag_records === 0);
    idleLooks = isIdle ? idleLooks + 1 : 0;
    return idleLooks === 2;
  });
}

/** Has each `{id, key}` polled, and gives its new line of the fetch log once the pipeline has settled. */
export async function poll(freshet, sources) {
  const fetches = await Promise.all(
    sources.map(async ({ id, key }) => {
      const api = freshet.as(key);
      const log = () => api.list(`/sources/${id}/fetches`);
      const last = Math.max(0, ...(await log()).map(({ number }) => number));
      await api.post(`/sources/${id}/refresh`);
      return until(async () => (await log()).find(({ number }) => number > last));
    }),
  );
  await settle(freshet);
  return fetches;
}

/** Resolves when none of a tenant's deliveries is waiting. */
export function delivered(api) {
  return until(async () => (await api.list("/deliveries")).every(({ status }) => !/pending|retrying/.test(status)));
}
