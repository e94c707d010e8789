import type { Queryable } from "../../../../db/database.ts";
import { addWithinQuotas, holdQuotas } from "../../../../db/quotas/quotas.ts";
import { getSourceDetails } from "../../../../db/sources/details.ts";
import { openAddress } from "../../../../db/sources/sealed-address.ts";
import { forgetSecrets, saveBasicAuth, saveHeaders } from "../../../../db/sources/secrets.ts";
import { findSourceSettings, insertSources, type SetUpSource, updateSources } from "../../../../db/sources/settings.ts";
import {
  changeAddress,
  findSourceAt,
  forgetEarlierAddresses,
  forgetLostLists,
  lockSource,
  refreshSource,
  restartPolling,
  type StoredSource,
} from "../../../../db/sources/sources.ts";
import { addressKey } from "../../../domain/sources/address.ts";
import { MAX_TAGS } from "../../../domain/sources/labels.ts";
import { retagged } from "../../../domain/tags/tags.ts";
import type { Context } from "../../../runtime/context.ts";
import { fillerFor } from "../../../runtime/sources/masking.ts";
import { staysOnOrigin } from "../../../runtime/sources/requests.ts";
import { assertAsExpected } from "../../expected.ts";
import { faultyField, found, Problem } from "../../problem.ts";
import { heedingHolds } from "./heeding-holds.ts";
import { locateFeed, readAddress } from "./locate.ts";
import { presentSource, type SourceChanges, sourceSchema } from "./shapes.ts";

const FEED_ONLY = [
  "url",
  "discover",
  "mapping",
  "reader",
  "identity",
  "encoding",
  "interval_seconds",
  "basic_auth",
  "headers",
] as const;

export function assertFitsExternal(changes: SourceChanges, reason = "an external source is never polled"): void {
  const field = FEED_ONLY.find((name) => changes[name] !== undefined && changes[name] !== null);
  if (field) throw faultyField(field, `cannot be set, since ${reason}`);
}

export function sealJson({ secrets }: Context, tenantId: string, value: object | null): Buffer | null {
  return value && Object.keys(value).length > 0 ? secrets.seal(tenantId, JSON.stringify(value)) : null;
}

export async function saveSecrets(
  context: Context,
  tx: Queryable,
  tenantId: string,
  id: number,
  changes: SourceChanges,
) {
  const { basic_auth, headers } = changes;
  if (basic_auth !== undefined) await saveBasicAuth(tx, tenantId, id, sealJson(context, tenantId, basic_auth));
  if (headers !== undefined) {
    await saveHeaders(tx, tenantId, id, sealJson(context, tenantId, headers), Object.keys(headers ?? {}));
  }
}

export function tagsAfter({ id, tags }: Pick<StoredSource, "id" | "tags">, added: string[], removed: string[] = []) {
  const after = retagged(tags, added, removed);
  if (after.length > MAX_TAGS) throw new Problem(400, `Source ${id} would have more than ${MAX_TAGS} tags.`);
  return after;
}

export interface Edit {
  id: number;
  changes: SourceChanges;
}

/** Any edit brings a retired source back. Other secrets may bring another document, so they start it afresh. */
export async function applyEdits(context: Context, tx: Queryable, tenantId: string, edits: Edit[]): Promise<void> {
  await updateSources(tx, edits);
  const withSecrets = edits.filter(({ changes }) => changes.basic_auth !== undefined || changes.headers !== undefined);
  for (const { id, changes } of withSecrets) await saveSecrets(context, tx, tenantId, id, changes);
  await restartPolling(
    tx,
    withSecrets.map(({ id }) => id),
    edits.map(({ id }) => id),
  );
  const chosenAgain = edits.flatMap(({ id, changes }) => (changes.reader ? id : []));
  if (chosenAgain.length > 0) await forgetLostLists(tx, chosenAgain);
}

/** Resolves the pasted address, and moves any password in it to `basic_auth`. */
async function resolveAddress(
  context: Context,
  tenantId: string,
  pasted: string,
  given: SourceChanges,
  fill?: (url: string) => string,
) {
  const address = readAddress(pasted, given, fill);
  const changes = address.basicAuth ? { basic_auth: address.basicAuth, ...given } : given;
  const isKnown = isLive(await findSourceAt(context.db, tenantId, address.url));
  const url = isKnown ? address.url : await locateFeed(heedingHolds(context, tenantId), address, changes);
  if ((changes.basic_auth || changes.headers) && !staysOnOrigin(address.url, url)) {
    throw new Problem(422, `The page's feed is ${url}, on another site. To send it the secrets, add that address.`);
  }
  return { url, changes };
}

const isLive = (source: StoredSource | undefined): source is StoredSource & { state: "active" | "paused" } =>
  source?.state === "active" || source?.state === "paused";

export interface Added {
  id: number;
  isNew: boolean;
}

export async function addExternalSource(
  { db, secrets }: Context,
  tenantId: string,
  changes: SourceChanges,
): Promise<Added> {
  assertFitsExternal(changes);
  const [id] = await addWithinQuotas(db, tenantId, ["sources"], (tx) =>
    insertSources(tx, secrets, tenantId, [{ url: null, changes }]),
  );
  return { id: found(id, "source"), isNew: true };
}

/** Adding an address that a source already has gives that source, with the new settings and tags added to its own. */
export async function addFeedSource(context: Context, tenantId: string, given: SourceChanges): Promise<Added> {
  if (given.url === undefined) throw faultyField("url", 'must be given, unless the type is "external"');
  const { url, changes } = await resolveAddress(context, tenantId, given.url, given);
  return context.db.transaction(async (tx) => {
    const quotas = await holdQuotas(tx, tenantId);
    const known = await findSourceAt(tx, tenantId, url);
    // A removed source is revived at the address that it had moved to.
    const hasMoved = known?.url && known.url_key !== addressKey(url) && !changes.basic_auth && !changes.headers;
    const [id] = isLive(known)
      ? []
      : await insertSources(tx, context.secrets, tenantId, [
          { url: hasMoved ? openAddress(context.secrets, tenantId, known) : url, changes },
        ]);
    if (id !== undefined) {
      await quotas.check(["sources"]);
      await saveSecrets(context, tx, tenantId, id, changes);
      // Ahead of whatever an import has queued.
      await refreshSource(tx, tenantId, id);
      return { id, isNew: true };
    }
    const holder = isLive(known) ? known : await findSourceAt(tx, tenantId, url);
    const existing = holder && (await lockSource(tx, tenantId, holder.id));
    if (!existing) throw new Problem(409, "A source with this address is being erased. Add it when that is done.");
    if ((changes.basic_auth || changes.headers) && existing.url && !staysOnOrigin(url, existing.url)) {
      throw new Problem(409, `This is source ${existing.id}, at ${existing.url}. Edit it to give it secrets.`);
    }
    const tags = changes.tags && tagsAfter(existing, changes.tags);
    await applyEdits(context, tx, tenantId, [{ id: existing.id, changes: { ...changes, tags } }]);
    return { id: existing.id, isNew: false };
  });
}

/** A slip in typing an address must not cost the source its secrets. */
function assertSecretsAreSettled(stored: SetUpSource, { basic_auth, headers }: SourceChanges): void {
  const atStake = [
    stored.basic_auth_sealed && basic_auth === undefined && "user and password",
    stored.headers_sealed && headers === undefined && "headers",
  ].filter(Boolean);
  if (atStake.length === 0) return;
  throw faultyField(
    "url",
    `is on another server, which is not sent the stored ${atStake.join(", or the ")}. Give them again, or remove them`,
  );
}

export async function editSource(
  context: Context,
  tenantId: string,
  id: number,
  given: SourceChanges,
  expected?: Record<string, unknown>,
): Promise<void> {
  const { db } = context;
  const settingsIn = async (from: Queryable) => found(await findSourceSettings(from, tenantId, id), "source");
  const stored = await settingsIn(db);
  const { type, reader } = stored;
  if (type === "external") assertFitsExternal(given);
  const { url, changes } =
    given.url === undefined || given.url === stored.url
      ? { url: undefined, changes: given }
      : await resolveAddress(
          context,
          tenantId,
          given.url,
          { reader: reader ?? undefined, ...given },
          fillerFor(context.secrets, tenantId, stored),
        );
  await db.transaction(async (tx) => {
    const source = found(await lockSource(tx, tenantId, id), "source");
    if (expected) {
      const shown = sourceSchema.parse(presentSource(found(await getSourceDetails(tx, tenantId, id), "source")));
      assertAsExpected(shown, expected, given);
    }
    if (url && source.url && url !== source.url) {
      const holder = await changeAddress(tx, context.secrets, tenantId, id, url);
      if (holder) throw new Problem(409, `Source ${holder} already has this address.`, { source_id: holder });
      if (addressKey(url) !== source.url_key) await forgetEarlierAddresses(tx, id);
      // Whoever may edit a source must not be able to read its secrets by pointing it at a server of their own.
      if (!staysOnOrigin(source.url, url)) {
        assertSecretsAreSettled(await settingsIn(tx), changes);
        await forgetSecrets(tx, id);
      }
    }
    await applyEdits(context, tx, tenantId, [{ id, changes }]);
  });
}

export function announceSourceChanges({ nudges }: Context): void {
  nudges.emit("fetcher");
  nudges.emit("relay");
}
