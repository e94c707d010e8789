import { z } from "zod";
import { eraseSource } from "../../../../db/sources/erasure.ts";
import { Unavailable } from "../../../../infra/runtime/errors.ts";
import { TOPIC_NAMES } from "../../../../schemas/topics.ts";
import { lastCopyMs } from "../../../domain/sources/last-copy.ts";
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
          .describe("When Kafka is due to drop the last copy; null if its configs set no limit, or cannot be read."),
      }),
    ),
  })
  .meta({ id: "Erasure" });

export type Erasure = z.infer<typeof erasureShape>;

function lastCopies({ bus }: Context): Promise<Erasure["topics"]> {
  return Promise.all(
    TOPIC_NAMES.map(async (topic) => {
      const ms = lastCopyMs(await bus.admin.configs(topic));
      return { topic: bus.topicName(topic), gone_by: ms === null ? null : new Date(Date.now() + ms) };
    }),
  );
}

export const erasureRoutes: Routes = (app, context) => {
  app.post(
    "/api/v1/sources/:id/erase",
    {
      schema: {
        tags: ["Sources"],
        summary: "Delete a source and everything that came from it, for good",
        params: idParams,
        response: { 200: erasureShape },
      },
    },
    async ({ params: { id }, caller }) => {
      const items = found(await context.db.transaction((tx) => eraseSource(tx, caller.tenantId, id)), "source");
      try {
        await publishErasures(context);
        return { source_id: id, items, topics: await lastCopies(context) };
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        throw new Problem(503, `The source is erased from the database. ${error.message}, so the topics follow later.`);
      }
    },
  );
};
