import { onlyRow } from "../../../db/database.ts";
import { Misconfigured } from "../../../infra/runtime/errors.ts";
import type { Context } from "../../context.ts";

// The very last record may be a repeat of an old one, or not ours at all.
const TAIL_RECORDS = 20;

async function highestInTail(
  { bus }: Context,
  topic: "changes" | "sources",
  numberOf: (value: Buffer) => Promise<number>,
) {
  let highest = 0;
  for (const range of await bus.admin.ranges(topic)) {
    for await (const records of bus.read(topic, { ...range, from: Math.max(range.from, range.to - TAIL_RECORDS) })) {
      for (const { value } of records) highest = Math.max(highest, value ? await numberOf(value).catch(() => 0) : 0);
    }
  }
  return highest;
}

/** A database that is behind the log would give out numbers that the log has already given to something else. */
export async function assertNotBehindLog(context: Context): Promise<void> {
  const { db, bus } = context;
  // The log is read first, so that what running services add meanwhile only puts the database further ahead.
  const seq = await highestInTail(context, "changes", async (value) => (await bus.codec.decode("change", value)).seq);
  const sourceId = await highestInTail(
    context,
    "sources",
    async (value) => (await bus.codec.decode("source", value)).id,
  );
  const stored = onlyRow(
    await db.query<{ seq: number; source_id: number }>(
      "SELECT last_seq AS seq, (SELECT coalesce(max(id), 0) FROM sources) AS source_id FROM change_counter",
    ),
  );
  if (seq > stored.seq || sourceId > stored.source_id) {
    throw new Misconfigured(
      `The database is behind the topics: they hold change ${seq} and source ${sourceId}, and it has only ` +
        `${stored.seq} and ${stored.source_id}. If it is new or restored from a backup, run \`freshet rebuild\`. ` +
        "If the topics are another installation's, set FRESHET_TOPIC_PREFIX.",
    );
  }
}
