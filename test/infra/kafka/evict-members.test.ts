import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { openBus } from "../../../infra/kafka/bus.ts";
import { evictMembers } from "../../../infra/kafka/evict-members.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { spawnCli } from "../../support/cli.ts";
import { createSandbox } from "../../support/sandbox.ts";

test("a killed consumer is out of its group at once", async () => {
  const sandbox = await createSandbox();
  onTestFinished(sandbox.remove);
  const [settings, log] = [readSettings(sandbox.env), pino({ level: "silent" })];
  const bus = await openBus(settings, log);
  onTestFinished(bus.close);
  const sink = spawnCli(["serve", "sink"], sandbox.env);
  onTestFinished(async () => void (await sink.kill()));
  await expect.poll(() => bus.admin.members("sink")).toBe(1);

  await sink.kill();
  await evictMembers(settings, log);
  expect(await bus.admin.members("sink")).toBe(0);
});
