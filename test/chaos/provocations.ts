// Each of these puts a settled freshet, for certain, where one kind of bug would show.
import { once } from "node:events";
import { until } from "../support/pipeline.ts";
import { poisonTopic, repeatItems } from "./faults.ts";
import { createRandom } from "./random.ts";

const PATIENCE_MS = 60_000;

const plainFeed = ({ feeds }) => feeds.find(({ fullText, complete }) => complete && !fullText);

/** Refuses a batch with two of a document's records, so that the sink halves it, and then holds the second record back. */
const TEAR_DOCUMENTS = `
  CREATE FUNCTION tear() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE is_same_batch boolean := (
    SELECT bool_or(xmin = pg_current_xact_id()::xid) FROM item_heads
    WHERE source_id = NEW.source_id AND stamp = NEW.stamp AND id <> NEW.id);
  BEGIN
    IF is_same_batch THEN RAISE 'one at a time'; END IF;
    IF NOT is_same_batch THEN RAISE serialization_failure; END IF;
    RETURN NULL;
  END $$;
  CREATE TRIGGER tear AFTER INSERT OR UPDATE ON item_heads FOR EACH ROW EXECUTE FUNCTION tear()`;

export const news = ({ workload }) => workload.probe();

export const edit = ({ workload }) => workload.editFirst(plainFeed(workload), 1);

export function newsInTwoFeeds({ workload }) {
  const { tenant } = workload.feeds[0];
  workload.addNews(workload.feeds.filter((feed) => feed.tenant === tenant).slice(0, 2), ["flood"]);
}

export async function refusedMessage({ rig: { recorder }, workload }) {
  recorder.failing = true;
  workload.addNews([plainFeed(workload)], ["flood"]);
  await once(recorder, "message", { signal: AbortSignal.timeout(PATIENCE_MS) });
  recorder.failing = false;
}

export async function oldRecordAfterEdit(trial) {
  edit(trial);
  await trial.mustSettle();
  await repeatItems(trial.rig);
}

export async function readAmidDocument({ rig: { db }, workload, readSnapshot }) {
  const feed = plainFeed(workload);
  const revisions = async () => (await db.query("SELECT count(*) FROM revisions"))[0].count;
  const before = await revisions();
  await db.query(TEAR_DOCUMENTS);
  workload.editFirst(feed, 2);
  await until(async () => (await revisions()) > before, { timeoutMs: PATIENCE_MS });
  await until(() => readSnapshot(feed));
  await db.query("DROP FUNCTION tear CASCADE");
}

export const badRecords = ({ rig }) => poisonTopic(rig, "items", createRandom("poison"));
