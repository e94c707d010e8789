import { writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { readRunning } from "../../../infra/local/state.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";
import { rss } from "../../support/web.ts";

const newFolder = temporaryFolders();
const preload = (code) => ({ nodeOptions: ["--import", `data:text/javascript,${encodeURIComponent(code)}`] });

async function start(args) {
  const sandbox = await createSandbox({ env: { FRESHET_LOG_LEVEL: "info" } });
  onTestFinished(sandbox.remove);
  const started = spawnCli(args, sandbox.env, { asInstalled: true });
  onTestFinished(async () => void (await started.kill()));
  return started;
}

test("a service that a signal stops says which", async () => {
  const service = await start(["serve", "grouper"]);
  await expect.poll(() => service.output.stderr).toContain("Started");
  expect(await service.kill("SIGHUP")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Stopping on SIGHUP"),
  });
});

test("a service goes on when no one reads its output", async () => {
  const folder = newFolder();
  const up = await start(["up", "--data", folder]);
  up.child.stdout.destroy();
  // The banner is printed straight after this is written.
  await expect.poll(() => up.child.exitCode ?? readRunning(folder) ?? null).not.toBeNull();
  await expect.poll(async () => (await fetch(`${readRunning(folder)!.httpUrl}/healthz`)).status).toBe(200);
  expect(await up.kill("SIGTERM")).toMatchObject({ code: 0, stderr: expect.stringContaining("Stopping on SIGTERM") });
});

test("a process that waits for what cannot happen fails, and says so", async () => {
  const neverListens = preload(
    "import { Server } from 'node:net'; Server.prototype.listen = function () { return this }",
  );
  expect(await runCli(["serve", "api"], {}, neverListens)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("can no longer happen"),
  });
});

test.each([
  ["nothing wrong", "", 0],
  ["a fault", "not a feed", 1],
])("a command that has met %s keeps that status when its reader leaves", async (_what, bad, code) => {
  const folder = newFolder();
  const files = [bad, rss([{ id: "a" }])].filter(Boolean).map((text, index) => {
    writeFileSync(`${folder}/${index}.xml`, text);
    return `${folder}/${index}.xml`;
  });
  const command = spawnCli(["normalize", ...files]);
  command.child.stdout.destroy();
  expect((await command.exited).code).toBe(code);
});

test("the installed command passes its arguments and its status through the shell untouched", async () => {
  const file = `${newFolder()}/a $HOME 'b' * .xml`;
  const normalize = () => runCli(["normalize", file], {}, { asInstalled: true });
  expect(await normalize()).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
  writeFileSync(file, rss([{ id: "a", title: "Read whole" }]));
  expect(await normalize()).toMatchObject({ code: 0, stdout: expect.stringContaining("Read whole"), stderr: "" });
});
