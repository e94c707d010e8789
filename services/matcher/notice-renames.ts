import { lockSourceTitles } from "../../db/alerts/evidence.ts";
import type { Database } from "../../db/database.ts";
import { type NewNotice, raiseNotices } from "../../db/notices/notices.ts";
import type { ItemProfile } from "../domain/alerts/item-profile.ts";
import { groupBy } from "../domain/keyed-lists.ts";

/** Fewer items than this under new ids are corrections, and not a site that has moved. */
const RENAMED_AT_ONCE = 3;

function renameNotice(tenantId: string, { sourceId, stamp }: ItemProfile, title: string): NewNotice {
  return {
    tenantId,
    sourceId,
    kind: "ids_renamed",
    dedupeKey: `ids_renamed:${sourceId}:${new Date(stamp / 1000).toISOString().slice(0, 10)}`,
    message: `${title} gave new ids to items that it had already published, so they were held back. "freshet alerts --held" lists them.`,
  };
}

/** Tells a tenant, once a day, of each source that has several of these items, which are held for having new ids. */
export async function noticeRenames(db: Database, tenantId: string, renamed: ItemProfile[]): Promise<void> {
  const telling = [...groupBy(renamed, ({ sourceId }) => sourceId).values()].flatMap(
    (own) => own[RENAMED_AT_ONCE - 1] ?? [],
  );
  if (telling.length === 0) return;
  await db.transaction(async (tx) => {
    const titles = await lockSourceTitles(
      tx,
      telling.map(({ sourceId }) => sourceId),
    );
    const notices = telling.flatMap((profile) => {
      const title = titles.get(profile.sourceId);
      return title === undefined ? [] : renameNotice(tenantId, profile, title);
    });
    await raiseNotices(tx, notices);
  });
}
