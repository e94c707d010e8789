import type { Match } from "../../schemas/records.ts";
import { channelsOf } from "../../services/domain/rules/rule.ts";
import type { Queryable } from "../database.ts";
import { queueAlertDeliveries } from "../deliveries/enqueue.ts";
import { routesOf } from "../rules/rules.ts";
import { shutOutMatchers, voidVerdicts } from "./verdicts.ts";

/**
 * Sends an alert for the rules that it was held back from, to the channels that they have now or to those given. False if there are none.
 */
export async function releaseAlert(
  tx: Queryable,
  tenantId: string,
  alertId: number,
  channels?: number[],
): Promise<boolean> {
  await shutOutMatchers(tx, tenantId);
  const [released] = await tx.query<{ freed: Match[] }>(
    `WITH held AS (
       SELECT id, CASE WHEN held_reason IS NULL THEN matches ELSE '[]' END AS sent,
              CASE WHEN held_reason IS NOT NULL THEN matches
                   ELSE (SELECT jsonb_agg(match - 'reason' - 'same_as_item_id') FROM jsonb_array_elements(withheld) match) END AS freed
       FROM alerts WHERE tenant_id = $1 AND id = $2
     )
     UPDATE alerts SET held_reason = NULL, released_at = now(), matches = sent || freed,
                       withheld = CASE WHEN withheld IS NOT NULL THEN '[]'::jsonb END
     FROM held WHERE alerts.id = held.id AND freed IS NOT NULL RETURNING freed, publish_alerts_again(ARRAY[alerts.id])`,
    [tenantId, alertId],
  );
  if (!released) return false;
  // Or a matcher that has read the alert, and is about to amend it, would hold it again.
  await voidVerdicts(tx, tenantId);
  const ruleIds = released.freed.map(({ rule_id }) => rule_id);
  await queueAlertDeliveries(tx, tenantId, [alertId], channels ?? channelsOf(await routesOf(tx, ruleIds)));
  return true;
}
