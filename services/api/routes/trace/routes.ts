import { z } from "zod";
import { readWatermarks } from "../../../../db/items/change-order.ts";
import { readCounters } from "../../../../db/items/counters.ts";
import { findTracedItem, revisionFacts } from "../../../../db/trace/trace.ts";
import { unlessAborted } from "../../../../infra/runtime/patience.ts";
import { STAGE_NAMES } from "../../../../schemas/stages.ts";
import { STEP_NAMES, stepsOf } from "../../../domain/trace/steps.ts";
import type { Context } from "../../../runtime/context.ts";
import { hasPassed } from "../../../runtime/stored-records.ts";
import { found } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idFilter, idParams } from "../../shapes.ts";

const REVISIONS_SHOWN = 20;
// A trace is wanted most when something is wrong, so it does without Kafka rather than wait for it.
const KAFKA_MS = 3000;

const traceStep = z
  .object({
    revision: z.int(),
    step: z.enum(STEP_NAMES),
    stage: z.enum(STAGE_NAMES).nullable(),
    at: z.date().nullable().describe("Null for a step that is still to come, or whose time is not recorded."),
    elapsed_ms: z.int().nullable().describe("Since the revision's poll or write began."),
    detail: z.string(),
    alert_id: z.int().nullable(),
    delivery_id: z.int().nullable(),
  })
  .meta({ id: "TraceStep" });

const trace = z
  .object({
    id: z.int(),
    source_id: z.int(),
    external_id: z.string(),
    title: z.string().nullable(),
    revisions: z.int().describe(`How many the item has. The steps are those of the last ${REVISIONS_SHOWN}.`),
    steps: z.array(traceStep),
  })
  .meta({ id: "Trace" });

export type Trace = z.infer<typeof trace>;

/** The number up to which the matcher has dealt with the source's changes. */
async function matchedUpTo({ db, bus }: Context, sourceId: number): Promise<number> {
  const { published_seq } = await readCounters(db);
  const ranges = await bus.admin.ranges("changes");
  const partition = sourceId % ranges.length;
  const own = ranges.filter((range) => range.partition === partition);
  if (await hasPassed(bus, "matcher", own)) return published_seq;
  return (await readWatermarks(db))(partition).highest_seq;
}

export const traceRoutes: Routes = (app, context) => {
  const { db } = context;
  app.get(
    "/api/v1/items/:id/trace",
    {
      schema: {
        tags: ["Items"],
        summary: "An item's way from the poll to each delivery, with times",
        params: idParams,
        querystring: z.object({ revision: idFilter }),
        response: { 200: trace },
      },
    },
    async ({ params, query: { revision }, caller: { tenantId } }) => {
      const item = found(await findTracedItem(db, tenantId, params.id), "item");
      // Asked first: an alert that is raised in between is then found, and not taken for no match.
      const asking = matchedUpTo(context, item.source_id).catch(() => undefined);
      const upTo = await unlessAborted(asking, AbortSignal.timeout(KAFKA_MS));
      const range = { from: revision ?? item.revisions - REVISIONS_SHOWN + 1, to: revision ?? item.revisions };
      const facts = await revisionFacts(db, tenantId, item, range);
      found(facts[0], "revision");
      const steps = facts.flatMap((one) =>
        stepsOf({ ...one, is_matched: upTo === undefined ? null : one.seq <= upTo }),
      );
      return { ...item, steps };
    },
  );
};
