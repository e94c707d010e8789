import { setTimeout as sleep } from "node:timers/promises";
import type { ApiClient } from "../../api-client.ts";
import { plain } from "../../plain.ts";
import { backfillAdvice, offerFullText } from "./pages.ts";
import type { Source } from "./view.ts";
import { describeWait } from "./wait.ts";

const WAIT_MS = 3000;
const STEP_MS = 100;

/** A source is read a moment before its items are stored. An empty feed never has any, so that wait is shorter. */
const STORING_STEPS = 15;

/**
 * Says at once why a source that was just added cannot be read, since a mistyped address otherwise just stays quiet, and
 * whether it has only teasers.
 */
export async function reportFirstPolls(api: ApiClient, added: Source[]): Promise<void> {
  const deadline = Date.now() + WAIT_MS;
  const teasing: number[] = [];
  // The source has been added, so an API that is busy or stopping is no failure.
  const readAgain = (source: Source) => api.get<Source>(`/sources/${source.id}`).catch(() => source);
  for (const asAdded of added.filter(({ state }) => state === "active")) {
    // Also past the deadline, or one slow source would hide the faults of those after it.
    let source = await readAgain(asAdded);
    let storingSteps = source.full_text ? 0 : STORING_STEPS;
    const isStarting = () =>
      source.health === "pending" || (source.health === "ok" && source.item_count === 0 && storingSteps-- > 0);
    while (isStarting() && Date.now() < deadline) {
      await sleep(STEP_MS);
      source = await readAgain(source);
    }
    if (source.health === "pending")
      console.error(
        `Source ${source.id} has not been read yet. \`freshet sources show ${source.id}\` will say how it went.`,
      );
    if (source.waiting_until) console.error(describeWait(source));
    if (source.last_error) console.error(plain(`Source ${source.id} has a fault: ${source.last_error}`));
    if (source.has_teasers) teasing.push(source.id);
  }
  const subject = teasing.length === 1 ? `Source ${teasing[0]} gives` : `${teasing.length} of them give`;
  if (teasing.length > 0) console.log(`${subject} only teasers. ${offerFullText(teasing)}`);
  if (added.some(({ full_text }) => full_text))
    console.log(backfillAdvice(added.length === 1 ? added[0]?.id : undefined));
}
