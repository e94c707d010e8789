import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { NTFY_TOKEN, startMockServices } from "../../support/channels/services.ts";
import { BOT_TOKEN } from "../../support/channels/telegram.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { newTenant } from "../notifier/tenant.ts";

let mocks;
let pipeline;
let tenant;
let env;

beforeAll(async () => {
  mocks = await startMockServices({ paced: false });
  pipeline = await startPipeline({ services: ["api", "notifier"], env: { ...mocks.env, FRESHET_RETRY_SECONDS: "0" } });
});
afterAll(async () => {
  await pipeline.stop();
  await mocks.close();
});
beforeEach(async () => {
  tenant = await newTenant(pipeline);
  env = { FRESHET_API_URL: pipeline.httpUrl, FRESHET_API_KEY: tenant.key };
});

const freshet = (line: string, input?: string) => runCli(line.split(" "), env, { input });

it("given only a Telegram token, waits for the first message to the bot and sends a test to that chat", async () => {
  const adding = spawnCli(["channels", "add", "telegram", "-", "--digest", "--wait", "60"], env, {
    input: `${BOT_TOKEN}\n`,
  });
  await until(() => adding.output.stderr.includes("https://t.me/weir_bot"));
  mocks.telegram.updates.push({ message: { chat: { id: 77, first_name: "Ann" } } });
  expect(await adding.exited).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("The test message got through"),
  });
  expect(mocks.telegram.shown).toMatchObject([{ chat: "77" }]);
  expect((await freshet("channels list")).stdout).toMatch(/telegram, 10 min digest +chat 77 +active/);
});

it("explains a test message that fails", async () => {
  const { code, stderr } = await freshet(`channels add slack ${mocks.slack.url}/services/wrong`);
  expect(code).toBe(1);
  expect(stderr).toMatch(/Slack answered 404: no_service.*new incoming webhook.*--no-test/s);
  expect(await tenant.list("/channels")).toEqual([]);
});

it("takes an ntfy topic as the address that its apps show", async () => {
  const { stdout } = await freshet(`channels add ntfy ${mocks.ntfy.url}/rivers --token ${NTFY_TOKEN} --json`);
  expect(JSON.parse(stdout)).toMatchObject({ type: "ntfy", notices: true, digest_minutes: null });
  expect(mocks.ntfy.accepted[0].json.topic).toBe("rivers");
});

it("leads from a failed delivery to its arrival", async () => {
  const added = await freshet(`channels add webhook ${mocks.webhook.url} --name ops --no-test`);
  const secret = /whsec_\S+/.exec(added.stdout)![0];
  await tenant.alert(["Weir \u001b[31mshut"]);
  const [{ id }] = await tenant.deliveries("failed", 1);
  const [shown, listed] = await Promise.all([
    freshet(`deliveries show ${id}`),
    freshet("dead-letters list --channel ops"),
  ]);
  expect(shown.stdout).toMatch(/Weir {2}\[31mshut.*\n2 .*failed +401/s);
  expect(listed.stdout).toMatch(new RegExp(`notifier .*delivery ${id} .*HTTP 401`));
  expect((await freshet("dead-letters drop")).stderr).toContain("--all");

  mocks.webhook.secret = secret;
  expect((await freshet("dead-letters retry --channel ops")).stdout).toBe("Retried 1 dead letter.\n");
  await tenant.deliveries("sent", 1);
  expect((await freshet("channels edit ops --name pager --no-notices")).code).toBe(0);
  expect(await tenant.list("/channels")).toMatchObject([{ name: "pager", notices: false }]);
  expect((await freshet("channels remove pager")).stdout).toBe('Removed channel "pager".\n');
});

it("sets a briefing, quiet hours and a template, and changes one without losing the others", async () => {
  const timing = "--schedule 8:00,17:30 --days fri-mon --quiet 22:00-07:00 --time-zone Asia/Tokyo";
  const savedOnWindows = Buffer.from("\uFEFF» {{ title }}\r\n{{ rules }}", "utf16le");
  const added = await runCli(
    `channels add email a@example.com --url ${mocks.email.url} ${timing} --template-file -`.split(" "),
    env,
    { input: savedOnWindows },
  );
  expect(added.stdout).toContain("A briefing at 08:00, 17:30 on mon, fri, sat, sun (Asia/Tokyo).");
  await tenant.alert(["Weir shut"]);
  expect((await freshet("channels preview email")).stdout).toContain("» Weir shut\nRivers");
  await freshet("channels edit email --days sat --no-quiet --to a@example.com --to b@example.com");
  expect(await tenant.list("/channels")).toMatchObject([
    {
      destination: "a@example.com, b@example.com",
      schedule: { at: ["08:00", "17:30"], days: ["sat"], time_zone: "Asia/Tokyo" },
      quiet: null,
      template: "» {{ title }}\n{{ rules }}",
    },
  ]);
});
