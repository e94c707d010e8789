import { Problem } from "./problem.ts";
import type { App } from "./routes.ts";

/** Bodies are JSON. Clients name a content type even when they send nothing, so that alone is no fault. */
export function parseBodiesAsJson(app: App): void {
  const parseJson = app.getDefaultJsonParser("error", "error");
  app.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, body, done) =>
    body === "" ? done(null) : parseJson(request, body, done),
  );
  app.addContentTypeParser("*", { parseAs: "buffer" }, ({ routeOptions }, body, done) => {
    const isWanted = body.length > 0 && routeOptions.schema?.body !== undefined;
    done(isWanted ? new Problem(415, "Send the body as JSON, with Content-Type: application/json.") : null);
  });
}

/** The routes of this scope get a Buffer, whatever type the client calls the body. */
export function takeBodiesAsBytes(app: App): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
}
