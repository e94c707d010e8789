import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../json.ts";

/** A source, a channel or a rule, by the names of its fields. */
export type Values = Record<string, unknown>;

export const childOf = (value: unknown, key: PropertyKey): unknown =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

export const pick = (values: object, fields: readonly string[]): Values =>
  Object.fromEntries(fields.map((field) => [field, childOf(values, field)]));

/** The same tree with each text in it replaced. */
export function mapTexts(
  value: unknown,
  replace: (text: string, path: string[]) => unknown,
  path: string[] = [],
): unknown {
  if (typeof value === "string") return replace(value, path);
  if (Array.isArray(value)) return value.map((part, index) => mapTexts(part, replace, [...path, `${index}`]));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, mapTexts(part, replace, [...path, key])]));
}

/** A field that is absent and one that is null are alike. */
export const differingFields = (before: Values, after: Values): string[] =>
  Object.keys({ ...after, ...before }).filter(
    (field) => !isDeepStrictEqual(before[field] ?? null, after[field] ?? null),
  );

export const withoutDefaults = (values: Values, defaults: Values): Values =>
  pick(values, differingFields(pick(defaults, Object.keys(values)), values));

/** Gives each name as it is the first time, and with a number from then on. */
export function createNamer(numbered: (name: string, number: number) => string): (name: string) => string {
  const lastNumbers = new Map<string, number>();
  return (name) => {
    let [unique, number] = [name, lastNumbers.get(name) ?? 1];
    while (lastNumbers.has(unique)) unique = numbered(name, ++number);
    lastNumbers.set(unique, 1).set(name, number);
    return unique;
  };
}
