import type { AddressInfo } from "node:net";
import rateLimit from "@fastify/rate-limit";
import Fastify, { type FastifyBaseLogger } from "fastify";
import { serializerCompiler, type ZodTypeProvider } from "fastify-type-provider-zod";
import { Misconfigured, messageOf } from "../../infra/runtime/errors.ts";
import type { Service } from "../../infra/runtime/service.ts";
import { DEFAULT_PORT } from "../../infra/runtime/settings/core.ts";
import type { Context } from "../runtime/context.ts";
import { authorizer } from "./access.ts";
import { parseBodiesAsJson } from "./bodies.ts";
import { shareFairly, USUAL_BODY_BYTES } from "./fairness.ts";
import { describeRoutes } from "./openapi.ts";
import { answerWithProblem, compileValidator, Problem } from "./problem.ts";
import type { App, Routes } from "./routes.ts";

export interface HttpService extends Service {
  url: string;
}

export interface HttpContext extends Context {
  /** What has answered on the port so far. */
  portHolder?: Service | undefined;
}

/** A search is in the address, where a character takes up to nine bytes, and a browser repeats that in Referer. */
const HEADER_LIMIT_BYTES = 256 * 1024;
const CLOSE_GRACE_MS = 1500;

async function buildApp(context: Context, routeSets: Routes[]): Promise<App> {
  const loggerInstance: FastifyBaseLogger = context.log.child(
    {},
    { level: context.log.levelVal > 40 ? context.log.level : "warn" },
  );
  const app = Fastify({
    loggerInstance,
    http: { maxHeaderSize: HEADER_LIMIT_BYTES },
    bodyLimit: USUAL_BODY_BYTES,
    requestTimeout: 120_000,
    frameworkErrors: answerWithProblem,
  }).withTypeProvider<ZodTypeProvider>();
  parseBodiesAsJson(app);
  app.setValidatorCompiler(compileValidator);
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler(answerWithProblem);
  app.setNotFoundHandler(() => {
    throw new Problem(404, "There is no such route. /openapi.json lists them.");
  });
  app.decorateRequest("caller");
  app.addHook("onRequest", async (_request, reply) => {
    reply.header("x-content-type-options", "nosniff");
  });
  await app.register(rateLimit, {
    max: context.settings.FRESHET_API_RATE,
    timeWindow: 1000,
    keyGenerator: (request) => request.caller?.keyId ?? request.ip,
  });
  app.addHook("onRequest", authorizer(app, context.db));
  shareFairly(app);
  await describeRoutes(app);
  for (const routes of routeSets) await app.register(async (scope: App) => routes(scope, context));
  return app;
}

export async function startHttp(context: HttpContext, routeSets: Routes[]): Promise<HttpService> {
  const { FRESHET_HOST: host, FRESHET_PORT: port = DEFAULT_PORT } = context.settings;
  const app = await buildApp(context, routeSets);
  await app.ready();
  await context.portHolder?.stop();
  await app.listen({ host, port }).catch((error) => {
    throw new Misconfigured(
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Check FRESHET_HOST and FRESHET_PORT.`,
    );
  });
  const bound = app.server.address() as AddressInfo;
  const address = ["0.0.0.0", "::"].includes(bound.address) ? "127.0.0.1" : bound.address;
  return {
    url: `http://${address.includes(":") ? `[${address}]` : address}:${bound.port}`,
    async stop() {
      const cutOff = setTimeout(() => app.server.closeAllConnections(), CLOSE_GRACE_MS);
      await app.close();
      clearTimeout(cutOff);
    },
  };
}
