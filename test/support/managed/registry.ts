import { once } from "node:events";
import { createServer as createPlainServer } from "node:http";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";

/** A mock of the calls that a client makes to Confluent's registry. Its ids count up from `firstId`, and its user has no right to configs. */
export async function startRegistry({ firstId = 101, authorization = undefined as any, tls = undefined as any } = {}) {
  const schemas: { subject: string; schema: string; id: number; schemaType?: string }[] = [];
  const state = { readOnly: false, forbidden: (_id: number): boolean => false };

  function answer(method, path, body): [number, object] {
    const [, resource, name, more] = path.split("/");
    const known = schemas.find((each) => each.subject === name && each.schema === body.schema);
    const found = (entry): [number, object] =>
      entry ? [200, entry] : [404, { error_code: 40403, message: "Not found" }];
    const denied: [number, object] = [403, { error_code: 40301, message: "User is denied operation" }];
    if (resource === "config" || (resource === "schemas" && state.forbidden(Number(more)))) return denied;
    if (resource === "schemas") return found(schemas.find(({ id }) => id === Number(more)));
    if (method === "GET") return found(undefined);
    if (resource === "subjects" && !more) return found(known);
    if (state.readOnly) return denied;
    if (body.id) return [422, { error_code: 42205, message: `Subject ${name} is not in import mode` }];
    if (!known) schemas.push({ subject: name, schema: body.schema, id: firstId + schemas.length });
    return found(known ?? schemas.at(-1));
  }

  async function handle(request, response) {
    const body = JSON.parse((await text(request)) || "{}");
    const [status, result] =
      request.headers.authorization === authorization
        ? answer(request.method, request.url, body)
        : [401, { error_code: 401, message: "Unauthorized" }];
    response
      .writeHead(status, { "content-type": "application/vnd.schemaregistry.v1+json" })
      .end(JSON.stringify(result));
  }

  const server = (tls ? createServer(tls, handle) : createPlainServer(handle)).listen(0, "127.0.0.1");
  await once(server, "listening");
  function stop() {
    server.closeAllConnections();
    server.close();
  }
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as any).port}`, schemas, state, stop };
}
