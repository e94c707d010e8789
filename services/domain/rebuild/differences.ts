import type { Change, Source } from "../../../schemas/records.ts";
import { asText, type Fields, fieldsOf } from "../items/field-changes.ts";

/** The settings in which the database's source differs from the log's. */
export function differingSettings(logged: Source, stored: Source): string[] {
  const names = Object.keys(logged) as (keyof Source)[];
  return names.filter((name) => name !== "version" && JSON.stringify(logged[name]) !== JSON.stringify(stored[name]));
}

/** Whether the log's source is newer than the database's, or as new and not the same. */
export function outranks(logged: Source, stored: Source | undefined): boolean {
  if (!stored || logged.version > stored.version) return true;
  return logged.version === stored.version && differingSettings(logged, stored).length > 0;
}

/** Content is compared field by field, and a listing only guided the matcher. */
const APART: (keyof Change)[] = ["item", "details", "extras", "listing"];

const contentOf = (change: Change): Fields => fieldsOf(change) ?? {};

const placeOf = ({ snapshot }: Change) => snapshot && `${snapshot.partition}:${snapshot.offset}`;

/** The names of the fields in which two accounts of one event differ. A rebuild asks this of every event. */
export function differingFields(a: Change, b: Change): string[] {
  const [was, is] = [contentOf(a), contentOf(b)];
  const names = (Object.keys(a) as (keyof Change)[]).filter(
    (name) => !APART.includes(name) && (name === "snapshot" ? placeOf(a) !== placeOf(b) : a[name] !== b[name]),
  );
  const content = Object.keys(a.item ? was : is).filter(
    (name) => was[name] !== is[name] && asText(was[name]) !== asText(is[name]),
  );
  return [...new Set([...names, ...content])];
}
