import { readAliases } from "../../../../db/config/aliases.ts";
import { listSourceSettings, type SetUpSource } from "../../../../db/sources/settings.ts";
import { createNamer } from "../../../domain/config/values.ts";
import { addressKey } from "../../../domain/sources/address.ts";
import type { Tenant } from "./section.ts";

export type NamedSource = SetUpSource & { name: string };

/** An external source goes by its title. Those that share one are told apart by their order. */
export function createExternalNamer(): (title: string | null) => string {
  const unique = createNamer((name, number) => `${name} (${number})`);
  return (title) => unique(title ?? "untitled");
}

/** A tenant's live sources, and the ways in which a file can name one. */
export async function readSourceNames({ context: { db }, tenantId }: Tenant) {
  const nameExternal = createExternalNamer();
  const sources: NamedSource[] = (await listSourceSettings(db, tenantId)).map((source) => ({
    ...source,
    name: source.url ?? nameExternal(source.title),
  }));
  const aliases = await readAliases(db, tenantId);
  const byId = new Map(sources.map((source) => [source.id, source]));
  const named = (type: string) => new Map(sources.flatMap((one) => (one.type === type ? [[one.name, one]] : [])));
  const byKey = new Map(sources.map((source) => [source.url_key, source]));
  return {
    sources,
    byId,
    feeds: named("feed"),
    externals: named("external"),
    /** By any spelling of its address or of an earlier one. `movedTo` is set for an earlier one, even if it is removed. */
    locate(url: string) {
      const key = addressKey(url);
      const alias = aliases.get(key);
      return { key, source: byKey.get(key) ?? (alias && byId.get(alias.id)), movedTo: alias?.url };
    },
  };
}

export type SourceNames = Awaited<ReturnType<typeof readSourceNames>>;
