import { afterAll, beforeAll, expect, test } from "vitest";
import { createKey, revokeKey } from "../../../db/keys/keys.ts";
import { openEvents } from "../../support/events.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

const open = (query = "", headers = {}, key = pipeline.key) =>
  openEvents(`${pipeline.httpUrl}/api/v1/events${query}`, key, headers);
const lines = (stream) => stream.changes().map(({ name, data }) => `${name} ${data.external_id}`);
async function put(...records) {
  await store(pipeline.db, records);
  pipeline.context.nudges.emit("changes-stored");
}

test("a stream starts now and gives each change as an event whose id is its number", async () => {
  const source = await insertSource(pipeline.db);
  await put(itemRecord(source, "earlier"));
  const stream = await open();
  const title = "Weir shut\n\nevent: forged";
  // No nudge, as when the sink is another process.
  await store(pipeline.db, [
    itemRecord(source, "a", { title }),
    itemRecord(source, "a"),
    itemRecord(source, "a", null),
  ]);
  await expect.poll(() => lines(stream)).toEqual(["created a", "revised a", "withdrawn a"]);
  const [ready, created, , withdrawn] = stream.events;
  expect(stream.response.headers.get("content-type")).toContain("text/event-stream");
  expect([ready.name, Number(created.id)]).toEqual(["ready", Number(ready.id) + 1]);
  expect(created.data).toMatchObject({ seq: Number(created.id), origin: "live", revision: 1, item: { title } });
  expect(withdrawn.data).toMatchObject({ item: null, item_id: created.data.item_id, revision: 3 });
  await stream.close();
});

test("a client that keeps reconnecting while several writers commit sees each change once, in order", async () => {
  const source = await insertSource(pipeline.db);
  let stream = await open(`?source_id=${source}&after=0`);
  const writers = [0, 1, 2].map(async (writer) => {
    for (let batch = 0; batch < 20; batch++) {
      await put(...Array.from({ length: 50 }, (_, index) => itemRecord(source, `${writer}-${batch}-${index}`)));
    }
  });
  const seen: any[] = [];
  while (seen.length < 3000) {
    await until(() => stream.changes().length > 0, { everyMs: 5 });
    await stream.close();
    seen.push(...stream.changes().slice(0, 170));
    stream = await open(`?source_id=${source}&after=0`, { "last-event-id": seen.at(-1).id });
  }
  await Promise.all([...writers, stream.close()]);
  expect(seen.map(({ id }) => id - seen[0].id)).toEqual([...Array(3000).keys()]);
});

test("a stream shows only its tenant's sources, narrowed by source or tag, with details on request", async () => {
  const [tagged, plain] = [await insertSource(pipeline.db, { tags: ["Rivers"] }), await insertSource(pipeline.db)];
  const foreign = await insertSource(pipeline.db, { tenant: "other", tags: ["rivers"] });
  const streams = [
    await open(),
    await open("?tag=rivers&details=true"),
    await open(`?source_id=${foreign}&source_id=${plain}`),
  ];
  await put(
    itemRecord(foreign, "f"),
    itemRecord(plain, "p"),
    itemRecord(tagged, "t", { details: { text: "All of it" } }),
  );
  await expect.poll(() => streams.map(lines)).toEqual([["created p", "created t"], ["created t"], ["created p"]]);
  expect(streams[0]!.changes()[1].data).not.toHaveProperty("details");
  expect(streams[1]!.changes()[0].data.details.text).toBe("All of it");
  await Promise.all(streams.map((stream) => stream.close()));
});

test("an id that cannot be resumed from is refused", async () => {
  const resume = (id) => pipeline.api("GET", "/api/v1/events", undefined, { headers: { "last-event-id": id } });
  expect(await resume("yesterday")).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining("last-event-id") },
  });
  expect((await resume("99999999")).status).toBe(409);
});

test("revoking a key ends its stream", async () => {
  const source = await insertSource(pipeline.db);
  const { id, key } = await createKey(pipeline.db, { tenant: "default", role: "read" });
  const stream = await open("", {}, key);
  await revokeKey(pipeline.db, id);
  let outcome;
  stream.ended.then((how) => (outcome = how));
  await until(() => put(itemRecord(source, `${Date.now()}`)).then(() => outcome), { everyMs: 200 });
  expect(outcome).toBe("ended");
});

test("stopping the API ends streams cleanly", async () => {
  const second = await startPipeline({ services: ["api"], sandbox: pipeline.sandbox });
  const stream = await openEvents(`${second.httpUrl}/api/v1/events`, second.key);
  await second.stop();
  expect(await stream.ended).toBe("ended");
});

test("the OpenAPI document describes the events", async () => {
  const { body } = await pipeline.api("GET", "/openapi.json");
  expect(body.paths["/api/v1/events"].get.responses[200].content).toHaveProperty(["text/event-stream"]);
  expect(body.components.schemas.ChangeEvent.properties).toHaveProperty("seq");
});
