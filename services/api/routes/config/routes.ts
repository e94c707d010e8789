import { z } from "zod";
import { inOneTransaction } from "../../../../db/config/transaction.ts";
import { atOneMoment } from "../../../../db/database.ts";
import { ConfigError } from "../../../domain/config/config-error.ts";
import { type ConfigFile, MAX_FILE_BYTES, readConfigFile, writeConfigFile } from "../../../domain/config/file.ts";
import { createConcealer } from "../../../domain/config/variables.ts";
import { Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { announceSourceChanges } from "../sources/changes.ts";
import { applyFile } from "./apply.ts";
import { askServicesAhead, exportChannels } from "./channels.ts";
import { exportRules } from "./rules.ts";
import type { Exported, Tenant } from "./section.ts";
import { applied, applying, jsonSchemaOfFile } from "./shapes.ts";
import { readSourceNames } from "./source-names.ts";
import { exportSources } from "./sources.ts";

const tags = ["Config"];

async function exportFile(tenant: Tenant): Promise<ConfigFile> {
  const conceal = createConcealer();
  const written = (entries: Exported[]) => entries.map((one) => conceal(one.values, one.owner, one.secretFields));
  const sourceNames = await readSourceNames(tenant);
  return {
    sources: written(exportSources(tenant, sourceNames)),
    channels: written(await exportChannels(tenant)),
    rules: written(await exportRules(tenant, sourceNames)),
  };
}

export const configRoutes: Routes = (app, context) => {
  const { db } = context;
  app.setErrorHandler((error) => {
    throw error instanceof ConfigError ? new Problem(422, error.message) : error;
  });

  app.get(
    "/api/v1/config",
    {
      schema: {
        tags,
        summary: "Export the sources, channels and rules, with variables in place of secrets",
        querystring: z.object({ format: z.enum(["yaml", "json"]).default("yaml") }),
        response: { 200: { description: "The file.", content: { "application/yaml": { schema: z.string() } } } },
      },
    },
    async ({ query: { format }, caller: { tenantId } }, reply) => {
      const file = await atOneMoment(db, (tx) =>
        exportFile({ context: { ...context, db: { ...db, ...tx } }, tenantId }),
      );
      const text = format === "yaml" ? writeConfigFile(file) : `${JSON.stringify(file, null, 2)}\n`;
      return reply.type(`application/${format}; charset=utf-8`).send(text);
    },
  );

  app.get(
    "/api/v1/config/schema",
    { schema: { tags, summary: "The JSON Schema of a config file", response: { 200: z.looseObject({}) } } },
    async () => jsonSchemaOfFile(),
  );

  app.post(
    "/api/v1/config/apply",
    {
      bodyLimit: MAX_FILE_BYTES,
      schema: { tags, summary: "Apply a config file: all of it or none", body: applying, response: { 200: applied } },
    },
    async ({ body: { file: text, variables = {}, prune = false, dry_run = false }, caller: { tenantId } }) => {
      const file = readConfigFile(text);
      const http = await askServicesAhead({ context, tenantId }, file.channels ?? [], variables);
      const result = await inOneTransaction(db, { tenantId, isTrial: dry_run }, (tx) =>
        applyFile({ context: { ...context, db: tx, http }, tenantId, variables, prune, faults: [] }, file),
      );
      if (dry_run) return { ...result, changes: result.changes.map((change) => ({ ...change, secret: undefined })) };
      announceSourceChanges(context);
      context.nudges.emit("notifier");
      return result;
    },
  );
};
