import { TENANTS } from "./workload.ts";

/** In every title; in some titles and some articles; only in articles; added and taken away by edits. */
const WORDS = ["story", "flood", "storm", "harbour", "take 0", "take 1"];

/** What each copy of the API finds, beside what a scan of the table finds. */
export async function compareSearches({ db, copiesOf }, tenants) {
  const searches: any[] = [];
  for (const tenant of TENANTS) {
    for (const words of WORDS) {
      const rows = await db.query(
        `SELECT source_id || ':' || external_id AS key FROM items WHERE tenant_id = $1 AND (title ~* $2 OR full_text ~* $2)`,
        [tenant, `\\m${words}\\M`],
      );
      for (const copy of copiesOf("api")) {
        const found = await tenants.search(copy, tenant, `"${words}"`).catch((error) => [error.message]);
        searches.push({ tenant, words, stored: rows.map(({ key }) => key), found });
      }
    }
  }
  return searches;
}
