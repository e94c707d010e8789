import type { Entry } from "../../schemas/item.ts";
import { isoText } from "../columns.ts";

/** No document holds more entries, so older ids cannot bear on the ids that one is given. */
const MOST_IDS = 500_000;
/** An older item is known by its id alone. */
const MOST_DESCRIBED = 1000;

/** A source's live items, the newest first: enough of each to recognise its entry, or only its external id. */
export type StoredItems = (Entry | string)[];

/** Selects the `StoredItems` of `sources s`, or null if it has none. */
export const STORED_ITEMS = `(
  SELECT json_agg(CASE WHEN place > ${MOST_DESCRIBED} THEN to_json(external_id) ELSE (
    SELECT json_build_object(
      'item', json_build_object('external_id', h.external_id, 'title', title, 'url', url, 'summary', summary,
        'published_at', ${isoText("published_at")}),
      'details', json_build_object('enclosures', coalesce(enclosures, '[]')), 'extras', extras - 'authors')
    FROM revisions WHERE item_id = h.id AND revision = h.revision) END ORDER BY place)
  FROM (SELECT id, revision, external_id, row_number() OVER (ORDER BY id DESC) AS place
        FROM item_heads WHERE source_id = s.id AND NOT withdrawn ORDER BY id DESC LIMIT ${MOST_IDS}) h)`;
