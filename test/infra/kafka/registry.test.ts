import avsc from "avsc";
import { expect, onTestFinished, test } from "vitest";
import { connectRegistry } from "../../../infra/kafka/registry.ts";
import { sortError } from "../../../infra/runtime/errors.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { currentVersion, schemaText } from "../../../schemas/catalog.ts";
import { createCodec } from "../../../schemas/codec.ts";
import { startRegistry } from "../../support/managed/registry.ts";

async function setUp() {
  const registry = await startRegistry();
  onTestFinished(registry.stop);
  const codec = createCodec(await connectRegistry(readSettings({ SCHEMA_REGISTRY_URL: registry.url }), async () => {}));
  const decode = (id, body = Buffer.alloc(0)) =>
    codec.decode("item", Buffer.concat([Buffer.from([0, 0, 0, 0, id]), body]));
  const outcomeOf = (id) => decode(id).catch((error) => `${sortError(error)}: ${error.message}`);
  return { registry, decode, outcomeOf };
}

test("another team's schema is its record's fault, unless the registry fails for freshet's own too", async () => {
  const { registry, outcomeOf } = await setUp();
  registry.schemas.push(
    { subject: "theirs", id: 1, schemaType: "JSON", schema: '{"type": "object"}' },
    { subject: "theirs", id: 2, schemaType: "JSON", schema: '{"$schema": "urn:unknown"}' },
    { subject: "theirs", id: 3, schema: '{"type": "no such type"}' },
  );
  registry.state.forbidden = (id) => id === 4;
  for (const id of [1, 2, 3, 4])
    expect(await outcomeOf(id)).toMatch(`dead-letter: The schema with id ${id} cannot be used`);
  expect(await outcomeOf(5)).toMatch("dead-letter: The schema registry has no schema with id 5");

  registry.state.forbidden = () => true;
  expect(await outcomeOf(4)).toMatch("stop: The schema registry refused: User is denied");
  registry.stop();
  expect(await outcomeOf(4)).toMatch("retry: The schema registry is unavailable");
});

test("an item is read although its writer's schema has a default that only Java's Avro allows", async () => {
  const { registry, decode } = await setUp();
  const schema = JSON.parse(schemaText(currentVersion("item")));
  const title = Object.assign(schema.fields[2], { type: ["string", "null"], default: undefined });
  const item = { source_id: 1, external_id: "a", title: "Flood", kind: "post" };
  const body = avsc.Type.forSchema(schema).toBuffer(item);
  title.default = null;
  registry.schemas.push({ subject: "theirs", id: 1, schema: JSON.stringify(schema) });
  expect(await decode(1, body)).toMatchObject(item);
});
