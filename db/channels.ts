import type { Queryable } from "./database.ts";

/** The ids of a tenant's channels, each under the id or name that it was asked for by. Unknown ones are absent. */
export async function findChannelIds(
  db: Queryable,
  tenantId: string,
  references: (number | string)[],
): Promise<Map<number | string, number>> {
  const rows = await db.query<{ id: number; name: string }>(
    "SELECT id, name FROM channels WHERE tenant_id = $1 AND (name = ANY($2) OR id::text = ANY($2))",
    [tenantId, references.map(String)],
  );
  return new Map(
    references.flatMap((reference) => {
      const channel = rows.find(({ id, name }) => name === reference || String(id) === String(reference));
      return channel ? [[reference, channel.id]] : [];
    }),
  );
}
