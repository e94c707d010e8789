import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { startPipeline } from "../../../support/pipeline.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

/** Two feeds on one site, one on another, and an external source. */
async function tenant(name) {
  const key = await pipeline.keyFor(name);
  const call = async (method, path, body?) => (await pipeline.api(method, `/api/v1${path}`, body, { key })).body;
  const ids: number[] = [];
  for (const source of [
    { url: "https://a.example/1.xml", tags: ["Coast", "news"] },
    { url: "https://a.example/2.xml", tags: ["coast"] },
    { url: "https://b.example/3.xml", tags: ["news"] },
    { type: "external", title: "Gauges" },
  ]) {
    ids.push((await call("POST", "/sources", source)).id);
  }
  return {
    ids,
    call,
    edit: (body) => call("POST", "/sources/edit", body),
    each: async (field) => (await call("GET", "/sources")).data.map((source) => source[field]),
    cli: (line) => runCli(line.split(" "), { ...pipeline.env, FRESHET_API_KEY: key }),
  };
}

test("a list or a filter chooses the sources to edit, and a fault in any changes none", async () => {
  const [{ ids, call, edit, each }, other] = [await tenant("edits"), await tenant("bystander")];
  expect(await edit({ where: { tag: "COAST" }, set: { interval_seconds: 60, headers: { "X-Key": "k" } } })).toEqual({
    count: 2,
    ids: ids.slice(0, 2),
  });
  expect(await each("header_names")).toEqual([["X-Key"], ["X-Key"], [], []]);
  await edit({ where: { ids: ids.slice(1), q: "a.example" }, set: { state: "paused" } });
  expect((await edit({ where: { condition: "paused" }, set: { state: "active" }, dry_run: true })).count).toBe(1);
  expect(await each("state")).toEqual(["active", "paused", "active", "active"]);

  await pipeline.db.query("UPDATE source_polls SET retired = 'Gone', due_at = NULL WHERE source_id = $1", [ids[2]]);
  await edit({ where: { all: true }, add_tags: ["coast"], remove_tags: ["NEWS"] });
  expect(await each("tags")).toEqual([["Coast"], ["coast"], ["coast"], ["coast"]]);
  expect((await edit({ where: { health: "gone" }, set: { state: "active" } })).ids).toEqual([ids[2]]);
  expect(await each("health")).not.toContain("gone");

  const before = await each("tags");
  const fifty = Array.from({ length: 50 }, (_, index) => `t${index}`);
  for (const [body, detail] of [
    [{ where: {} }, '"all": true'],
    [{ where: { q: " " } }, "where.q"],
    [{ where: { ids: [ids[0], other.ids[0]] } }, `There is no source ${other.ids[0]}`],
    [{ where: { all: true }, set: { interval_seconds: 5 } }, `source ${ids[3]} is external`],
    [{ where: { type: "feed" }, set: { headers: { a: "b" } } }, "a.example and b.example"],
    [{ where: { all: true }, add_tags: fifty }, "more than 50 tags"],
  ] as any) {
    expect((await edit({ add_tags: ["stray"], ...body })).detail).toContain(detail);
  }
  const again = await call("POST", "/sources", { url: "https://a.example/1.xml", tags: fifty });
  expect(again.detail).toContain("more than 50 tags");
  expect(await each("tags")).toEqual(before);
  expect((await call("POST", "/sources/remove", { where: { ids: [] } })).count).toBe(0);
  expect(await other.each("interval_seconds")).toEqual([null, null, null, null]);
});

test("rules follow a renamed tag, and two tags are joined only when asked", async () => {
  const [{ call, each, cli }, other] = [await tenant("tags"), await tenant("onlooker")];
  const { id } = await call("POST", "/rules", { name: "Dams", query: "dam", tags: ["COAST", "hills"] });
  expect((await cli("tags rename coast Shore")).stdout).toBe('Renamed "coast" to "Shore" on 2 sources and 1 rule.\n');
  expect((await call("GET", `/rules/${id}`)).tags).toEqual(["Shore", "hills"]);
  expect((await call("GET", "/tags")).data).toEqual([
    { name: "hills", sources: 0, rules: 1 },
    { name: "news", sources: 2, rules: 0 },
    { name: "Shore", sources: 2, rules: 1 },
  ]);
  expect((await call("POST", "/tags/rename", { from: "coast", to: "x" })).status).toBe(404);
  expect((await call("POST", "/tags/rename", { from: "shore", to: "news" })).status).toBe(409);
  await call("POST", "/tags/rename", { from: "shore", to: "news", merge: true });
  expect(await each("tags")).toEqual([["news"], ["news"], ["news"], []]);
  expect((await other.each("tags"))[1]).toEqual(["coast"]);
});

test("the command line takes filters, and asks before it removes by one", async () => {
  const { ids, each, cli } = await tenant("commands");
  expect((await cli("sources pause --tag news")).stdout).toBe(`Paused 2 sources: ${ids[0]}, ${ids[2]}.\n`);
  await cli("sources edit --state paused --add-tag old");
  expect((await cli("sources remove --tagged old")).stderr).toContain("2 sources, with any secrets. Add --yes");
  expect((await cli("sources remove")).code).toBe(1);
  await cli("sources remove --tagged old --yes");
  expect(await each("id")).toEqual([ids[1], ids[3]]);
});
