import { type Details, type Entry, ITEM_LIMITS } from "../../../schemas/item.ts";
import { conformEntry, conformItem } from "../feed/index.ts";

const NO_DETAILS: Details = { text: null, categories: [], enclosures: [], language: null, structured: null };

/**
 * A producer's item under the frozen rules, the same whether it came by HTTP or by the topic. A summary that has to be
 * cut lives on as the full text, so that rules and search still see all of it.
 */
export function conformOutsideEntry({ item, details }: Entry): Entry {
  if (details?.structured) throw new Error("Only a snapshot feed's items have `structured` details");
  const isLong = (item.summary?.length ?? 0) > ITEM_LIMITS.summary;
  if (!isLong || details?.text) return conformEntry({ item, details });
  const whole = conformEntry({ item, details: { ...(details ?? NO_DETAILS), text: item.summary } });
  return whole.details?.text === whole.item.summary ? conformEntry({ item, details }) : whole;
}

/** The id under which an item sent with this one is stored. */
export function conformOutsideId(externalId: string): string {
  return conformItem({ source_id: 0, external_id: externalId, kind: "article" }).external_id;
}
