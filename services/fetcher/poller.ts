import {
  type Claim,
  type Completion,
  completePolls,
  pauseSite,
  type Release,
  releasePolls,
} from "../../db/sources/polls.ts";
import { saveSitemapParts } from "../../db/sources/sitemap-parts.ts";
import { HttpError } from "../../infra/http/client.ts";
import { createBatcher } from "../../infra/runtime/batcher.ts";
import { patiently } from "../../infra/runtime/patience.ts";
import { siteOf } from "../domain/sources/address.ts";
import { settlePoll } from "../domain/sources/poll.ts";
import type { Context } from "../runtime/context.ts";
import { type ByteAccount, ByteBudget } from "./byte-budget.ts";
import { toCompletion } from "./completion.ts";
import { fetchSource } from "./fetch-source.ts";
import { type Fetched, failure } from "./fetched.ts";
import { fetcherMetrics } from "./metrics.ts";
import { createPublisher } from "./publisher.ts";
import type { SiteGate } from "./site-gate.ts";

const BYTES_IN_FLIGHT = 48 * 1024 * 1024;

/** Polls a claimed source and records the outcome. Resolves with the seconds until it is due again, if it will be. */
export type Poll = (claim: Claim) => Promise<number | null>;

export function createPoller(context: Context, gate: SiteGate, stopping: AbortSignal): Poll {
  const { db, log, settings } = context;
  const metrics = fetcherMetrics(context.metrics.registry);
  const budget = new ByteBudget(BYTES_IN_FLIGHT);
  const publish = createPublisher(context, stopping);
  const bounds = {
    minSeconds: settings.FRESHET_MIN_INTERVAL_SECONDS,
    maxSeconds: settings.FRESHET_MAX_INTERVAL_SECONDS,
  };
  const complete = createBatcher<Completion>((completions) =>
    patiently(log, stopping, () => completePolls(db, completions, settings.FRESHET_FETCH_LOG_LENGTH)),
  );
  const release = createBatcher<Release>((releases) => patiently(log, stopping, () => releasePolls(db, releases)));

  async function giveBack({ source_id, stamp, url, late_seconds }: Claim, inDoubt = false): Promise<number> {
    await release({ source_id, stamp, site: siteOf(url), late_seconds, in_doubt: inDoubt });
    return 0;
  }

  async function published(claim: Claim, fetched: Fetched): Promise<Fetched> {
    try {
      if (fetched.result.outcome === "changed" && fetched.response) await publish(claim, fetched.response);
      const { sitemapParts } = fetched;
      if (sitemapParts) await patiently(log, stopping, () => saveSitemapParts(db, claim, sitemapParts));
      return fetched;
    } catch (error) {
      if (error instanceof HttpError) return failure(error.message, fetched.response);
      throw error;
    }
  }

  async function fetchAndRecord(claim: Claim, account: ByteAccount): Promise<number | null> {
    const startedAt = performance.now();
    const fetched = await fetchSource(context, claim, { signal: stopping, meter: account.meter }).catch((error) => {
      gate.leave(claim.site);
      throw error;
    });
    const tookMs = performance.now() - startedAt;
    const at = { bounds, responseMs: tookMs, now: Date.now(), random: Math.random() };
    // The pause must begin before the next request in the site's queue is let in.
    const isThrottled = fetched !== "moved" && fetched.result.status === 429;
    const pauseSeconds = isThrottled ? settlePoll(claim, fetched.result, at).sitePauseSeconds : 0;
    if (isThrottled) gate.pause(claim.site, pauseSeconds);
    gate.leave(claim.site);
    if (fetched === "moved") return 0;
    if (isThrottled) await patiently(log, stopping, () => pauseSite(db, claim.site, pauseSeconds));
    // A body that timed out while it was held back for lack of memory is not the source's failure.
    if (fetched.result.outcome === "failed" && account.isHeld()) return giveBack(claim);

    const { result, response } = await published(claim, fetched);
    const bytes = response?.wire.length ?? 0;
    const completion = toCompletion(claim, result, settlePoll(claim, result, at), { tookMs, bytes, now: at.now });
    await complete(completion);
    metrics.polls.inc({ outcome: result.outcome });
    metrics.bytes.inc(bytes);
    if (claim.late_seconds !== null) metrics.lateness.observe(claim.late_seconds);
    return completion.delay_seconds;
  }

  return async (claim) => {
    const isAdmitted = claim.site === siteOf(claim.url) && !stopping.aborted && (await gate.enter(claim.site));
    if (!isAdmitted) return giveBack(claim);
    const account = budget.open();
    try {
      return await fetchAndRecord(claim, account);
    } catch (error) {
      // After any other error the claim is left to expire, which clears the validators and spaces out the attempts.
      if (stopping.aborted) return await giveBack(claim, !(error instanceof HttpError));
      throw error;
    } finally {
      account.release();
    }
  };
}
