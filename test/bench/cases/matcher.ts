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
import { unlikePattern, wordingOf } from "../matching/rules.ts";

export const about = "Items a second that the matcher decodes, matches and raises alerts for, by the number of rules";

const BATCH = 500;
const MOST_RULES = 10_000;
const UNLIKE_PATTERNS = 100;
const MAX_AGE_MS = 7 * 86_400_000;

async function timeRound(db, matcher, batches) {
  const codec = createCodec();
  await db.query("TRUNCATE alerts CASCADE");
  const measured = [];
  for (const values of batches) {
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    const read = await readChanges(
      values.map((value, offset) => ({ value, partition: 0, offset })),
      codec,
    );
    const changes = read.flatMap(({ live }) => live ?? []);
    const alerts = (await raiseAlerts(db, await matcher.match(changes), MAX_AGE_MS)).length;
    const { user, system } = process.cpuUsage(cpu);
    measured.push({ seconds: (performance.now() - start) / 1000, micros: user + system, alerts });
  }
  return measured;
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

    const random = seededRandom();
    const cases = [];
    for (const count of [10, 1000, MOST_RULES, MOST_RULES + UNLIKE_PATTERNS]) {
      await db.transaction(async (tx) => {
        for (let rule = cases.at(-1)?.rules ?? 0; rule < count; rule++) {
          const wording = rule < MOST_RULES ? wordingOf(rule, words, random) : unlikePattern(rule - MOST_RULES);
          await insertRule(tx, "default", { ...BLANK_RULE, name: `r${rule}`, ...wording });
        }
        await tx.query("UPDATE rules SET after_seq = 0");
      });
      const [{ version }] = await db.query<{ version: string }>("SELECT version FROM rule_versions");
      const matcher = new ChangeMatcher(db);
      cases.push({ rules: count, input: batches, matcher, version, rounds: [await timeRound(db, matcher, batches)] });
    }
    cases.push({ ...cases.at(-1), input: backlog, rounds: [] });
    // The cases take turns, so that a busy spell slows them alike. A matcher keeps its rules while it sees their version.
    const turns = Math.max(3, Math.round(7 * scale));
    for (let turn = 0; turn < turns; turn++) {
      for (const { matcher, version, input, rounds } of cases) {
        await db.query("UPDATE rule_versions SET version = $1", [version]);
        rounds.push(await timeRound(db, matcher, input));
      }
    }
    // Each batch counts with its best round.
    const least = ({ rounds }, measure) =>
      batches.reduce((sum, _, at) => sum + Math.min(...rounds.map((round) => round[at][measure])), 0);
    // That leaves out the pauses that a larger heap causes, so whole rounds are compared too: the median of the turns.
    const whole = (round) => round.reduce((sum, { seconds }) => sum + seconds, 0);
    const byRounds = ({ rounds }) =>
      rounds
        .slice(-turns)
        .map((round, turn) => whole(cases[0].rounds[turn + 1]) / whole(round))
        .sort((a, b) => a - b)[turns >> 1];
    return cases.map((one) => ({
      rules: one.rules,
      items: one.input === backlog ? "backlog" : "live",
      "items/s": Math.round(entries.length / least(one, "seconds")),
      "x the rate with 10": (least(cases[0], "seconds") / least(one, "seconds")).toFixed(2),
      "by whole rounds": byRounds(one).toFixed(2),
      "Node µs/item": (least(one, "micros") / entries.length).toFixed(1),
      "% of items matched": ((100 * least(one, "alerts")) / entries.length).toFixed(1),
    }));
  } finally {
    await db.close();
    await sandbox.remove();
  }
}
