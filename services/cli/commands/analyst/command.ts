import { randomBytes } from "node:crypto";
import type { Command } from "commander";
import { grantAnalyst } from "../../../../db/analyst/role.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printJson } from "../../output.ts";
import { findEnvironment } from "../../target.ts";
import { withDatabase } from "../../wiring/database.ts";

export function define(command: Command): void {
  withCommonOptions(command)
    .argument("[role]", "its name; running again gives it a new password", "freshet_analyst")
    .action(async (role: string, options: CommonOptions) => {
      if (!/^[a-z_][a-z0-9_]{0,62}$/.test(role))
        throw new Error("A role's name is lower-case letters, digits and underscores.");
      const password = randomBytes(24).toString("base64url");
      await withDatabase(options, (db) => db.transaction((tx) => grantAnalyst(tx, role, password)));
      const url = new URL(findEnvironment(options).DATABASE_URL ?? "");
      for (const ours of ["user", "password", "sslcert", "sslkey"]) url.searchParams.delete(ours);
      Object.assign(url, { username: role, password });
      if (options.json) return printJson({ role, database_url: url.href });
      console.error(
        `The role ${role} can read every tenant's rows in the schema analytics. Its password is not shown again.`,
      );
      console.log(url.href);
    });
}
