import { ping } from "../../../../db/database.ts";
import { isTurnOver, takeTurn } from "../../../../infra/runtime/turns.ts";
import { withoutSecrets } from "../../../../schemas/address-secrets.ts";
import { ChannelError } from "../../../domain/channels/channel-error.ts";
import type { Change } from "../../../domain/config/changes.ts";
import { ConfigError } from "../../../domain/config/config-error.ts";
import type { Values } from "../../../domain/config/values.ts";
import { expand, type Variables } from "../../../domain/config/variables.ts";
import { isRecord } from "../../../domain/json.ts";
import type { Context } from "../../../runtime/context.ts";
import { Problem } from "../../problem.ts";

/** The context's database is one transaction. */
export interface Tenant {
  context: Context;
  tenantId: string;
}

export interface Application extends Tenant {
  variables: Variables;
  prune: boolean;
  /** With any of these, nothing is saved. */
  faults: string[];
}

export interface Exported {
  values: Values;
  /** What the variables of its secrets are named after. */
  owner: string;
  secretFields: string[];
}

export interface SectionResult {
  /** Those that were added or changed. */
  changes: Change[];
  /** The names of those that the file does not list. */
  unlisted: string[];
}

const MOST_FAULTS = 20;
const ENTRIES_PER_TURN = 1000;

export const labelOf = (name: string) => withoutSecrets(name).slice(0, 2048);

/** Does each entry in turn, and notes its fault beside its place in the file. A field left blank is left out. */
export async function forEachEntry(
  { context, faults }: Pick<Application, "context" | "faults">,
  section: string,
  entries: unknown[],
  act: (written: Values) => void | Promise<void>,
): Promise<void> {
  for (const [index, entry] of entries.entries()) {
    if (faults.length >= MOST_FAULTS) return;
    if (isTurnOver()) await takeTurn();
    // This keeps PostgreSQL from ending the transaction as idle.
    if (index % ENTRIES_PER_TURN === 0) await ping(context.db);
    try {
      if (!isRecord(entry)) throw new ConfigError("expected fields, each written as `field: value`");
      await act(Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== null)));
    } catch (error) {
      const isTheFiles = error instanceof Problem && error.status < 500;
      if (!(isTheFiles || error instanceof ConfigError || error instanceof ChannelError)) throw error;
      const name = isRecord(entry) && (section === "sources" ? (entry.url ?? entry.title) : entry.name);
      const label = typeof name === "string" ? ` (${labelOf(name)})` : "";
      faults.push(`${section}, entry ${index + 1}${label}: ${error.message}`);
    }
  }
}

/** The field that says which thing an entry is about, so that nothing stored can stand in for its variable. */
export function identifier(written: Values, field: string, variables: Variables): string | undefined {
  const value = expand({ [field]: written[field] }, variables).values[field];
  return typeof value === "string" ? value.trim() : undefined;
}

export function listOnce<Key>(listed: Set<Key>, key: Key): void {
  if (listed.has(key)) throw new ConfigError("an earlier entry is about the same one");
  listed.add(key);
}
