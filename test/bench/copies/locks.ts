import { randomUUID } from "node:crypto";

/** Whether a transaction has locked or changed the table's only row, and has not ended. */
export const rowIsLocked = (table: string) =>
  `(SELECT xmax::text <> '0' AND pg_xact_status(xmax::text::xid8) = 'in progress' FROM ${table})`;

/**
 * Runs the work, and gives the share of its time for which each SQL condition held. The server looks about every
 * millisecond, so that a lock which is held only for a commit is seen too.
 */
export async function sharesOfTime(db, conditions: Record<string, string>, work): Promise<Record<string, number>> {
  const names = Object.keys(conditions);
  if (names.length === 0) return work().then(() => ({}));
  const sampler = `sample_${randomUUID().slice(0, 8)}`;
  await db.query(
    `CREATE TABLE ${sampler}_ended ();
     CREATE FUNCTION ${sampler}(OUT looks integer, OUT held integer[]) LANGUAGE plpgsql AS $$
     BEGIN
       looks := 0;
       held := array_fill(0, ARRAY[${names.length}]);
       WHILE NOT EXISTS (TABLE ${sampler}_ended) LOOP
         looks := looks + 1;
         ${names.map((name, at) => `IF ${conditions[name]} THEN held[${at + 1}] := held[${at + 1}] + 1; END IF;`).join("\n")}
         PERFORM pg_sleep(0.001);
       END LOOP;
     END $$`,
  );
  const [[{ looks, held }]] = await Promise.all([
    db.query(`SELECT * FROM ${sampler}()`),
    work().finally(() => db.query(`INSERT INTO ${sampler}_ended DEFAULT VALUES`)),
  ]);
  return Object.fromEntries(names.map((name, at) => [name, held[at] / looks]));
}
