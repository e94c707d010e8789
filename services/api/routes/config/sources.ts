import { insertSources, lockSources } from "../../../../db/sources/settings.ts";
import { removeSources } from "../../../../db/sources/sources.ts";
import { isMasked, MASKED_ADDRESS, maskSecrets } from "../../../../schemas/address-secrets.ts";
import { type Change, differences } from "../../../domain/config/changes.ts";
import { ConfigError } from "../../../domain/config/config-error.ts";
import { parseTyped } from "../../../domain/config/typed.ts";
import { pick, type Values, withoutDefaults } from "../../../domain/config/values.ts";
import { expand } from "../../../domain/config/variables.ts";
import { addressKey, type BasicAuth } from "../../../domain/sources/address.ts";
import { cleanTitle } from "../../../domain/sources/labels.ts";
import { BLANK_SOURCE, settingsOf } from "../../../domain/sources/settings.ts";
import { openSecrets, staysOnOrigin } from "../../../runtime/sources/requests.ts";
import { applyEdits, assertFitsExternal, editSource, saveSecrets } from "../sources/changes.ts";
import { readAddress } from "../sources/locate.ts";
import type { SourceChanges } from "../sources/shapes.ts";
import {
  type Application,
  type Exported,
  forEachEntry,
  identifier,
  labelOf,
  listOnce,
  type SectionResult,
  type Tenant,
} from "./section.ts";
import { sourceEntry } from "./shapes.ts";
import { createExternalNamer, type NamedSource, readSourceNames, type SourceNames } from "./source-names.ts";

const secretFields = ["basic_auth", "headers"];
const DEFAULTS = { type: "feed", ...BLANK_SOURCE };

function valuesOf({ context, tenantId }: Tenant, source: NamedSource): Values {
  const { basicAuth, headers } = openSecrets(context.secrets, tenantId, source);
  return { type: source.type, url: source.url && source.name, ...settingsOf(source), basic_auth: basicAuth, headers };
}

export function exportSources(tenant: Tenant, { sources }: SourceNames): Exported[] {
  return sources.map((source) => ({
    values: withoutDefaults(valuesOf(tenant, source), DEFAULTS),
    owner: `source ${source.name.replace(/^\w+:/, "")}`,
    secretFields,
  }));
}

/** Which source an entry is about, and the address that it is to have. */
interface Target {
  key: string;
  source: NamedSource | undefined;
  url: string | null;
  /** Where the file means its secrets to go. */
  writtenUrl?: string;
  basicAuth?: BasicAuth | null;
}

/** Nothing is fetched: as after an import, the fetcher moves a page's source to its feed, and the file may go on naming the page. */
function feedAt(address: string | undefined, names: SourceNames, hasReader: boolean): Target {
  if (address === undefined) throw new ConfigError('url: a source needs one, unless its type is "external"');
  const same = names.feeds.get(address);
  if (same) return { key: same.name, source: same, url: same.name };
  const { url, otherScheme, basicAuth } = readAddress(address, { reader: hasReader });
  const { key, source, movedTo } = names.locate(url);
  const found = { source, writtenUrl: url, basicAuth };
  if (!source && movedTo && isMasked(movedTo))
    throw new ConfigError(`the feed is now at ${movedTo}. ${MASKED_ADDRESS}`);
  if (!source) return { ...found, key: movedTo ? addressKey(movedTo) : key, url: movedTo ?? url };
  return {
    ...found,
    key: source.name,
    url: movedTo || otherScheme || maskSecrets(url) === source.url ? source.name : url,
  };
}

function planEntry(application: Application, written: Values, { source, url, writtenUrl, basicAuth }: Target) {
  const before = source && valuesOf(application, source);
  const { values, hidden, kept } = expand(written, application.variables, before);
  const { type = "feed", headers, ...given } = parseTyped(sourceEntry, values);
  const secrets = {
    basic_auth: given.basic_auth ?? basicAuth,
    headers: Object.keys(headers ?? {}).length > 0 ? headers : null,
  };
  if (type === "external") assertFitsExternal({ ...given, ...secrets });
  const after: Values = { ...BLANK_SOURCE, ...given, type, url, ...secrets };
  const fields = differences(before ?? DEFAULTS, after, [...hidden, ...secretFields]);
  const changed = fields.map(({ field }) => field);

  const refusal = url && changed.includes("url") && application.context.http.refusalOf(url);
  if (refusal) throw new ConfigError(refusal.message);
  const isNewSecret = secretFields.some((field) => after[field] && changed.includes(field));
  if (isNewSecret && url && writtenUrl && !staysOnOrigin(writtenUrl, url)) {
    throw new ConfigError(`the feed is now at ${url}. To send it the secrets, write that address`);
  }
  // Such an edit drops the stored secrets, so the file must give them anew.
  const leavesOrigin = url && source?.url && url !== source.url && !staysOnOrigin(source.url, url);
  const unset = leavesOrigin && secretFields.map((field) => kept.get(field)).find(Boolean);
  if (unset) throw new ConfigError(`set ${unset}, since stored secrets do not follow it to this address`);
  const sent = leavesOrigin ? [...changed, ...secretFields] : changed;
  const changes: SourceChanges = Object.fromEntries(Object.entries(pick(after, sent)).map(([f, v]) => [f, v ?? null]));
  return { source, url, changes, fields };
}

type Plan = ReturnType<typeof planEntry>;

async function carryOut({ context, tenantId, faults }: Application, plans: Plan[], removedIds: number[]) {
  const { db } = context;
  const edits = plans.flatMap(({ source, changes }) => (source ? [{ id: source.id, changes }] : []));
  await lockSources(db, tenantId, [...edits.map(({ id }) => id), ...removedIds]);
  await removeSources(db, removedIds);
  await applyEdits(
    context,
    db,
    tenantId,
    edits.filter(({ changes }) => !changes.url),
  );
  for (const { id, changes } of edits) {
    if (changes.url) await editSource(context, tenantId, id, { ...changes, discover: false });
  }
  const additions = plans.filter(({ source }) => !source);
  const ids = await insertSources(db, context.secrets, tenantId, additions);
  for (const [index, { url, changes }] of additions.entries()) {
    const id = ids[index];
    if (id === undefined)
      faults.push(`sources: somebody added ${maskSecrets(url ?? "")} meanwhile. Apply the file again`);
    else await saveSecrets(context, db, tenantId, id, changes);
  }
}

export async function applySources(application: Application, entries: unknown[]): Promise<SectionResult> {
  const { variables, prune, faults } = application;
  const names = await readSourceNames(application);
  const nameExternal = createExternalNamer();
  function externalOf(written: Values): Target {
    const name = nameExternal(cleanTitle(identifier(written, "title", variables) ?? null));
    return { key: `external ${name}`, source: names.externals.get(name), url: null };
  }

  const [keys, listed, plans, changes] = [new Set<string>(), new Set<number>(), [] as Plan[], [] as Change[]];
  const spelledOut = entries.map((entry) => (typeof entry === "string" ? { url: entry } : entry));
  await forEachEntry(application, "sources", spelledOut, (written) => {
    const isExternal = identifier(written, "type", variables) === "external";
    const target = isExternal
      ? externalOf(written)
      : feedAt(identifier(written, "url", variables), names, Boolean(written.reader));
    listOnce(keys, target.key);
    if (target.source) listed.add(target.source.id);
    const plan = planEntry(application, written, target);
    if (plan.fields.length === 0) return;
    plans.push(plan);
    const name = labelOf(String(written.url ?? written.title ?? "untitled"));
    const fields = target.source ? plan.fields : plan.fields.filter(({ field }) => field !== "url");
    changes.push({ action: target.source ? "change" : "add", name, fields });
  });

  const unlisted = names.sources.filter(({ id }) => !listed.has(id));
  if (faults.length === 0) await carryOut(application, plans, prune ? unlisted.map(({ id }) => id) : []);
  return { changes, unlisted: unlisted.map(({ name }) => name) };
}
