import { z } from "zod";
import { eraseItem } from "../../../../db/erasure/items.ts";
import { eraseSource } from "../../../../db/sources/erasure.ts";
import type { StoredTopic } from "../../../../infra/kafka/client.ts";
import { STORED_TOPICS } from "../../../../infra/kafka/topic-configs.ts";
import { createBatcher } from "../../../../infra/runtime/batcher.ts";
import { Unavailable } from "../../../../infra/runtime/errors.ts";
import { onBehalfOf } from "../../../../infra/runtime/turns.ts";
import { lastCopyMs } from "../../../domain/erasure/last-copy.ts";
import { topicsWithAddedPartitions } from "../../../runtime/added-partitions.ts";
import type { Context } from "../../../runtime/context.ts";
import { publishErasures } from "../../../runtime/sources/erasure.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { idParams } from "../../shapes.ts";

const erasureShape = z
  .object({
    source_id: z.int(),
    items: z.int().describe("How many were deleted, each with all of its revisions."),
    topics: z.array(
      z.object({
        topic: z.string(),
        gone_by: z
          .date()
          .nullable()
          .describe(
            "When Kafka is due to drop the last copy; null if its configs set no limit or cannot be read, or if it waits for `freshet topics repartition`.",
          ),
      }),
    ),
  })
  .meta({ id: "Erasure" });

export type Erasure = z.infer<typeof erasureShape>;

async function lastCopies(context: Context): Promise<Erasure["topics"]> {
  const { bus } = context;
  const unreached: StoredTopic[] = await topicsWithAddedPartitions(context);
  const hasOverflow = Boolean(await bus.admin.stateOf("overflow"));
  const withContent = STORED_TOPICS.filter((topic) => topic !== "erasures" && (topic !== "overflow" || hasOverflow));
  return Promise.all(
    withContent.map(async (topic) => {
      const ms = unreached.includes(topic) ? null : lastCopyMs(await bus.admin.configs(topic));
      return { topic: bus.topicName(topic), gone_by: ms === null ? null : new Date(Date.now() + ms) };
    }),
  );
}

export const erasureRoutes: Routes = (app, context) => {
  const { db } = context;
  // Each would hold a connection while it waited for the broker, or for the one before it.
  const publish = createBatcher<void>(() => publishErasures(context));

  async function finish(what: "source" | "item", source_id: number, items: number): Promise<Erasure> {
    context.nudges.emit("changes-stored");
    try {
      await onBehalfOf({ name: "/erasures" }, publish);
      return { source_id, items, topics: await lastCopies(context) };
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      throw new Problem(503, `The ${what} is erased from the database. ${error.message}, so the topics follow later.`);
    }
  }

  const shapes = { params: idParams, response: { 200: erasureShape } };
  app.post(
    "/api/v1/sources/:id/erase",
    { schema: { tags: ["Sources"], summary: "Delete a source and everything that came from it, for good", ...shapes } },
    async ({ params: { id }, caller }) =>
      finish("source", id, found(await db.transaction((tx) => eraseSource(tx, caller.tenantId, id)), "source")),
  );
  app.post(
    "/api/v1/items/:id/erase",
    { schema: { tags: ["Items"], summary: "Delete an item with its revisions and alerts, for good", ...shapes } },
    async ({ params: { id }, caller }) =>
      finish("item", found(await db.transaction((tx) => eraseItem(tx, caller.tenantId, id)), "item"), 1),
  );
};
