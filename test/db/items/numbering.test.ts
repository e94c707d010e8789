import { afterAll, beforeAll, expect, test } from "vitest";
import { openDatabase } from "../../../db/database.ts";
import { eraseItem } from "../../../db/erasure/items.ts";
import { lastChangeNumber } from "../../../db/items/counters.ts";
import { changesAfter } from "../../../db/items/revisions.ts";
import { storeItems } from "../../../db/items/store.ts";
import { Unavailable } from "../../../infra/runtime/errors.ts";
import { seededRandom } from "../../bench/matching/entries.ts";
import { lockWaiters } from "../../support/databases.ts";
import { until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";

let sandbox;
let db;
beforeAll(async () => {
  sandbox = await createSandbox();
  db = openDatabase(sandbox.env.DATABASE_URL, 12);
});
afterAll(async () => {
  await db.close();
  await sandbox.remove();
});

/** A writer that has done its work, and commits or fails when it is told to. */
async function stalled(work) {
  let writer: any;
  const ended = db.transaction(async (tx) => {
    const result = await work(tx);
    await new Promise((commit, fail) => {
      writer = { result, commit, fail };
    });
  });
  ended.catch(() => undefined);
  await until(() => writer);
  return {
    seq: writer.result[0]?.seq,
    commit: () => Promise.all([writer.commit(), ended]),
    fail: () => Promise.allSettled([writer.fail(new Error("Failed")), ended]),
  };
}

async function storing(source?) {
  const record = itemRecord(source ?? (await insertSource(db)), String(Math.random()));
  return stalled((tx) => storeItems(tx, [record]));
}

const untilWaiting = (count) => until(async () => (await lockWaiters(db)).length === count);
const numbersAfter = async (seq) => (await changesAfter(db, seq, 10_000)).map((change) => change.seq);

test("writers write side by side, and commit in the order of their numbers", async () => {
  const start = await lastChangeNumber(db);
  const [first, second, third] = [await storing(), await storing(), await storing()];
  const later = [third.commit(), second.commit()];
  await untilWaiting(2);
  expect(await numbersAfter(start)).toEqual([]);
  expect(await lastChangeNumber(db)).toBe(start);
  await Promise.all([first.commit(), ...later]);
  expect(await numbersAfter(start)).toEqual([start + 1, start + 2, start + 3]);
  expect(await lastChangeNumber(db)).toBe(start + 3);
});

test("a writer that fails leaves a gap, and lets no later one pass an earlier one", async () => {
  const start = await lastChangeNumber(db);
  const [first, second, third] = [await storing(), await storing(), await storing()];
  const last = third.commit();
  await second.fail();
  await untilWaiting(1);
  expect(await numbersAfter(start)).toEqual([]);
  await Promise.all([first.commit(), last]);
  expect(await numbersAfter(start)).toEqual([first.seq, third.seq]);
});

test("an erasure takes its turn like any other writer", async () => {
  const [{ itemId, seq: start }] = await store(db, [itemRecord(await insertSource(db), "a")]);
  const first = await storing();
  const erasure = await stalled((tx) => eraseItem(tx, "default", itemId));
  const third = await storing();
  const later = [erasure.commit(), third.commit()];
  await untilWaiting(2);
  expect(await numbersAfter(start)).toEqual([]);
  await Promise.all([first.commit(), ...later]);
  expect((await changesAfter(db, start, 9)).map(({ change }) => change)).toEqual(["created", "withdrawn", "created"]);
});

test("a writer that waits for another of its source holds up no third", async () => {
  const source = await insertSource(db);
  const first = await storing(source);
  const second = store(db, [itemRecord(source, "b")]);
  await untilWaiting(1);
  const third = await storing();
  await Promise.all([first.commit(), third.commit()]);
  expect([third.seq, (await second)[0].seq]).toEqual([first.seq + 1, first.seq + 2]);
});

test("numbers that the counter has been moved past are refused, and the next ones follow it", async () => {
  const writer = await storing();
  await db.query("UPDATE change_counter SET last_seq = last_seq + 5000000000");
  await expect(writer.commit()).rejects.toThrow(Unavailable);
  const start = await lastChangeNumber(db);
  const [first, second] = [await storing(), await storing()];
  const last = second.commit();
  await untilWaiting(1);
  await Promise.all([first.commit(), last]);
  expect(await numbersAfter(start)).toEqual([start + 1, start + 2]);
});

test("a reader that follows the numbers misses nothing of racing writers, some of which fail", async () => {
  const random = seededRandom(36);
  const sources = await Promise.all(Array.from({ length: 12 }, () => insertSource(db)));
  const start = await lastChangeNumber(db);
  const committed: number[] = [];
  const failure = new Error("Failed");
  async function write(_, writer) {
    for (let batch = 0; batch < 25; batch++) {
      const records = Array.from({ length: 1 + Math.floor(random() * 3) }, (_, place) =>
        itemRecord(sources[Math.floor(random() * sources.length)], `${writer} ${batch} ${place}`),
      );
      const work = async (tx) => {
        const changes = await storeItems(tx, records);
        await tx.query("SELECT pg_sleep($1)", [random() ** 4 / 100]);
        if (random() < 0.2) throw failure;
        return changes;
      };
      const changes = await db.transaction(work).catch((error) => (error === failure ? [] : Promise.reject(error)));
      committed.push(...changes.map(({ seq }) => seq));
    }
  }
  let isWriting = true;
  const writing = Promise.all(Array.from({ length: 8 }, write)).finally(() => {
    isWriting = false;
  });
  const read: any[] = [];
  const readOn = async () => read.push(...(await changesAfter(db, read.at(-1)?.seq ?? start, 10_000)));
  while (isWriting) await readOn();
  await writing;
  await readOn();

  const rising = (numbers) => numbers.toSorted((a, b) => a - b);
  expect(read.map(({ seq }) => seq)).toEqual(rising(committed));
  const times = read.map(({ committed_at }) => committed_at);
  expect(times).toEqual(rising(times));
  expect(await lastChangeNumber(db)).toBe(read.at(-1).seq);
});
