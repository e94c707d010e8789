// Bugs that show that the checks can fail. Each is a trigger, which changes what freshet does and none of its code.
import * as provocations from "./provocations.ts";

const { badRecords, edit, news, newsInTwoFeeds, oldRecordAfterEdit, readAmidDocument, refusedMessage } = provocations;

export interface Bug {
  name: string;
  /** The start of the name of the check that must catch it. */
  check: string;
  plant: string;
  /** Absent if the first feeds' backlog is enough. */
  provoke?(trial): unknown;
  /** For a bug that never lets freshet settle: how long to wait for that. */
  patienceMs?: number;
}

const trigger = (event, statement) => `
  CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${statement}; RETURN NEW; END $$;
  CREATE TRIGGER sabotage ${event} FOR EACH ROW EXECUTE FUNCTION sabotage()`;

const overstep = (position) =>
  trigger("BEFORE UPDATE ON relay", `NEW.${position} := NEW.${position} + (NEW.${position} > OLD.${position})::int`);

export const BUGS: Bug[] = [
  {
    name: "the sink drops an entry",
    check: "1.",
    plant: trigger("BEFORE INSERT ON item_heads", "IF NEW.external_id = 's1' THEN RETURN NULL; END IF"),
  },
  {
    name: "an edit makes a second row",
    check: "2.",
    plant: trigger(
      "BEFORE INSERT ON item_heads",
      `IF EXISTS (SELECT FROM item_heads WHERE (source_id, external_id) = (NEW.source_id, NEW.external_id))
       THEN NEW.external_id := NEW.external_id || '+'; END IF`,
    ),
    provoke: edit,
  },
  { name: "the relay steps over a change", check: "3.", plant: overstep("published_seq"), provoke: news },
  {
    name: "a copy in a second feed is not held back",
    check: "4.",
    plant: trigger("BEFORE INSERT ON alerts", "NEW.held_reason := NULL"),
    provoke: newsInTwoFeeds,
  },
  {
    name: "a retry gets a new id",
    check: "5.",
    plant: trigger("BEFORE UPDATE ON deliveries", "NEW.message_id := gen_random_uuid()"),
    provoke: refusedMessage,
  },
  {
    name: "a new source counts as read before",
    check: "6.",
    plant: trigger(
      "AFTER INSERT ON sources",
      "INSERT INTO source_readings (source_id, stamp, caught_up, cut_off) VALUES (NEW.id, 0, true, false)",
    ),
  },
  {
    name: "the sink forgets an item's stamp",
    check: "7.",
    plant: trigger("BEFORE UPDATE ON item_heads", "NEW.stamp := 0"),
    provoke: oldRecordAfterEdit,
  },
  {
    name: "a document is served from its first record on",
    check: "8.",
    plant: trigger("BEFORE INSERT OR UPDATE ON source_progress", "NEW.served_stamp := NEW.newest_stamp"),
    provoke: readAmidDocument,
  },
  {
    name: "a bad record is tried for ever",
    check: "9.",
    plant: trigger("BEFORE INSERT ON dead_letters", "RAISE serialization_failure"),
    provoke: badRecords,
    patienceMs: 5000,
  },
  {
    name: "an item is stored as another tenant's",
    check: "10.",
    plant: trigger("BEFORE INSERT ON item_heads", "NEW.tenant_id := 'north'"),
  },
  { name: "the relay steps over a story", check: "11.", plant: overstep("published_story_seq"), provoke: news },
  {
    name: "the filer drops an article",
    check: "Pages",
    plant: trigger("BEFORE INSERT ON articles", "RETURN NULL"),
    provoke: news,
  },
  {
    name: "the index misses a batch",
    check: "Search",
    plant: trigger("BEFORE INSERT ON search_segments", "IF NEW.tenant_id = 'south' THEN RETURN NULL; END IF"),
  },
];
