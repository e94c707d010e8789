import { SchemaRegistry } from "@kafkajs/confluent-schema-registry";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectRegistry } from "../../../infra/kafka/registry.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { builtInRegistry } from "../../../schemas/codec.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { itemRecord } from "../../support/records.ts";

let pipeline;
let host;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
  host = `${pipeline.httpUrl}/registry`;
});
afterAll(() => pipeline.stop());

test("a registry client finds the item's schema and decodes with it", async () => {
  const client = new SchemaRegistry({ host });
  const { item } = itemRecord(1, "a", { title: "Weir shut" }).entry;
  expect(await client.getLatestSchemaId(`${pipeline.bus.topicName("items")}-value`)).toBe(1);
  expect({ ...(await client.decode(pipeline.bus.codec.encode("item", item))) }).toEqual(item);
});

test("registering freshet's schemas gives their fixed ids", async () => {
  const registry = await connectRegistry(readSettings({ ...pipeline.env, SCHEMA_REGISTRY_URL: host }));
  expect(registry.ids).toEqual(builtInRegistry.ids);
  expect(await registry.lookUp(999)).toBeUndefined();
});

test.each([
  ["GET", "/schemas/ids/999", undefined, 404, 40403],
  ["GET", "/subjects/other/versions", undefined, 404, 40401],
  ["GET", "/subjects/ITEMS/versions/9", undefined, 404, 40402],
  ["GET", "/associations/resources/-/items", undefined, 404, 404],
  ["POST", "/subjects/ITEMS/versions", { schema: '"string"' }, 422, 42205],
  ["POST", "/subjects/ITEMS", { schema: "{" }, 422, 42201],
])("%s %s is refused in Confluent's words", async (method, path, body, status, error_code) => {
  const address = `/registry${path.replace("ITEMS", `${pipeline.bus.topicName("items")}-value`)}`;
  expect(await pipeline.api(method, address, body, { key: null })).toMatchObject({ status, body: { error_code } });
});

test("a schema whose defaults double at each level, or that is too large, is refused at once", async () => {
  let schema: object = { type: "record", name: "R0", fields: [] };
  for (let level = 1; level <= 60; level++) {
    const fields = [schema, `R${level - 1}`].map((type, index) => ({ name: `f${index}`, type, default: {} }));
    schema = { type: "record", name: `R${level}`, fields };
  }
  const address = `/registry/subjects/${pipeline.bus.topicName("items")}-value/versions`;
  const register = (text) => pipeline.api("POST", address, { schema: text }, { key: null });
  expect(await register(JSON.stringify(schema))).toMatchObject({ status: 422, body: { error_code: 42205 } });
  expect(await register(" ".repeat(70_000))).toMatchObject({ status: 413 });
});
