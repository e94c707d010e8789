import { Agent } from "node:https";
import type { SchemaRegistry as ConfluentClient } from "@kafkajs/confluent-schema-registry";
import type avsc from "avsc";
import { boundLists } from "../../schemas/avro-bounds.ts";
import { CATALOG, currentVersion, schemaText } from "../../schemas/catalog.ts";
import { builtInRegistry, type SchemaIds, type SchemaRegistry } from "../../schemas/codec.ts";
import { Misconfigured, messageOf, Unavailable } from "../runtime/errors.ts";
import type { Settings } from "../runtime/settings/index.ts";
import { isTlsRefusal, secureContextFor } from "./tls.ts";

const TIMEOUT_MS = 10_000;

function sortRegistryError(error: unknown): Error {
  const { status = 0, name } = error as { status?: number; name?: string };
  const message = messageOf(error).replace(/^freshet - /, "");
  // The client reports a failed connection as status 400.
  const isRefusal = status > 400 && status < 500 && status !== 408 && status !== 429;
  return isRefusal || name?.includes("Compatibility") || isTlsRefusal(message)
    ? new Misconfigured(`The schema registry refused: ${message}. Check the SCHEMA_REGISTRY_* settings.`)
    : new Unavailable(`The schema registry is unavailable (${message})`);
}

function authorization(settings: Settings): Record<string, string> {
  const { SCHEMA_REGISTRY_USERNAME: user, SCHEMA_REGISTRY_PASSWORD: password, SCHEMA_REGISTRY_TOKEN: token } = settings;
  if (token) return { authorization: `Bearer ${token}` };
  return user ? { authorization: `Basic ${Buffer.from(`${user}:${password ?? ""}`).toString("base64")}` } : {};
}

function clientOptions(settings: Settings, host: string): ConstructorParameters<typeof ConfluentClient>[0] {
  const secureContext = secureContextFor(settings, "SCHEMA_REGISTRY");
  if (secureContext && !host.startsWith("https:")) {
    throw new Misconfigured("A certificate is set for the registry, so SCHEMA_REGISTRY_URL must begin with https://.");
  }
  const everyRequest = { headers: authorization(settings), timeout: TIMEOUT_MS };
  return {
    host,
    clientId: "freshet",
    retry: { retries: 1 },
    agent: secureContext && new Agent({ secureContext }),
    middlewares: [() => ({ prepareRequest: async (next) => (await next()).enhance(everyRequest) })],
  };
}

/** Registers today's schemas in the registry that the settings name; without one, the catalog's fixed ids serve. */
export async function connectRegistry(settings: Settings): Promise<SchemaRegistry> {
  if (!settings.SCHEMA_REGISTRY_URL) return builtInRegistry;
  // It loads Protobuf and JSON Schema support as well, which most runs never need to wait for.
  const confluent = await import("@kafkajs/confluent-schema-registry");
  const client = new confluent.SchemaRegistry(clientOptions(settings, settings.SCHEMA_REGISTRY_URL), {
    [confluent.SchemaType.AVRO]: { typeHook: boundLists },
  });

  const ids: Partial<SchemaIds> = {};
  for (const name of new Set(CATALOG.map((version) => version.name))) {
    const version = currentVersion(name);
    const subject = settings.FRESHET_TOPIC_PREFIX + version.subject;
    const schema = { type: confluent.SchemaType.AVRO, schema: schemaText(version) } as const;
    // Looking first lets freshet run with read-only credentials where the schemas were registered for it.
    ids[name] = await client
      .getRegistryIdBySchema(subject, schema)
      .catch(async () => (await client.register(schema, { subject })).id)
      .catch((error) => Promise.reject(sortRegistryError(error)));
  }

  return {
    ids: ids as SchemaIds,
    lookUp: (id) =>
      client.getSchema(id).then(
        (schema) => schema as unknown as avsc.Type,
        (error) => (error.status === 404 ? undefined : Promise.reject(sortRegistryError(error))),
      ),
  };
}
