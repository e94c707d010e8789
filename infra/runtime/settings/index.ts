import type { z } from "zod";
import { Misconfigured } from "../errors.ts";
import { matcherSettings, notifierSettings } from "./alerting.ts";
import { coreSettings } from "./core.ts";
import type { Setting } from "./declare.ts";
import { fetcherSettings } from "./fetcher.ts";
import { kafkaSettings } from "./kafka.ts";

export const SETTING_GROUPS: Record<string, Record<string, Setting>> = {
  General: coreSettings,
  Kafka: kafkaSettings,
  Fetching: fetcherSettings,
  Matching: matcherSettings,
  Delivery: notifierSettings,
};

const declared = { ...coreSettings, ...kafkaSettings, ...fetcherSettings, ...matcherSettings, ...notifierSettings };

export type Settings = { readonly [Name in keyof typeof declared]: z.output<(typeof declared)[Name]["schema"]> };
export type Environment = Record<string, string | undefined>;

/** Checks every setting, and names each variable that is wrong but never its value, which may be a secret. */
export function readSettings(environment: Environment): Settings {
  const faults: string[] = [];
  const entries = Object.entries<Setting>(declared).map(([name, setting]) => {
    const result = setting.schema.safeParse(environment[name]?.trim() || setting.default);
    if (!result.success) faults.push(`${name}: ${result.error.issues[0]?.message}`);
    return [name, result.data];
  });
  if (faults.length > 0) throw new Misconfigured(faults.join("\n"));
  return Object.fromEntries(entries);
}

export function requireSetting<Name extends keyof Settings>(
  settings: Settings,
  name: Name,
): NonNullable<Settings[Name]> {
  const value = settings[name];
  if (value === undefined || value === null) {
    throw new Misconfigured(`${name} is not set. Set it, or start freshet with \`freshet up\`, which provides it.`);
  }
  return value;
}
