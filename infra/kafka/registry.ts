import type avsc from "avsc";
import { CATALOG, currentVersion, schemaText } from "../../schemas/catalog.ts";
import { builtInRegistry, type SchemaIds, type SchemaRegistry } from "../../schemas/codec.ts";
import { Misconfigured, messageOf, Unavailable } from "../runtime/errors.ts";
import type { Settings } from "../runtime/settings/index.ts";

function sortRegistryError(error: unknown): Error {
  const { status = 0, name } = error as { status?: number; name?: string };
  const refused = (status > 400 && status < 500 && status !== 408 && status !== 429) || name?.includes("Compatibility");
  return refused
    ? new Misconfigured(`The schema registry refused: ${messageOf(error)}. Check SCHEMA_REGISTRY_URL.`)
    : new Unavailable(`The schema registry is unavailable (${messageOf(error)})`);
}

/** Registers today's schemas in the registry that the settings name; without one, the catalog's fixed ids serve. */
export async function connectRegistry(settings: Settings): Promise<SchemaRegistry> {
  if (!settings.SCHEMA_REGISTRY_URL) return builtInRegistry;
  // It loads Protobuf and JSON Schema support as well, which most runs never need to wait for.
  const confluent = await import("@kafkajs/confluent-schema-registry");
  const client = new confluent.SchemaRegistry({ host: settings.SCHEMA_REGISTRY_URL, retry: { retries: 1 } });

  const ids: Partial<SchemaIds> = {};
  for (const name of new Set(CATALOG.map((version) => version.name))) {
    const version = currentVersion(name);
    const schema = { type: confluent.SchemaType.AVRO, schema: schemaText(version) } as const;
    const registered = await client
      .register(schema, { subject: settings.FRESHET_TOPIC_PREFIX + version.subject })
      .catch((error) => Promise.reject(sortRegistryError(error)));
    ids[name] = registered.id;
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
