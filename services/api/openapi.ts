import swagger from "@fastify/swagger";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import { VERSION } from "../../infra/runtime/package-root.ts";
import { accessFor } from "./access.ts";
import { operationIdOf } from "./operation-id.ts";
import { problemSchema } from "./problem.ts";
import type { App } from "./routes.ts";

const PROBLEM_RESPONSE = {
  description: "An error.",
  content: { "application/problem+json": { schema: problemSchema } },
};

/** Must come before the routes that it describes. */
export async function describeRoutes(app: App): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "freshet", version: VERSION },
      components: { securitySchemes: { apiKey: { type: "http", scheme: "bearer" } } },
    },
    transform(input) {
      const access = accessFor(input.route.method, input.route.config?.access);
      const response = { default: PROBLEM_RESPONSE, ...(input.schema?.response as object | undefined) };
      const security = access === "public" ? [] : [{ apiKey: [access] }];
      return jsonSchemaTransform({
        ...input,
        schema: { operationId: operationIdOf(input.route.method, input.url), ...input.schema, security, response },
      });
    },
    transformObject: jsonSchemaTransformObject,
  });
  app.get("/openapi.json", { config: { access: "public" }, schema: { hide: true } }, async () => app.swagger());
}
