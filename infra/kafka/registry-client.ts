import { Agent } from "node:https";
import type { SchemaRegistry as ConfluentClient } from "@kafkajs/confluent-schema-registry";
import type avsc from "avsc";
import { boundLists } from "../../schemas/avro-bounds.ts";
import { Misconfigured, messageOf, Unavailable } from "../runtime/errors.ts";
import type { Settings } from "../runtime/settings/index.ts";
import { isTlsRefusal, secureContextFor } from "./tls.ts";

type Call<Request, Answer> = (request: Request) => Promise<{ data(): Answer }>;

/** The client's single requests. Its own `register` also reads and writes the subject's config, which needs more rights. */
export interface RegistryApi {
  Schema: { find: Call<{ id: number }, { schema?: unknown }> };
  Subject: {
    registered: Call<{ subject: string; body: object }, { id: number }>;
    register: Call<{ subject: string; body: object }, { id: number }>;
  };
}

const TIMEOUT_MS = 10_000;

/** Undefined for an error that is not the outcome of a request. */
export const statusOf = (error: unknown) => (error as { status?: number }).status;

export function sortRegistryError(error: unknown): Error {
  if (error instanceof Misconfigured) return error;
  const status = statusOf(error) ?? 0;
  const message = messageOf(error).replace(/^freshet - /, "");
  // The client reports a failed connection as status 400.
  const isRefusal = status > 400 && status < 500 && status !== 408 && status !== 429;
  return isRefusal || isTlsRefusal(message)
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

/** A writer's defaults play no part in reading, and Java's Avro allows some that avsc refuses. */
function writerTypeHook(schema: avsc.Schema, options: avsc.ForSchemaOptions): avsc.Type | undefined {
  for (const field of (schema as { fields?: { default?: unknown }[] }).fields ?? []) delete field.default;
  return boundLists(schema, options);
}

export async function openRegistryClient(settings: Settings, url: string) {
  // It loads Protobuf and JSON Schema support as well, which most runs never need to wait for.
  const confluent = await import("@kafkajs/confluent-schema-registry");
  const client = new confluent.SchemaRegistry(clientOptions(settings, url), {
    [confluent.SchemaType.AVRO]: { typeHook: writerTypeHook },
  });
  return { client, api: (client as unknown as { api: RegistryApi }).api };
}
