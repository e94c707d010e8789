import type { Queryable, Transaction } from "../../db/database.ts";
import { areAllStored, lockRelay, markPublished, outboxState, takeRepairs } from "../../db/items/relay.ts";
import { changesAfter } from "../../db/items/revisions.ts";
import { Misconfigured } from "../../infra/runtime/errors.ts";
import { startLoop } from "../../infra/runtime/loop.ts";
import type { Service } from "../../infra/runtime/service.ts";
import type { Change } from "../../schemas/records.ts";
import type { Context } from "../runtime/context.ts";
import { wokenBy } from "../runtime/nudges.ts";
import { publishChanges } from "../runtime/publish-changes.ts";
import { publishLearnedRepairs } from "../runtime/publish-learned.ts";
import { publishSources } from "../runtime/sources/publish.ts";
import { publishStories } from "./publish-stories.ts";
import type { RecentChanges } from "./recent-changes.ts";

const BATCH = 1000;
// One relay publishes for every sink, so it must move more in a round trip than they all do.
const CHANGES_AT_ONCE = 5000;
const BATCHES_A_TURN = 5;
// Another copy holds the lock, and may finish without seeing what was just stored.
const LOCKED_OUT_REST_MS = 25;

/** Publishes stored changes, in order, sources' settings and stories. Every sink runs one, and one of them works at a time. */
export function startRelay(context: Context, recent: RecentChanges): Service {
  const { db, bus, nudges } = context;
  let highestSeen = 0;

  async function nextChanges(tx: Queryable, publishedSeq: number): Promise<Change[]> {
    const held = recent.takeAfter(publishedSeq);
    // An item may have been erased since.
    if (held.length > 0 && (await areAllStored(tx, publishedSeq, held.length))) return held;
    return changesAfter(tx, publishedSeq, Math.min(CHANGES_AT_ONCE, Math.max(recent.firstSeq() - publishedSeq - 1, 1)));
  }

  /** Returns how far it has got. */
  async function publishNew(tx: Transaction, publishedSeq: number, lastSeq: number): Promise<number> {
    let reached = publishedSeq;
    for (let batches = 0; reached < lastSeq && batches < BATCHES_A_TURN; batches++) {
      const changes = await nextChanges(tx, reached);
      await publishChanges(tx, bus, changes);
      // Numbers have gaps where an item was erased or a writer failed.
      reached = changes.at(-1)?.seq ?? lastSeq;
    }
    markPublished(tx, reached);
    return reached;
  }

  async function step(): Promise<boolean | number> {
    const waiting = await outboxState(db);
    if (waiting.last_seq < highestSeen) {
      throw new Misconfigured(
        "The database has gone back in time, as after restoring a backup. Run `freshet rebuild`.",
      );
    }
    highestSeen = waiting.last_seq;
    if (!waiting.changes && !waiting.repairs && !waiting.sources && !waiting.learned && !waiting.stories) return false;
    return db.transaction(async (tx) => {
      const publishedSeq = await lockRelay(tx);
      if (publishedSeq === undefined) return LOCKED_OUT_REST_MS;
      if (waiting.sources) await publishSources(tx, bus, BATCH);
      if (waiting.repairs) await publishChanges(tx, bus, await takeRepairs(tx, publishedSeq, BATCH));
      const reached = waiting.changes ? await publishNew(tx, publishedSeq, waiting.last_seq) : publishedSeq;
      if (waiting.stories && reached >= waiting.last_seq) await publishStories(tx, bus, waiting.stories);
      if (waiting.learned) await publishLearnedRepairs(tx, bus);
      return true;
    });
  }

  return wokenBy(nudges, "relay", startLoop(context, { idleMs: 1000, isWatched: true, step }));
}
