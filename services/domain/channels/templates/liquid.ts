import { createContext, Script } from "node:vm";
import { CaptureTag, Context, type FilterImplOptions, Liquid, type Template, toValue } from "liquidjs";
import type { Markup } from "../markup.ts";

/** Steps and memory are counted, so that a busy machine fails no template. The time is for what neither sees. */
const LIMITS = { steps: 20_000, memory: 500_000, ms: 500 };

// Left out are the tags that read files, the filters that run expressions of their own, and `raw`.
const TAGS = "assign break capture case comment # continue cycle decrement echo for if increment liquid raw unless";
const FILTERS = `abs append at_least at_most capitalize ceil compact concat date default divided_by downcase first floor
  join json last lstrip map minus modulo plus prepend remove remove_first replace replace_first reverse round rstrip size
  slice sort sort_natural split strip strip_newlines sum times truncate truncatewords uniq upcase url_decode url_encode where`;

type FilterHandler = Extract<FilterImplOptions, (...values: never[]) => unknown>;

function keepOnly(registry: Record<string, unknown>, names: string): void {
  const kept = new Set(names.split(/\s+/));
  for (const name of Object.keys(registry)) if (!kept.has(name)) delete registry[name];
}

/** What is captured is a value like any other, so it is escaped when it is shown and not before. */
class Capture extends CaptureTag {
  override *render(context: Context): Generator<unknown, void, string> {
    const outer = context.getRegister("capturing");
    context.setRegister("capturing", true);
    yield* super.render(context);
    context.setRegister("capturing", outer);
    context.memoryLimit.use(String(context.getSync([this.variable])).length);
  }
}

function asText(given: unknown): string {
  const value: unknown = toValue(given);
  if (Array.isArray(value)) return value.map(asText).join(", ");
  return typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
}

/** Holds the place of a missing value in JSON. No template has it, and a value's own is escaped. */
const MISSING = "\0";
const STRING_OR_MISSING = /"[^"\\]*(?:\\.[^"\\]*)*"?|\0/g;

/** A missing value is nothing inside a string, and null outside one. */
const withNulls = (json: string) =>
  json.replace(STRING_OR_MISSING, (found) => (found === MISSING ? "null" : found.replaceAll(MISSING, "")));

export function createEngine(markup: Markup): Liquid {
  function show(this: { context: Context }, value: unknown): string {
    const text = asText(value);
    this.context.memoryLimit.use(text.length);
    if (this.context.getRegister("capturing")) return text;
    return markup.isJson && (toValue(value) ?? null) === null ? MISSING : markup.escape(text);
  }
  const options = { templates: {}, strictFilters: true, timezoneOffset: 0, locale: "en", outputEscape: show };
  const liquid = new Liquid({ ...options, memoryLimit: LIMITS.memory });
  keepOnly(liquid.tags, TAGS);
  keepOnly(liquid.filters, FILTERS);
  liquid.registerTag("capture", Capture);
  // People write it from habit, and it must not escape twice.
  liquid.registerFilter("escape", (value) => value);
  const json = liquid.filters.json as FilterHandler;
  liquid.registerFilter("json", {
    raw: markup.isJson === true,
    handler(value, ...options) {
      return json.call(this, value ?? null, ...options);
    },
  });
  return liquid;
}

// Only V8 can stop code that does not yield. The script isolates nothing: it is here for its timeout.
const timed = { script: new Script("work()"), scope: createContext({}) };

export function renderWithinLimits(liquid: Liquid, template: Template[], variables: object): string {
  let steps = 0;
  const context = new Context(variables, liquid.options, { sync: true }, { liquid });
  // Liquid asks this before each step.
  context.renderLimit.check = () => {
    if (++steps > LIMITS.steps) throw new Error(`it takes over ${LIMITS.steps} steps`);
  };
  timed.scope.work = () => liquid.renderSync(template, context);
  const output: string = timed.script.runInContext(timed.scope, { timeout: LIMITS.ms });
  return output.includes(MISSING) ? withNulls(output) : output;
}
