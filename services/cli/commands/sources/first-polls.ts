import { setTimeout as sleep } from "node:timers/promises";
import type { ApiClient } from "../../api-client.ts";
import { plain } from "../../plain.ts";
import type { Source } from "./view.ts";

const WAIT_MS = 3000;
const STEP_MS = 100;

/** Says at once why a source that was just added cannot be read, since a mistyped address otherwise just stays quiet. */
export async function reportFirstPolls(api: ApiClient, added: Source[]): Promise<void> {
  const deadline = Date.now() + WAIT_MS;
  for (let source of added.filter(({ state }) => state === "active")) {
    while (source.health === "pending" && Date.now() < deadline) {
      // The source has been added, so an API that is busy or stopping is no failure.
      source = await api.get<Source>(`/sources/${source.id}`).catch(() => source);
      if (source.health === "pending") await sleep(STEP_MS);
    }
    if (source.last_error) console.error(plain(`Source ${source.id} has a fault: ${source.last_error}`));
  }
}
