import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { apiAt, startPipeline, until } from "../../../support/pipeline.ts";
import { tablesHolding } from "../../../support/tables.ts";

// No fetcher runs here, so none of these addresses is ever asked for.
let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

async function tenant(name) {
  const key = await pipeline.keyFor(name);
  const api = apiAt(`${pipeline.httpUrl}/api/v1`, key);
  const get = async (path) => (await api("GET", path)).body;
  async function confirm(id) {
    expect((await api("POST", `/imports/${id}/confirm`)).status).toBe(202);
    await until(async () => (await get(`/imports/${id}`)).status !== "importing");
    return get(`/imports/${id}`);
  }
  const cli = (args, input?) => runCli(["sources", ...args], { ...pipeline.env, FRESHET_API_KEY: key }, { input });
  return { api, get, confirm, cli };
}

const opml = (body) => `<?xml version="1.0"?><opml version="2.0"><body>${body}</body></opml>`;
const outline = (name, more = "") => `<outline text="${name}" xmlUrl="https://${more}example.com/${name}.xml"/>`;

test("a preview adds nothing, and confirming it adds, revives and recounts", async () => {
  const { api, get, confirm } = await tenant("lifecycle");
  const add = async (name) => (await api("POST", "/sources", { url: `https://example.com/${name}.xml` })).body.id;
  const [kept, removed] = [await add("kept"), await add("removed")];
  await api("DELETE", `/sources/${removed}`);

  const file = opml(`<outline text="Coast">${outline("tides", "jo:pw@")}${outline("kept")}</outline>
    <outline text="Sea">${outline("tides")}</outline>${outline("removed")}${outline("late")}<outline xmlUrl="nonsense"/>`);
  const preview = (await api("POST", "/imports", file)).body;
  expect(preview).toMatchObject({
    status: "preview_ready",
    total_items: 6,
    new_items: 3,
    existing_items: 1,
    duplicate_items: 1,
    invalid_items: 1,
  });
  expect((await get("/sources")).data).toHaveLength(1);

  const late = await add("late");
  expect(await confirm(preview.id)).toMatchObject({
    status: "completed",
    new_items: 2,
    imported_items: 2,
    existing_items: 2,
    failed_items: 0,
  });
  const items = (await get(`/imports/${preview.id}/items`)).data;
  expect(items.map(({ status, source_id }) => [status, source_id])).toEqual([
    ["imported", expect.any(Number)],
    ["existing", kept],
    ["duplicate", null],
    ["imported", removed],
    ["existing", late],
    ["invalid", null],
  ]);
  expect(await get(`/sources/${items[0].source_id}`)).toMatchObject({
    url: "https://example.com/tides.xml",
    title: "tides",
    tags: ["Coast", "Sea"],
    has_basic_auth: true,
  });
  expect((await confirm(preview.id)).imported_items).toBe(2);

  const stranger = await tenant("stranger");
  for (const [method, path] of [
    ["GET", ""],
    ["GET", "/items"],
    ["POST", "/confirm"],
  ]) {
    expect((await stranger.api(method, `/imports/${preview.id}${path}`)).status).toBe(404);
  }
});

test("a file that lists nothing usable fails validation, and cannot be confirmed", async () => {
  const { api, get } = await tenant("junk");
  for (const file of ["<html>Sign in</html>", "just some words"]) {
    const { status, body } = await api("POST", "/imports", file);
    expect(status).toBe(422);
    expect(await get(`/imports/${body.import_id}`)).toMatchObject({ status: "failed_validation", error: body.detail });
    expect((await api("POST", `/imports/${body.import_id}/confirm`)).status).toBe(409);
  }
});

test.each([
  ["utf16", Buffer.from(`\ufeff${opml(outline("café"))}`, "utf16le")],
  ["latin1", Buffer.from(opml(outline("café")).replace("?>", ' encoding="ISO-8859-1"?>'), "latin1")],
  ["list", Buffer.from("\ufeffexample.com/café.xml\r\n")],
])("a file is read in its own encoding: %s", async (name, file) => {
  const { api, get } = await tenant(name);
  const { id } = (await api("POST", "/imports", file)).body;
  expect((await get(`/imports/${id}/items`)).data).toMatchObject([{ url: "https://example.com/caf%C3%A9.xml" }]);
});

test("the command line imports several batches, and its export imports as the same sources", async () => {
  const [first, second] = [await tenant("first"), await tenant("second")];
  const outlines = Array.from({ length: 5200 }, (_, index) => outline(`f${index}`));
  const imported = await first.cli(
    ["import", "-"],
    opml(`<outline text="A &amp; B"><outline text="C">${outlines.join("")}</outline></outline>`),
  );
  expect(imported).toMatchObject({ code: 0, stdout: "5200 listed: 5200 added.\n" });

  const exported = (await first.cli(["export"])).stdout;
  const preview = await second.cli(["import", "-", "--preview", "--paused"], exported);
  const id = /sources confirm (\d+) --paused/.exec(preview.stdout)![1];
  expect(JSON.parse((await second.cli(["confirm", id, "--paused", "--json"])).stdout).imported_items).toBe(5200);
  expect((await second.get("/sources?limit=1")).data).toMatchObject([
    { state: "paused", tags: ["A & B", "C"], next_check_at: null },
  ]);
  expect((await second.get("/sources/export")) === exported).toBe(true);
});

test("the command line adds, edits, pauses, lists and removes, and goes on past a bad address", async () => {
  const { cli, get } = await tenant("by-hand");
  const added = await cli([
    "add",
    "nonsense",
    "https://example.com/a.xml",
    "--tag",
    "x",
    "--interval",
    "15m",
    "--header",
    "X-Key: a:b",
  ]);
  expect(added).toMatchObject({ code: 1, stderr: expect.stringContaining("nonsense: This is not a web address") });
  const id = /Added source (\d+)/.exec(added.stdout)![1];
  expect(await get(`/sources/${id}`)).toMatchObject({ tags: ["x"], interval_seconds: 900, header_names: ["X-Key"] });
  const edited = await cli([
    "edit",
    id,
    "--interval",
    "auto",
    "--no-header",
    "--map",
    "title=content.name",
    "--title",
    "Tides",
    "--json",
  ]);
  expect(JSON.parse(edited.stdout)).toMatchObject({
    tags: ["x"],
    interval_seconds: null,
    header_names: [],
    mapping: { title: "content.name" },
  });
  await cli(["pause", id]);
  expect((await cli([])).stdout).toMatch(/Tides +paused/);
  expect(JSON.parse((await cli(["export", "--json"])).stdout)).toMatchObject([{ title: "Tides" }]);
  expect((await cli(["import", "absent.opml"])).stderr).toBe("freshet: absent.opml: There is no such file.\n");
  expect((await cli(["remove", id])).stdout).toBe(`Removed source ${id}.\n`);
  expect((await get("/sources")).data).toEqual([]);
});

test.each([
  ["a token", "http://10.0.0.1/feed?token=hush-hush"],
  ["a password", "jo:hush-hush@10.0.0.1/feed"],
])("an import keeps nothing of %s in an address that it refuses", async (_, address) => {
  const { api } = await tenant("refused");
  expect((await api("POST", "/imports", address)).status).toBe(422);
  const mixed = await api("POST", "/imports", `${address}\nhttps://example.com/feed.xml`);
  expect(mixed.body).toMatchObject({ new_items: 1, invalid_items: 1 });
  expect(await tablesHolding(pipeline.db, "hush-hush")).toEqual([]);
});
