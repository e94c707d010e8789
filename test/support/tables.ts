/** A source's live items, as their titles by external id. */
export async function titles(db, sourceId) {
  const rows = await db.query("SELECT external_id, title FROM items WHERE source_id = $1", [sourceId]);
  return Object.fromEntries(rows.map((row) => [row.external_id, row.title]));
}

export const countRows = async (db, table) => (await db.query(`SELECT count(*) FROM ${table}`))[0].count;

/** The tables in which some row holds the text, as text or as bytes. */
export async function tablesHolding(db, text) {
  const holding: string[] = [];
  const tables = await db.query(
    "SELECT format('%I.%I', schemaname, relname) AS name, relname FROM pg_stat_user_tables",
  );
  for (const { name, relname } of tables) {
    const sql = `SELECT FROM ${name} t WHERE t::text ILIKE $1 OR t::text LIKE $2 LIMIT 1`;
    const rows = await db.query(sql, [`%${text}%`, `%${Buffer.from(text).toString("hex")}%`]);
    if (rows.length > 0) holding.push(relname);
  }
  return holding.sort();
}
