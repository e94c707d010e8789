import { deleteRule, insertRule, listRules, updateRule } from "../../../../db/rules/rules.ts";
import { type Change, differences } from "../../../domain/config/changes.ts";
import { ConfigError } from "../../../domain/config/config-error.ts";
import { parseTyped } from "../../../domain/config/typed.ts";
import { differingFields, pick, type Values, withoutDefaults } from "../../../domain/config/values.ts";
import { expand } from "../../../domain/config/variables.ts";
import { groupBy } from "../../../domain/keyed-lists.ts";
import type { RuleSettings } from "../../../domain/rules/rule.ts";
import { AddressError, parseAddress } from "../../../domain/sources/address.ts";
import { applyChanges, BLANK_RULE } from "../rules/input.ts";
import { warner } from "../rules/warnings.ts";
import { channelsOf } from "./channels.ts";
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
import { ruleEntry } from "./shapes.ts";
import { readSourceNames, type SourceNames } from "./source-names.ts";

const MOST_WARNINGS = 20;
const FIELDS = Object.keys(ruleEntry.shape);
const { source_ids: _sources, channel_ids: _channels, ...RULE_DEFAULTS } = BLANK_RULE;
const goneName = (id: number) => `removed source ${id}`;

/** Turns a rule's ids into names, and back. */
async function readNames(tenant: Tenant, sourceNames: SourceNames, leavingChannels: string[] = []) {
  const { sources, byId, feeds, externals, locate } = sourceNames;
  const byTitle = groupBy(sources, ({ title }) => title);
  const channels = await channelsOf(tenant);

  function atAddress(text: string) {
    try {
      return locate(parseAddress(text, { asGiven: true }).url).source ?? locate(parseAddress(text).url).source;
    } catch (error) {
      if (error instanceof AddressError) return undefined;
      throw error;
    }
  }

  return {
    valuesOf(rule: RuleSettings): Values {
      const live = rule.source_ids.flatMap((id) => byId.get(id)?.name ?? []);
      // Left with no limit at all, a rule whose sources are gone would cover every source.
      const sources = live.length + rule.tags.length > 0 ? live : rule.source_ids.map(goneName);
      const names = rule.channel_ids.flatMap((id) => channels.find((channel) => channel.id === id)?.name ?? []);
      return pick({ ...rule, sources, channels: names }, FIELDS);
    },

    sourceId(name: string, storedIds: number[]): number {
      const titled = byTitle.get(name) ?? [];
      const source = externals.get(name) ?? feeds.get(name) ?? atAddress(name) ?? (titled[1] ? undefined : titled[0]);
      const id = source?.id ?? storedIds.find((stored) => goneName(stored) === name);
      if (id !== undefined) return id;
      const fault = titled[1] ? "several sources have the title" : "no source has the address or title";
      throw new ConfigError(`sources: ${fault} "${labelOf(name)}"`);
    },

    channelId(name: string): number {
      const channel = channels.find((one) => one.name === name);
      if (channel && !leavingChannels.includes(name)) return channel.id;
      throw new ConfigError(`channels: ${channel ? "the file does not list" : "there is no channel"} "${name}"`);
    },
  };
}

export async function exportRules(tenant: Tenant, sourceNames: SourceNames): Promise<Exported[]> {
  const { valuesOf } = await readNames(tenant, sourceNames);
  const defaults = valuesOf(BLANK_RULE);
  return (await listRules(tenant.context.db, tenant.tenantId)).map((rule) => ({
    values: withoutDefaults(valuesOf(rule), defaults),
    owner: rule.name,
    secretFields: [],
  }));
}

export async function ruleWarnings({ context: { db }, tenantId }: Tenant): Promise<string[]> {
  const rules = (await listRules(db, tenantId)).filter((rule) => rule.is_active);
  const warned = rules.map(await warner(db, tenantId, rules));
  return warned
    .flatMap(({ name, warnings }) => warnings.map((text) => `Rule ${name}: ${text}`))
    .slice(0, MOST_WARNINGS);
}

export async function applyRules(
  application: Application,
  entries: unknown[],
  leavingChannels: string[],
): Promise<SectionResult> {
  const { context, tenantId, variables, prune } = application;
  const { db } = context;
  const sourceNames = await readSourceNames(application);
  const { valuesOf, sourceId, channelId } = await readNames(application, sourceNames, leavingChannels);
  const rules = new Map((await listRules(db, tenantId)).map((rule) => [rule.name, rule]));
  const [listed, changes] = [new Set<string>(), [] as Change[]];

  await forEachEntry(application, "rules", entries, async (written) => {
    const name = identifier(written, "name", variables);
    if (!name) throw new ConfigError("name: a rule needs one");
    listOnce(listed, name);
    const stored = rules.get(name);
    const before = valuesOf(stored ?? { ...BLANK_RULE, name });
    const { values, hidden } = expand(written, variables, stored && before);
    const { sources = [], channels = [], ...given } = parseTyped(ruleEntry, values);
    const source_ids = [...new Set(sources.map((source) => sourceId(source, stored?.source_ids ?? [])))];
    const limits = { source_ids, channel_ids: [...new Set(channels.map(channelId))] };
    const wanted = { ...RULE_DEFAULTS, ...given };
    if (stored && differingFields(before, valuesOf({ ...wanted, ...limits })).length === 0) return;

    const settings = await applyChanges(db, tenantId, { ...(stored ?? BLANK_RULE), ...limits }, wanted);
    const fields = differences(before, valuesOf(settings), hidden);
    if (fields.length === 0) return;
    await (stored ? updateRule(db, tenantId, stored.id, settings) : insertRule(db, tenantId, settings));
    changes.push({ action: stored ? "change" : "add", name, fields });
  });

  const unlisted = [...rules.values()].filter(({ name }) => !listed.has(name));
  if (prune) for (const { id } of unlisted) await deleteRule(db, tenantId, id);
  return { changes, unlisted: unlisted.map(({ name }) => name) };
}
