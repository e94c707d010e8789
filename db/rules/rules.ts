import type { Rule, RuleSettings } from "../../services/domain/rules/rule.ts";
import { hasPostponed } from "../alerts/postponed.ts";
import { onlyRow, type Queryable } from "../database.ts";

const SETTINGS =
  "name, query, include_keywords, exclude_keywords, match_all, word_forms, source_ids, tags, kinds, channel_ids, once_per, alert_on_edits, mentions, breaks_quiet, is_active";
// pg reads an array a character at a time, and leaves each text in as many pieces.
const COLUMNS = `id, ${SETTINGS.replace(/source_ids|\w+_keywords/g, "to_json($&) AS $&")}, after_seq, created_at, updated_at`;
const GIVEN = `SELECT ${SETTINGS} FROM json_populate_record(NULL::rules, $2)`;
const LAST_SEQ = "(SELECT last_seq FROM change_counter)";

export async function insertRule(db: Queryable, tenantId: string, settings: RuleSettings): Promise<Rule> {
  return onlyRow(
    await db.query<Rule>(
      `INSERT INTO rules (tenant_id, after_seq, ${SETTINGS}) SELECT $1, ${LAST_SEQ}, * FROM (${GIVEN}) given RETURNING ${COLUMNS}`,
      [tenantId, JSON.stringify(settings)],
    ),
  );
}

export async function updateRule(db: Queryable, tenantId: string, id: number, settings: RuleSettings): Promise<Rule> {
  return onlyRow(
    await db.query<Rule>(
      `UPDATE rules SET (${SETTINGS}) = (${GIVEN}), updated_at = now(),
         after_seq = CASE WHEN is_active THEN after_seq ELSE ${LAST_SEQ} END
       WHERE tenant_id = $1 AND id = $3 RETURNING ${COLUMNS}`,
      [tenantId, JSON.stringify(settings), id],
    ),
  );
}

export async function findRule(
  db: Queryable,
  tenantId: string,
  id: number,
  { lock = false } = {},
): Promise<Rule | undefined> {
  const sql = `SELECT ${COLUMNS} FROM rules WHERE tenant_id = $1 AND id = $2 ${lock ? "FOR UPDATE" : ""}`;
  return (await db.query<Rule>(sql, [tenantId, id]))[0];
}

export async function deleteRule(db: Queryable, tenantId: string, id: number): Promise<Rule | undefined> {
  const [removed] = await db.query<Rule>(
    `WITH removed AS (DELETE FROM rules WHERE tenant_id = $1 AND id = $2 RETURNING ${COLUMNS}),
       kept AS (INSERT INTO removed_rules SELECT id, channel_ids FROM removed
                ON CONFLICT (id) DO UPDATE SET channel_ids = excluded.channel_ids)
     TABLE removed`,
    [tenantId, id],
  );
  return removed;
}

/** The channels of these rules, or those that they had when they were removed. */
export function routesOf(db: Queryable, ids: number[]): Promise<Pick<Rule, "channel_ids">[]> {
  return db.query("SELECT channel_ids FROM unnest($1::bigint[]) rule, route_of(rule)", [ids]);
}

export interface RuleFilter {
  name?: string | undefined;
  isActive?: boolean | undefined;
  ids?: number[];
  afterId?: number | undefined;
  limit?: number;
}

export function listRules(db: Queryable, tenantId: string, filter: RuleFilter = {}): Promise<Rule[]> {
  return db.query<Rule>(
    `SELECT ${COLUMNS} FROM rules
     WHERE tenant_id = $1 AND id > $2 AND ($3::text IS NULL OR name = $3) AND ($4::boolean IS NULL OR is_active = $4)
       AND ($5::bigint[] IS NULL OR id = ANY($5))
     ORDER BY id LIMIT $6`,
    [tenantId, filter.afterId ?? 0, filter.name, filter.isActive, filter.ids, filter.limit],
  );
}

/** No rule is to look at the changes up to this number again, short of those that the matcher has postponed. */
export async function markMatched(tx: Queryable, seq: number): Promise<void> {
  const matched = "least($1, (SELECT min(seq) - 1 FROM postponed_changes WHERE tenant_id = rules.tenant_id))";
  await tx.query(`UPDATE rules SET after_seq = ${matched} WHERE after_seq < ${matched}`, [seq]);
}

/** The active rules. An edition changes whenever its rule does. */
export function activeEditions(db: Queryable, tenantId: string) {
  return db.query<{ id: number; edition: string; size: number }>(
    "SELECT id, xmin::text AS edition, size FROM rules WHERE tenant_id = $1 AND is_active ORDER BY id",
    [tenantId],
  );
}

/** How many of the tenant's rules are sure to fit in this size; null if all of them do. */
export async function rulesThatFit(db: Queryable, tenantId: string, size: number): Promise<number | null> {
  const sql = "SELECT greatest($2 / max(size), 1) AS count FROM rules WHERE tenant_id = $1 HAVING sum(size) > $2";
  return (await db.query<{ count: number }>(sql, [tenantId, size]))[0]?.count ?? null;
}

export interface WatchedSource {
  id: number;
  tags: string[];
  /** Changes whenever the rules of the source's tenant do. */
  rules_version: string;
  has_postponed: boolean;
  /** No other tenant has ever had a rule. */
  is_alone: boolean;
  /** Whether any of its items may have an article, or be waiting for one. */
  has_pages: boolean;
}

/** Those of the sources that still exist and whose tenant has ever had a rule. */
export function watchedSources(db: Queryable, sourceIds: number[]): Promise<WatchedSource[]> {
  return db.query<WatchedSource>(
    `SELECT s.id, s.tags, v.version AS rules_version, ${hasPostponed("s.tenant_id")} AS has_postponed,
            (SELECT min(tenant_id) = max(tenant_id) FROM rule_versions) AS is_alone,
            s.full_text OR EXISTS (SELECT FROM articles WHERE source_id = s.id OFFSET 0) AS has_pages
     FROM sources s JOIN rule_versions v USING (tenant_id)
     WHERE s.id = ANY($1) AND s.state IN ('active', 'paused')`,
    [sourceIds],
  );
}
