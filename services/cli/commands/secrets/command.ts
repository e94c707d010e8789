import type { Command } from "commander";
import { resealSecrets } from "../../../../db/secrets/reseal.ts";
import { createSecretBox } from "../../../../infra/runtime/secrets.ts";
import { readSettings } from "../../../../infra/runtime/settings/index.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { findEnvironment } from "../../target.ts";
import { withDatabase } from "../../wiring/database.ts";

async function rotate(options: CommonOptions): Promise<void> {
  const settings = readSettings(findEnvironment(options));
  const box = createSecretBox({
    masterKey: settings.TENANT_SECRETS_MASTER_KEY,
    previousKeys: settings.TENANT_SECRETS_PREVIOUS_KEYS,
  });
  const reports = await withDatabase(options, (db) => resealSecrets(db, box));
  const resealed = reports.reduce((total, report) => total + report.resealed, 0);
  const stuck = reports.filter((report) => report.unreadable > 0);
  if (options.json) printJson(reports);
  else
    console.log(`Secrets encrypted again: ${resealed}.${stuck.length === 0 ? " None needs an earlier key now." : ""}`);
  if (stuck.length === 0) return;
  const places = stuck.map(({ table, unreadable }) => `${unreadable} in ${table}`).join(", ");
  throw new Error(`Some secrets cannot be read (${places}). Add their master key to TENANT_SECRETS_PREVIOUS_KEYS.`);
}

export function define(command: Command): void {
  withCommonOptions(
    command
      .command("rotate")
      .description("Encrypt every secret that is under an earlier master key with the current one"),
  ).action(rotate);
}
