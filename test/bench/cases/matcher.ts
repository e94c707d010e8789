import { openDatabase } from "../../../db/database.ts";
import { changesAfter } from "../../../db/items/revisions.ts";
import { insertRule } from "../../../db/rules/rules.ts";
import { createCodec } from "../../../schemas/codec.ts";
import { BLANK_RULE } from "../../../services/api/routes/rules/input.ts";
import { ChangeMatcher } from "../../../services/matcher/match-changes.ts";
import { raiseAlerts } from "../../../services/matcher/raise-alerts.ts";
import { readChanges } from "../../../services/matcher/read-changes.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { sampleEntries, seededRandom, vocabularyOf } from "../matching/entries.ts";

export const about = "Items a second that the matcher decodes, matches and raises alerts for, by the number of rules";

const BATCH = 500;
const MAX_AGE_MS = 7 * 86_400_000;

/**
 * Keywords, phrases, prefixes and queries, from the items' own vocabulary. Only the first ten are single words that are
 * sure to occur, so that every run raises about as many alerts and what differs is the cost of having rules.
 */
function wordingOf(number, words, random) {
  const pick = (from, to) => words[from + Math.floor(random() * (Math.min(to, words.length) - from))];
  const [common, rare] = [() => pick(0, 100), () => pick(2000, Number.POSITIVE_INFINITY)];
  if (number < 10) return { include_keywords: [words[1000 + 100 * number]] };
  return [
    { include_keywords: [`${rare()}${number}`, `${rare()}x${number}`], exclude_keywords: [common()] },
    { include_keywords: [`${common()} ${rare()}`] },
    { query: `${rare()} AND ${rare()} NOT ${common()}` },
    { query: `${common()} AND (${rare()}q* OR title:"${rare()} ${rare()}")` },
  ][number % 4];
}

async function timeRound(db, matcher, batches) {
  const codec = createCodec();
  await db.query("TRUNCATE alerts CASCADE");
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  let alerts = 0;
  for (const values of batches) {
    const read = await readChanges(
      values.map((value, offset) => ({ value, partition: 0, offset })),
      codec,
    );
    const changes = read.flatMap(({ live }) => live ?? []);
    alerts += (await raiseAlerts(db, await matcher.match(changes), MAX_AGE_MS)).length;
  }
  const { user, system } = process.cpuUsage(cpu);
  return { seconds: (performance.now() - start) / 1000, micros: user + system, alerts };
}

export async function run({ feeds, scale = 1 }: { feeds?: string; scale?: number }) {
  const entries = sampleEntries(feeds);
  const { words } = vocabularyOf(entries);
  const sandbox = await createSandbox();
  const db = openDatabase(sandbox.env.DATABASE_URL);
  try {
    const codec = createCodec();
    const [batches, backlog] = [[], []];
    for (let first = 0; first < entries.length; first += BATCH) {
      const records = [];
      for (const [n, { item, details }] of entries.slice(first, first + BATCH).entries()) {
        const source_id = n % 50 === 0 ? await insertSource(db) : records[n - 1].sourceId;
        records.push(
          itemRecord(source_id, String(n), { ...item, details, source_id, external_id: String(n), published_at: null }),
        );
      }
      await store(db, records);
      const changes = await changesAfter(db, first, BATCH);
      batches.push(changes.map((change) => codec.encode("change", change)));
      backlog.push(changes.map((change) => codec.encode("change", { ...change, origin: "backlog" })));
    }

    const [matcher, random, rows] = [new ChangeMatcher(db), seededRandom(), []];
    let [rules, rateWithTen] = [0, 0];
    for (const [count, input] of [
      [10, batches],
      [100, batches],
      [1000, batches],
      [10_000, batches],
      [10_000, backlog],
    ]) {
      await db.transaction(async (tx) => {
        for (; rules < count; rules++)
          await insertRule(tx, "default", { ...BLANK_RULE, name: `r${rules}`, ...wordingOf(rules, words, random) });
        await tx.query("UPDATE rules SET after_seq = 0");
      });
      const rounds = [];
      while (rounds.length < Math.max(3, 8 * scale)) rounds.push(await timeRound(db, matcher, input));
      const best = rounds.reduce((a, b) => (b.seconds < a.seconds ? b : a));
      const rate = entries.length / best.seconds;
      rateWithTen ||= rate;
      rows.push({
        rules,
        items: input === backlog ? "backlog" : "live",
        "items/s": Math.round(rate),
        "x the rate with 10": (rate / rateWithTen).toFixed(2),
        "Node µs/item": (best.micros / entries.length).toFixed(1),
        "% of items matched": ((100 * best.alerts) / entries.length).toFixed(1),
      });
    }
    return rows;
  } finally {
    await db.close();
    await sandbox.remove();
  }
}
