import avsc from "avsc";
import { CATALOG, currentVersion, type SchemaVersion, schemaText } from "../../schemas/catalog.ts";
import { builtInRegistry, NO_ID, type SchemaIds, type SchemaRegistry } from "../../schemas/codec.ts";
import { Misconfigured, messageOf } from "../runtime/errors.ts";
import { requireSetting, type Settings } from "../runtime/settings/index.ts";
import { openRegistryClient, type RegistryApi, sortRegistryError, statusOf } from "./registry-client.ts";

const rethrowSorted = (error: unknown) => Promise.reject(sortRegistryError(error));

function subjectsIn({ Subject }: RegistryApi, settings: Settings) {
  async function idFrom(call: keyof typeof Subject, version: SchemaVersion, more = {}): Promise<number> {
    const subject = settings.FRESHET_TOPIC_PREFIX + version.subject;
    const { id } = (await Subject[call]({ subject, body: { schema: schemaText(version), ...more } })).data();
    if (!Number.isInteger(id)) throw new Error("its answer has no id");
    return id;
  }
  return {
    find: (version: SchemaVersion) =>
      idFrom("registered", version).catch((error) => (statusOf(error) === 404 ? NO_ID : rethrowSorted(error))),
    register: (version: SchemaVersion, more?: object) => idFrom("register", version, more).catch(rethrowSorted),
  };
}

/**
 * Finds today's schemas in the registry that the settings name; without one, the catalog's fixed ids serve. Before it
 * registers any that are missing, `approve` gets the registry as it stands, and may throw.
 */
export async function connectRegistry(
  settings: Settings,
  approve: (registry: SchemaRegistry) => Promise<void>,
): Promise<SchemaRegistry> {
  if (!settings.SCHEMA_REGISTRY_URL) return builtInRegistry;
  const { client, api } = await openRegistryClient(settings, settings.SCHEMA_REGISTRY_URL);
  const subjects = subjectsIn(api, settings);
  const names = [...new Set(CATALOG.map((version) => version.name))];
  const ids = {} as SchemaIds;
  // Looking first lets freshet run with read-only credentials where the schemas were registered for it.
  for (const name of names) ids[name] = await subjects.find(currentVersion(name));

  /** One id's failure is held against its records only while the registry does give out freshet's own schemas. */
  async function assertWorking(): Promise<void> {
    const id = Object.values(ids).find((own) => own !== NO_ID);
    if (id === undefined) return;
    const answer = await api.Schema.find({ id }).catch(rethrowSorted);
    if (typeof answer.data().schema !== "string") throw sortRegistryError(new Error("its answer has no schema"));
  }

  async function lookUp(id: number): Promise<avsc.Type | undefined> {
    try {
      const schema = await client.getSchema(id);
      if (avsc.Type.isType(schema)) return schema as unknown as avsc.Type;
      throw new Error("it is not Avro");
    } catch (error) {
      const status = statusOf(error);
      if (status !== undefined && status !== 403 && status !== 404) throw sortRegistryError(error);
      await assertWorking();
      if (status === 404) return undefined;
      throw new Error(`The schema with id ${id} cannot be used: ${messageOf(error).replace(/^freshet - /, "")}`);
    }
  }

  const missing = names.filter((name) => ids[name] === NO_ID);
  if (missing.length > 0) await approve({ ids, lookUp });
  for (const name of missing) ids[name] = await subjects.register(currentVersion(name));
  return { ids, lookUp };
}

/** Gives an outside registry every version of each schema, under the id that the built-in one gave it. */
export async function registerBuiltInIds(settings: Settings): Promise<void> {
  const { api } = await openRegistryClient(settings, requireSetting(settings, "SCHEMA_REGISTRY_URL"));
  const subjects = subjectsIn(api, settings);
  for (const version of CATALOG.toSorted((a, b) => a.id - b.id)) {
    const number = CATALOG.filter(({ subject, id }) => subject === version.subject && id <= version.id).length;
    let id = await subjects.find(version);
    // Only a registry in IMPORT mode takes an id. Any other counts from 1, which comes to the same if it is empty.
    if (id === NO_ID) {
      id = await subjects
        .register(version, { id: version.id, version: number })
        .catch((error) => (error instanceof Misconfigured ? subjects.register(version) : Promise.reject(error)));
    }
    if (id === version.id) continue;
    throw new Misconfigured(
      `The registry gave ${version.file} the id ${id}, and the topics need ${version.id}. It must be empty, or in ` +
        'IMPORT mode with that id free: see "Changing the registry" in docs/clusters.md.',
    );
  }
}
