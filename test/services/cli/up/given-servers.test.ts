import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createApiClient } from "../../../../services/cli/api-client.ts";
import { shellWord } from "../../../../services/cli/commands/up/banner.ts";
import { runCli } from "../../../support/cli.ts";
import { createSandbox } from "../../../support/sandbox.ts";
import { temporaryFolders } from "../../../support/temporary-folder.ts";
import { startUp } from "../../../support/up.ts";
import { rss, startFeedServer, startReceiver } from "../../../support/web.ts";

const newFolder = temporaryFolders();

async function sandboxEnv(options = {}) {
  const sandbox = await createSandbox(options);
  onTestFinished(sandbox.remove);
  return sandbox.env;
}

test("with servers named, up starts none, prints no secret of the user's, and adds what it is given", async () => {
  const env = await sandboxEnv({ env: { FRESHET_ALLOW_PRIVATE: "" } });
  const [folder, typed, other] = [newFolder(), await startFeedServer(), await startFeedServer()];
  for (const server of [typed, other]) onTestFinished(server.stop);
  const outlines = [typed.set("/b.xml", rss([{ id: "b" }])), other.set("/c.xml", rss([{ id: "c" }]))];
  const opml = join(folder, "my feeds.opml");
  writeFileSync(opml, `<opml><body>${outlines.map((url) => `<outline xmlUrl="${url}"/>`).join("")}</body></opml>`);
  const page = typed.set("/page", "<html><body>No feed here</body></html>");

  const up = await startUp(folder, [page, typed.set("/a.xml", rss([{ id: "a" }])), opml], env);
  const ids = async () => (await up.api.list<any>("/items")).map((item) => item.external_id).sort();
  await expect.poll(ids).toEqual(["a", "b"]);
  // An address inside a file was not typed, so it is not trusted.
  await expect.poll(() => up.output.stdout).toContain(`1 added, 0 already there, 1 left out.\n  ${outlines[1]}`);
  expect(up.output.stderr).toContain(`Could not add ${page}`);
  expect(up.output.stdout).not.toContain(env.BOOTSTRAP_API_KEY);
  expect(up.output.stdout).not.toContain(`:${new URL(env.DATABASE_URL).password}@`);
  expect(readdirSync(folder).filter((name) => /kafka|postgres/.test(name))).toEqual([]);
});

test("a revoked key is replaced, and secrets stay readable when the user brings a master key", async () => {
  const env = await sandboxEnv({ env: { BOOTSTRAP_API_KEY: "", TENANT_SECRETS_MASTER_KEY: "" } });
  const [folder, receiver] = [newFolder(), await startReceiver()];
  onTestFinished(receiver.stop);
  const first = await startUp(folder, [], env);
  const channel = await first.api.post<any>("/channels", { type: "webhook", url: receiver.url });
  const [key] = await first.api.list<any>("/keys");
  const another = await first.api.post<any>("/keys", { role: "operator" });
  await createApiClient({ url: first.httpUrl, key: another.key }).delete(`/keys/${key.id}`);
  await first.kill("SIGINT");

  const second = await startUp(folder, [], { ...env, TENANT_SECRETS_MASTER_KEY: "k".repeat(32) });
  expect(second.apiKey).not.toBe(first.apiKey);
  await second.api.post(`/channels/${channel.id}/test`);
  await expect.poll(() => receiver.received).toHaveLength(1);
});

test("a database that is not its own is not migrated", async () => {
  const { code, stderr } = await runCli(["up", "--data", newFolder()], await sandboxEnv({ migrated: false }));
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("Run `freshet migrate`") });
});

test("a mistake is reported before any server starts", async () => {
  const busy = await startFeedServer();
  onTestFinished(busy.stop);
  const mistakes: [string[], object, string][] = [
    [["feeds.opml"], {}, "There is no file feeds.opml"],
    [["nonsense"], {}, "not a web address"],
    [["--demo", busy.url], {}, "--demo has feeds of its own"],
    [["--port", String(busy.port)], {}, `Port ${busy.port} on 127.0.0.1 is taken`],
    [[], { BOOTSTRAP_API_KEY: "short" }, "BOOTSTRAP_API_KEY: expected 32 characters"],
  ];
  for (const [args, env, message] of mistakes) {
    const folder = newFolder();
    const { code, stderr } = await runCli(["up", "--data", folder, ...args], env);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
    expect(readdirSync(folder)).not.toContain("kafka");
  }
});

test("a shell reads the banner's words back unchanged", () => {
  const words = ["/a b/it's", "$HOME `x` *", "plain/path.js", "東京"];
  const script = `printf '%s\\n' ${words.map(shellWord).join(" ")}`;
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" }).trimEnd().split("\n")).toEqual(words);
});
