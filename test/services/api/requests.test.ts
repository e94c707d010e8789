import { afterAll, beforeAll, expect, test } from "vitest";
import { startPipeline } from "../../support/pipeline.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

const typed = (type) => ({ headers: { "content-type": type } });

test.each(["application/json", "application/x-www-form-urlencoded"])(
  "a route that takes no body accepts an empty one sent as %s",
  async (type) => {
    const { paths } = (await pipeline.api("GET", "/openapi.json")).body;
    const answers = {};
    for (const [path, methods] of Object.entries<any>(paths)) {
      for (const method of ["post", "delete"]) {
        if (!path.includes("{id}") || !methods[method] || methods[method].requestBody) continue;
        const { status } = await pipeline.api(method.toUpperCase(), path.replace("{id}", "999"), "", typed(type));
        answers[`${method} ${path}`] = status;
      }
    }
    expect(answers).toHaveProperty(["post /api/v1/alerts/{id}/release"]);
    expect(Object.entries(answers).filter(([, status]) => status !== 404)).toEqual([]);
  },
);

test("a route that takes a body refuses a missing one, and one that is not JSON", async () => {
  const send = (body, type) => pipeline.api("POST", "/api/v1/rules", body, typed(type));
  expect(await send("", "application/json")).toMatchObject({ status: 400 });
  expect(await send("{", "application/json")).toMatchObject({ status: 400 });
  expect(await send('{"name": "Floods"}', "application/x-www-form-urlencoded")).toMatchObject({
    status: 415,
    body: { detail: expect.stringContaining("application/json") },
  });
});

test.each(["alerts?rule_id=", "deliveries?alert_id=&channel_id=", "dead-letters?source_id=", "notices?source_id="])(
  "an id that is left blank sets no limit in %s",
  async (list) => expect((await pipeline.api("GET", `/api/v1/${list}`)).status).toBe(200),
);
