import { execFileSync } from "node:child_process";
import avsc from "avsc";
import { expect, onTestFinished, test } from "vitest";
import { connectRegistry } from "../../infra/kafka/registry.ts";
import { packageFile } from "../../infra/runtime/package-root.ts";
import { readSettings } from "../../infra/runtime/settings/index.ts";
import { avroType, builtInRegistry, createCodec } from "../../schemas/codec.ts";
import { DETAILS_HEADER } from "../../schemas/item-record.ts";
import { createDecoder } from "../../services/library.ts";
import { startRegistry } from "../support/managed/registry.ts";

const membersOfAvsc = () =>
  [avsc.Type, ...Object.values<any>(avsc.types)].flatMap((type) =>
    [type, type.prototype].map(Object.getOwnPropertyDescriptors),
  );

const untouched = membersOfAvsc();

const TWENTY_MILLION = [...avsc.Type.forSchema("long").toBuffer(20_000_000)];
const framed = (id, ...body) => Buffer.from([0, 0, 0, 0, id, ...body]);
/** No text, and then the count of the categories. */
const absurdDetails = (id) => framed(id, 0, ...TWENTY_MILLION);

// In a process of its own, since an earlier file may have loaded freshet into this one.
test("loading freshet and decoding for the first time leave the program's own avsc as it was", () => {
  const script = `
    import assert from "node:assert";
    import avsc from "avsc";
    const membersOfAvsc = () =>
      [avsc.Type, ...Object.values(avsc.types)].flatMap((type) => [type, type.prototype].map(Object.getOwnPropertyDescriptors));
    const untouched = membersOfAvsc();
    const { createDecoder } = await import("freshet");
    await import("./dist/infra/kafka/registry.js");
    const bytes = Buffer.from(${JSON.stringify([...absurdDetails(builtInRegistry.ids.details)])});
    await assert.rejects(createDecoder().details({ "${DETAILS_HEADER}": bytes }), /longer than its bytes/);
    assert.deepStrictEqual(membersOfAvsc(), untouched);`;
  execFileSync(process.execPath, ["--input-type=module", "--eval", script], { cwd: packageFile("."), stdio: "pipe" });
});

test("the decoder refuses an absurd length, and leaves the program's own avsc as it was", async () => {
  const details = createDecoder().details({ [DETAILS_HEADER]: absurdDetails(builtInRegistry.ids.details) });
  await expect(details).rejects.toThrow("longer than its bytes");

  expect(membersOfAvsc()).toEqual(untouched);
  // Nulls take no bytes, so freshet's check would refuse this list.
  const nulls = avsc.Type.forSchema({ type: "array", items: "null" });
  expect(nulls.fromBuffer(nulls.toBuffer([null, null, null]))).toEqual([null, null, null]);
});

const READERS = {
  async "the decoder"(registryUrl) {
    const decoder = createDecoder({ registryUrl });
    return (bytes) => decoder.details({ [DETAILS_HEADER]: bytes });
  },
  async "the registry client"(url) {
    const codec = createCodec(await connectRegistry(readSettings({ SCHEMA_REGISTRY_URL: url }), async () => {}));
    return (bytes) => codec.decode("details", bytes);
  },
};

test.each(Object.keys(READERS))("%s checks the lists of a writer's own schema, even those it skips", async (name) => {
  const registry = await startRegistry();
  onTestFinished(registry.stop);
  const details: any = avroType("details").schema();
  const firstFields = [
    [],
    [{ name: "extra", type: { type: "array", items: "string" } }],
    [{ name: "extra", type: { type: "map", values: "string" } }],
  ];
  for (const [id, first] of firstFields.entries()) {
    const schema = JSON.stringify({ ...details, fields: [...first, ...details.fields] });
    registry.schemas.push({ subject: "theirs", id, schema });
  }
  const decode = await READERS[name](registry.url);

  const sound = { ...avroType("details").fromBuffer(Buffer.alloc(details.fields.length)), categories: ["tides"] };
  const oneEntry = avsc.Type.forSchema({ type: "map", values: "string" }).toBuffer({ a: "b" });
  expect(await decode(framed(2, ...oneEntry, ...avroType("details").toBuffer(sound)))).toEqual(sound);
  for (const bytes of [absurdDetails(0), framed(1, ...TWENTY_MILLION), framed(2, ...TWENTY_MILLION)]) {
    await expect(decode(bytes)).rejects.toThrow("longer than its bytes");
  }
  expect(membersOfAvsc()).toEqual(untouched);
});
