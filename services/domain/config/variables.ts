// In any text of a config file, ${NAME} stands for a variable, and $${ for the two characters themselves.
import { ConfigError } from "./config-error.ts";
import { childOf, createNamer, mapTexts, type Values } from "./values.ts";

export type Variables = Record<string, string>;

const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?/g;
const LONGEST_STEM = 60;
// A short file must not be able to fill the memory by repeating a long value.
const LONGEST_TEXT = 1_000_000;

export function variablesIn(text: string): string[] {
  return text.includes("${") ? [...text.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []) : [];
}

function substitute(text: string, variables: Variables, path: string[]): string {
  let length = 0;
  return text.replace(REFERENCE, (reference, name: string | undefined) => {
    if (reference === "$${") return "${";
    if (!name) throw new ConfigError(`${path.join(".")}: write a variable as \${NAME}, and a literal \${ as $\${`);
    const value = variables[name] ?? "";
    length += value.length;
    if (length > LONGEST_TEXT) throw new ConfigError(`${path.join(".")}: its variables are too long`);
    return value;
  });
}

export interface Expanded {
  values: Values;
  /** The fields that name a variable. */
  hidden: Set<string>;
  /** The fields in which a stored value stands in for a variable, each with that variable's name. */
  kept: Map<string, string>;
}

/** Text with a variable that is unset, or empty as CI services leave it, gives way to what is stored in its place. */
export function expand(written: Values, variables: Variables, stored?: Values): Expanded {
  const [hidden, kept, missing] = [new Set<string>(), new Map<string, string>(), new Set<string>()];
  const values = mapTexts(written, (text, path) => {
    if (!text.includes("${")) return text;
    const [field = ""] = path;
    const names = variablesIn(text);
    if (names.length > 0) hidden.add(field);
    const unset = names.filter((name) => !childOf(variables, name));
    if (unset.length === 0) return substitute(text, variables, path);
    const value = path.reduce<unknown>(childOf, stored) ?? null;
    if (value === null) for (const name of unset) missing.add(name);
    kept.set(field, unset.join(" and "));
    return value;
  }) as Values;
  if (missing.size > 0)
    throw new ConfigError(`set ${[...missing].join(" and ")}, since there is no stored value to keep`);
  return { values, hidden, kept };
}

const wordOf = (text: string) =>
  (
    text
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toUpperCase()
      .match(/[A-Z\d]+/g) ?? []
  )
    .join("_")
    .slice(0, LONGEST_STEM);

/** Prepares the entries of one file for writing: each secret text becomes a variable, and other text stays text. */
export function createConcealer() {
  const unique = createNamer((name, number) => `${name}_${number}`);
  return (values: Values, owner: string, secretFields: string[]) =>
    mapTexts(values, (text, path) =>
      secretFields.includes(path[0] ?? "")
        ? `\${${unique([owner, path.at(-1) ?? ""].map(wordOf).filter(Boolean).join("_"))}}`
        : text.replaceAll("${", () => "$${"),
    );
}
