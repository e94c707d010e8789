import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { findWritten, type WrittenRow } from "../../../../db/producers/writes.ts";
import type { Routes } from "../../routes.ts";
import { frozenItem } from "../../shapes.ts";
import { startSendingLeftovers } from "./leftovers.ts";
import { answerAsPostgrest, checkConflictTarget, readPreferences, readSelection, refusal } from "./postgrest.ts";
import { type Write, writeItems } from "./write-items.ts";

/** The second is the table's name in the document that froze the item. */
const TABLES = ["items", "uwufeed_items"];
const MOST_ROWS = 50_000;
const BODY_LIMIT_BYTES = 32 * 1024 * 1024;
const ONE_OBJECT = "application/vnd.pgrst.object";

const givenRow = frozenItem.partial().required({ source_id: true, external_id: true, kind: true }).strict();
const storedRows = z.array(frozenItem.extend({ id: z.int(), fetched_at: z.date() }).partial());

const schema = {
  tags: ["Streams"],
  summary: "Write items to sources of type external, as with PostgREST",
  querystring: z.strictObject({
    on_conflict: z.string().optional().describe("`source_id,external_id`, which is also the default."),
    select: z.string().optional().describe("The columns to return."),
    columns: z.string().optional().describe("Accepted and ignored: an unknown field is always refused."),
  }),
  headers: z.looseObject({
    prefer: z
      .string()
      .optional()
      .describe("`resolution=ignore-duplicates` or `merge-duplicates`; `return=representation`; `count=exact`."),
  }),
  body: z.union([givenRow, z.array(givenRow).max(MOST_ROWS)]),
  response: {
    200: storedRows.describe("A merge that inserted nothing."),
    201: storedRows.describe("Empty without `return=representation`."),
  },
};

async function rowsOf(db: Queryable, { items, stamps, changes }: Write): Promise<WrittenRow[]> {
  if (changes.length < items.length) return findWritten(db, items, stamps);
  return changes.flatMap(({ itemId, entry, fetchedAt, change }) =>
    entry ? { row: { id: itemId, ...entry.item, fetched_at: fetchedAt }, inserted: change === "created" } : [],
  );
}

export const producerRoutes: Routes = (app, context) => {
  const compileUsually = app.validatorCompiler;
  // The body's schema is for the OpenAPI document. readRows checks the rows, and names the first fault and its row.
  app.setValidatorCompiler((part) => (part.httpPart === "body" || !compileUsually ? () => true : compileUsually(part)));
  app.setErrorHandler(answerAsPostgrest);
  const leftovers = startSendingLeftovers(context);
  app.addHook("onClose", () => leftovers.stop());

  for (const table of TABLES) {
    const options = { bodyLimit: BODY_LIMIT_BYTES, schema: { ...schema, hide: table !== "items" } };
    app.post(`/rest/v1/${table}`, options, async ({ query, headers, body, caller }, reply) => {
      const { resolution, wantsRows, wantsCount, applied } = readPreferences(headers.prefer);
      const selection = readSelection(query.select);
      checkConflictTarget(query.on_conflict);
      if (typeof body !== "object") throw refusal(400, "PGRST102", "Send an object or an array, as application/json.");
      const given = Array.isArray(body) ? body : [body];
      if (given.length > MOST_ROWS) throw refusal(413, "54000", `A request may hold ${MOST_ROWS} rows at most.`);
      const wantsOne = wantsRows && `${headers.accept}`.includes(ONE_OBJECT);
      if (wantsOne && given.length !== 1) throw refusal(406, "PGRST116", "One object was asked for: send one row.");

      const write = await writeItems(context, caller.tenantId, given, resolution);
      const isMerge = resolution === "merge";
      const isStatusKnown = !isMerge || write.changes.some(({ change }) => change === "created");
      const written = wantsRows || wantsCount || !isStatusKnown ? await rowsOf(context.db, write) : [];
      const rows = written.filter(({ inserted }) => isMerge || inserted).map(({ row }) => row);

      reply.code(isStatusKnown || written.some(({ inserted }) => inserted) ? 201 : 200);
      reply.header("content-range", `*/${wantsCount ? rows.length : "*"}`);
      if (applied) reply.header("preference-applied", applied);
      if (!wantsRows) return reply.send(undefined as never);
      if (wantsOne && rows.length === 0) throw refusal(406, "PGRST116", "The result contains 0 rows.");
      return reply.type("application/json").send(JSON.stringify(wantsOne ? rows[0] : rows, selection) as never);
    });
  }

  app.post("/rest/v1/:table", { schema: { hide: true } }, () => {
    throw refusal(404, "PGRST205", `There is no such table. Write to ${TABLES.join(" or ")}.`);
  });
};
