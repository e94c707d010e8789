import { afterAll, beforeAll, expect, test } from "vitest";
import { createDecoder } from "../../schemas/decoder.ts";
import { readTopic } from "../support/pipeline.ts";
import { example, expectEachChangeOnce, fillTopics, LONG_TEXT } from "./filled-topics.ts";

let pipeline;
let env;

beforeAll(async () => {
  ({ pipeline, env } = await fillTopics());
});
afterAll(() => pipeline.stop());

test("the package's decoder works with the registry and without it", async () => {
  const [, { value, headers }, withdrawal] = await readTopic(pipeline.bus, "items");
  for (const decoder of [createDecoder(), createDecoder({ registryUrl: env.SCHEMA_REGISTRY_URL })]) {
    expect(await decoder.decode("items", new Uint8Array(value))).toMatchObject({ title: "洪水 🌊" });
    expect(await decoder.details(headers)).toMatchObject({ text: LONG_TEXT });
    expect(await decoder.decode("items", withdrawal.value)).toBeNull();
    await expect(decoder.decode("items", Buffer.from("{}"))).rejects.toThrow("wire format");
  }
});

test("the TypeScript example", () =>
  expectEachChangeOnce(process.execPath, ["--import", "tsx", example("typescript/consume.ts")], env));
