import { dump, FAILSAFE_SCHEMA, load, mergeTag, nullCoreTag, YAMLException } from "js-yaml";
import { isRecord } from "../json.ts";
import { ConfigError } from "./config-error.ts";

export const SECTIONS = ["sources", "channels", "rules"] as const;
export type SectionName = (typeof SECTIONS)[number];
export type ConfigFile = Partial<Record<SectionName, unknown[]>>;

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_ENTRIES = 250_000;
const MAX_DEPTH = 20;

// Every value is read as text, and its field decides what it is. YAML's own guess makes 1.1 of the keyword 1.10.
const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

/** Aliases can make a short file stand for an endless one. */
function checkSize(document: unknown): void {
  let size = 0;
  (function visit(value: unknown, depth: number) {
    size += typeof value === "string" ? value.length + 1 : 8;
    if (size > MAX_FILE_BYTES || depth > MAX_DEPTH) {
      throw new ConfigError("With its aliases written out, the file is too large or too deeply nested.");
    }
    if (typeof value === "object" && value !== null) for (const part of Object.values(value)) visit(part, depth + 1);
  })(document, 0);
}

function parse(text: string): unknown {
  try {
    return load(text, { schema, maxTotalMergeKeys: 20 * MAX_ENTRIES });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Its own message quotes the lines around the fault, which may hold a secret.
    const place = error.mark ? ` at line ${error.mark.line + 1}, column ${error.mark.column + 1}` : "";
    const pasted = text.split("\n").findIndex((line) => /^[ -]*(\w+:)?\u00a0/.test(line)) + 1;
    const hint = pasted > 0 ? ` Line ${pasted} has a no-break space where YAML needs an ordinary one.` : "";
    throw new ConfigError(`The file cannot be read as YAML${place}: ${error.reason}.${hint}`);
  }
}

/** A section with nothing under it is an empty list. Keys that start with `x-` are a place for anchors. */
export function readConfigFile(text: string): ConfigFile {
  const document = parse(text);
  checkSize(document);
  const expected = "The file should have the lists sources, channels and rules, or some of them";
  if (!isRecord(document)) throw new ConfigError(`${expected}.`);
  const file: ConfigFile = {};
  for (const [key, value] of Object.entries(document)) {
    if (key.startsWith("x-")) continue;
    const [section, entries] = [SECTIONS.find((name) => name === key), value ?? []];
    if (!section) throw new ConfigError(`${expected}, and has "${key.slice(0, 50)}".`);
    if (!Array.isArray(entries)) throw new ConfigError(`${section}: expected a list, with "- " before each entry.`);
    if (entries.length > MAX_ENTRIES) throw new ConfigError(`${section}: expected at most ${MAX_ENTRIES} entries.`);
    file[section] = entries;
  }
  return file;
}

const HEADING = `# \`freshet config apply FILE\` sets these up, and \`freshet config schema\` describes their fields.
# Secrets come from environment variables. One that is not set leaves the stored secret as it is.
`;

export const writeConfigFile = (file: ConfigFile): string => HEADING + dump(file, { lineWidth: -1, noRefs: true });
