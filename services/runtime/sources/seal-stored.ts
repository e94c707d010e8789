import { sealStoredAddress, sourcesInTheClear } from "../../../db/sources/seal-stored.ts";
import type { Context } from "../context.ts";

/** 0.1.0 stored addresses with their secrets. A migration cannot seal them, since it has no master key. */
export async function sealStoredAddresses({ db, log, secrets, settings }: Context): Promise<void> {
  const sources = await sourcesInTheClear(db);
  if (settings.TENANT_SECRETS_MASTER_KEY) {
    for (const source of sources) await db.transaction((tx) => sealStoredAddress(tx, secrets, source));
  } else if (sources.length > 0) {
    log.warn(
      `The addresses of ${sources.length} sources show their secrets. Set TENANT_SECRETS_MASTER_KEY to hide them.`,
    );
  }
}
