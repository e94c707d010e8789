import type { SecretBox } from "../../infra/runtime/secrets.ts";
import { MASK, maskSecrets, secretsIn } from "../../schemas/address-secrets.ts";
import type { Queryable } from "../database.ts";
import { sealAddress } from "./sealed-address.ts";

export interface OpenSource {
  id: number;
  tenant_id: string;
  url: string;
}

/** Sources whose secrets are in the clear, as 0.1.0 stored them and as a rebuild from its records does. */
export async function sourcesInTheClear(db: Queryable): Promise<OpenSource[]> {
  const rows = await db.query<OpenSource>(
    "SELECT id, tenant_id, url FROM sources WHERE url LIKE '%=%' AND url_sealed IS NULL",
  );
  return rows.filter(({ url }) => maskSecrets(url) !== url);
}

/** By table, the texts about a source that may repeat its address. */
const ECHOES = {
  sources: ["title", "feed_title"],
  source_polls: ["error", "retired", "moved_to", "link_header"],
  source_readings: ["error"],
  fetch_log: ["error"],
  notices: ["message"],
  dead_letters: ["error"],
  push_subscriptions: ["topic"],
  source_import_items: ["url", "title"],
};

export async function sealStoredAddress(tx: Queryable, box: SecretBox, { id, tenant_id, url }: OpenSource) {
  const sealed = sealAddress(box, tenant_id, url);
  const sql = "UPDATE sources SET url = $3, url_sealed = $4 WHERE id = $1 AND url = $2 RETURNING 1";
  if ((await tx.query(sql, [id, url, sealed.url, sealed.url_sealed])).length === 0) return;
  for (const [name, value] of secretsIn(url)) {
    const masking = (table: string, changes: string) =>
      tx.query(`UPDATE ${table} SET ${changes} WHERE ${table === "sources" ? "id" : "source_id"} = $1`, [
        id,
        `${name}=${value}`,
        `${name}=${MASK}`,
      ]);
    for (const [table, columns] of Object.entries(ECHOES)) {
      await masking(table, columns.map((column) => `${column} = replace(${column}, $2, $3)`).join(", "));
    }
    await masking("source_readings", "feed = replace(feed::text, $2, $3)::jsonb");
  }
  // A snapshot's record begins with its address.
  await tx.query("UPDATE dead_letters SET payload = NULL WHERE source_id = $1 AND topic = 'snapshots'", [id]);
}
