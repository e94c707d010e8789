import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../../db/database.ts";
import { recordDeadLetters } from "../../../db/dead-letters/record.ts";
import { createSandbox } from "../../support/sandbox.ts";

test("a record is one letter for each stage that gives up on it", async () => {
  const sandbox = await createSandbox();
  const db = openDatabase(sandbox.env.DATABASE_URL);
  onTestFinished(() => db.close().finally(sandbox.remove));
  const record = { topic: "changes", partition: 0, offset: 3, key: null } as const;
  for (const stage of ["matcher", "sink", "matcher"] as const) {
    await recordDeadLetters(db, [{ stage, record, error: "Not Avro", payload: null }]);
  }
  expect(await db.query("SELECT stage FROM dead_letters ORDER BY id")).toEqual([
    { stage: "matcher" },
    { stage: "sink" },
  ]);
});
