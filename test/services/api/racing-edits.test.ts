import { afterAll, beforeAll, expect, test } from "vitest";
import { startPipeline } from "../../support/pipeline.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

const call = (method, path, body?) => pipeline.api(method, `/api/v1${path}`, body);
const eight = [1, 2, 3, 4, 5, 6, 7, 8];

const THINGS = [
  { list: "/sources", field: "title", made: { type: "external", title: "Old" } },
  { list: "/rules", field: "name", made: { name: "Old", include_keywords: ["flood"] } },
  { list: "/channels", field: "name", made: { name: "Old", type: "webhook", url: "http://127.0.0.1:1/hook" } },
];

test.each(THINGS)("of edits to $list that expect one value, only one is saved", async ({ list, field, made }) => {
  const path = `${list}/${(await call("POST", list, made)).body.id}`;
  const edit = (value, expected = { [field]: "Old" }) => call("PATCH", path, { [field]: value, expected });
  const answers = await Promise.all(eight.map((number) => edit(`New ${number}`)));
  const saved = (await call("GET", path)).body[field];
  expect(answers.filter(({ status }) => status !== 409).map(({ body }) => body[field])).toEqual([saved]);

  expect((await edit("Late")).body).toMatchObject({ status: 409, current: { [field]: saved } });
  expect((await edit(saved)).status).toBe(200);
  for (const hidden of ["tenant_id", "config_sealed", "url_sealed"]) {
    expect((await edit("Late", { [hidden]: "" })).body.detail).toBe(`expected.${hidden} is not a field that is shown.`);
  }
});

test("of edits to a quota that expect one value, only one is saved", async () => {
  const edit = (sources) => call("PATCH", "/quotas", { limits: { sources }, expected: { sources: null } });
  const answers = await Promise.all(eight.map((number) => edit(1000 + number)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409, 409, 409, 409]);
});

test("adding a source again with a tag loses none that is given to it meanwhile", async () => {
  const source = { url: "http://127.0.0.1:1/feed.xml", discover: false };
  const { id } = (await call("POST", "/sources", source)).body;
  await Promise.all(
    eight.flatMap((number) => [
      call("POST", "/sources", { ...source, tags: [`added ${number}`] }),
      call("POST", "/sources/edit", { where: { ids: [id] }, add_tags: [`edited ${number}`] }),
    ]),
  );
  expect((await call("GET", `/sources/${id}`)).body.tags).toHaveLength(16);
});
