import type { MethodResponse } from "openapi-fetch";
import type { client } from "./client.ts";
import type { Paths } from "./generated.ts";

export type * from "./generated.ts";

export type Me = MethodResponse<typeof client, "get", "/api/v1/me">;
export type FullItem = MethodResponse<typeof client, "get", "/api/v1/items/{id}">;
export type Explanation = MethodResponse<typeof client, "get", "/api/v1/items/{id}/explanation">;
export type Kind = FullItem["kind"];
export type QueryOf<Path extends keyof Paths> = Paths[Path] extends { get: { parameters: { query?: infer Query } } }
  ? NonNullable<Query>
  : never;
