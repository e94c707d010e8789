// The part of Confluent's REST API that clients need, served from the fixed catalog. It stores nothing: registering a
// schema succeeds when the subject already has it.
import avsc from "avsc";
import type { FastifyRequest } from "fastify";
import { CATALOG, type SchemaVersion, schemaText } from "../../../../schemas/catalog.ts";
import type { Routes } from "../../routes.ts";

const MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
// These routes take no key, and a schema is compiled to be compared.
const BODY_LIMIT_BYTES = 64 * 1024;

type Request = FastifyRequest<{ Params: { id: string; subject: string; version: string }; Body: { schema?: string } }>;

class RegistryError extends Error {
  readonly errorCode: number;

  constructor(errorCode: number, message: string) {
    super(message);
    this.errorCode = errorCode;
  }
}

function refuse(errorCode: number, message: string): never {
  throw new RegistryError(errorCode, message);
}

// avsc builds each default in full, and those of records nested in pairs double at every level.
const withoutDefaults = (name: string, value: unknown) => (name === "default" ? undefined : value);

/** Avro's parsing canonical form, which ignores docs, defaults and layout. */
function canonical(schema: string | undefined): string {
  try {
    return JSON.stringify(avsc.Type.forSchema(JSON.parse(schema ?? "", withoutDefaults)).schema());
  } catch {
    return refuse(42201, "The schema is not valid Avro.");
  }
}

export const registryRoutes: Routes = (app, { settings }) => {
  // Records then carry the other registry's ids, and these would decode them wrongly.
  if (settings.SCHEMA_REGISTRY_URL) return;

  const subjectOf = (version: SchemaVersion) => settings.FRESHET_TOPIC_PREFIX + version.subject;
  const versionsOf = (subject: string) => {
    const versions = CATALOG.filter((version) => subjectOf(version) === subject);
    if (versions.length === 0) refuse(40401, "Subject not found.");
    return versions.map((version, index) => ({
      subject,
      version: index + 1,
      id: version.id,
      schema: schemaText(version),
    }));
  };
  const withId = ({ params }: Request) =>
    CATALOG.find(({ id }) => id === Number(params.id)) ?? refuse(40403, "Schema not found.");
  const numbered = ({ params: { subject, version } }: Request) =>
    versionsOf(subject).find((entry, index, all) =>
      version === "latest" || version === "-1" ? index === all.length - 1 : entry.version === Number(version),
    ) ?? refuse(40402, "Version not found.");
  const equal = ({ params, body }: Request) =>
    versionsOf(params.subject).findLast(({ schema }) => canonical(schema) === canonical(body?.schema));

  const answers: Record<string, (request: Request) => unknown> = {
    "GET /schemas/types": () => ["AVRO"],
    "GET /schemas/ids/:id": (request) => ({ schema: schemaText(withId(request)) }),
    "GET /schemas/ids/:id/versions": (request) =>
      versionsOf(subjectOf(withId(request)))
        .filter(({ id }) => id === Number(request.params.id))
        .map(({ subject, version }) => ({ subject, version })),
    "GET /subjects": () => [...new Set(CATALOG.map(subjectOf))],
    "GET /subjects/:subject/versions": ({ params }) => versionsOf(params.subject).map(({ version }) => version),
    "GET /subjects/:subject/versions/:version": numbered,
    "GET /subjects/:subject/versions/:version/schema": (request) => JSON.parse(numbered(request).schema),
    "POST /subjects/:subject": (request) => equal(request) ?? refuse(40403, "Schema not found."),
    "POST /subjects/:subject/versions": (request) =>
      equal(request) ??
      refuse(42205, "This registry holds only freshet's own schemas. Use the subject's latest version."),
    "GET /config": () => ({ compatibilityLevel: "BACKWARD" }),
    "GET /config/:subject": () => ({ compatibilityLevel: "BACKWARD" }),
    "GET /*": () => refuse(404, "Not found."),
  };

  app.addContentTypeParser(
    /^application\/vnd\.schemaregistry/,
    { parseAs: "string" },
    app.getDefaultJsonParser("error", "error"),
  );
  app.setErrorHandler((error, _request, reply) => {
    if (!(error instanceof RegistryError)) throw error;
    const status = Number(String(error.errorCode).slice(0, 3));
    return reply
      .code(status)
      .type(MEDIA_TYPE)
      .send(JSON.stringify({ error_code: error.errorCode, message: error.message }));
  });
  for (const [route, answer] of Object.entries(answers)) {
    const [method = "", path] = route.split(" ");
    app.route({
      method,
      url: `/registry${path}`,
      bodyLimit: BODY_LIMIT_BYTES,
      config: { access: "public" },
      schema: { hide: true },
      handler: async (request, reply) => reply.type(MEDIA_TYPE).send(JSON.stringify(answer(request as Request))),
    });
  }
};
