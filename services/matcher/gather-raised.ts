import { firstAlertsOfStories } from "../../db/alerts/by-story.ts";
import { alertsSignedLike } from "../../db/alerts/signatures.ts";
import type { Queryable } from "../../db/database.ts";
import { type Kinship, RaisedAlerts } from "../domain/alerts/repeats.ts";
import type { MatchedChange } from "../domain/alerts/verdict.ts";

/** Reads the alerts that the changes could be repeating, and gives each its candidates. */
export async function gatherRaised(
  db: Queryable,
  tenantId: string,
  changes: (MatchedChange & { kinship: Kinship })[],
): Promise<RaisedAlerts> {
  const asking = changes.filter(({ matched }) => matched.some(({ rule }) => rule.once_per !== "link"));
  const candidates = await alertsSignedLike(
    db,
    tenantId,
    asking.map(({ kinship }) => kinship.signature),
  );
  for (const [index, { kinship }] of asking.entries()) kinship.candidates = candidates[index] ?? [];
  const storyIds = asking.flatMap(({ kinship }) => kinship.storyId ?? []);
  const ruleIds = asking.flatMap(({ matched }) =>
    matched.flatMap(({ rule }) => (rule.once_per === "story" ? rule.id : [])),
  );
  return new RaisedAlerts(await firstAlertsOfStories(db, storyIds, ruleIds));
}
