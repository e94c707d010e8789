import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { startSlack } from "../../support/channels/slack.ts";
import { startWebhookReceiver } from "../../support/channels/webhook.ts";
import { spawnCli } from "../../support/cli.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { newTenant, titles } from "./tenant.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api"] });
});
afterAll(() => pipeline.stop());

const startCopy = () => startPipeline({ services: ["notifier"], sandbox: pipeline.sandbox });

async function withReceiver() {
  const tenant = await newTenant(pipeline);
  const receiver = await startWebhookReceiver();
  onTestFinished(receiver.close);
  await tenant.addChannel({ type: "webhook", url: receiver.url });
  return { tenant, receiver, ids: () => receiver.requests.map(({ headers }) => headers["webhook-id"]) };
}

it("shares the work between copies, sending nothing twice and keeping to one pace", async () => {
  const { tenant, receiver, ids } = await withReceiver();
  const slack = await startSlack();
  onTestFinished(slack.close);
  for (let more = 0; more < 4; more++) await tenant.addChannel({ type: "webhook", url: receiver.url });
  const webhooks = (await tenant.list("/channels")).map(({ id }) => id);
  const paced = await tenant.addChannel({ type: "slack", url: slack.hookUrl });
  const copies = await Promise.all([startCopy(), startCopy(), startCopy()]);
  await tenant.alert(titles(4, "Paced"), [paced.id]);
  for (let round = 0; round < 15; round++) {
    await tenant.alert(titles(10, `Round ${round}`), webhooks);
    for (const copy of [...copies.slice(round % 3), ...copies]) copy.context.nudges.emit("notifier");
  }
  await tenant.deliveries("sent", 754);
  await Promise.all(copies.map((copy) => copy.stop()));
  expect([ids().length, new Set(ids()).size]).toEqual([750, 750]);
  expect([slack.accepted.length, slack.refused.length]).toEqual([4, 0]);
});

it("after a crash repeats only what was under way, and under the same id", async () => {
  const { tenant, receiver, ids } = await withReceiver();
  await tenant.alert(titles(320));
  const sent = "SELECT count(*) FROM deliveries WHERE tenant_id = $1 AND status = 'sent'";
  const recorded = async () => (await pipeline.db.query(sent, [tenant.id]))[0].count;
  // The first turn is recorded: 256 messages, or fewer if its time ran out. The second is cut off with 10 messages
  // answered and 32 in flight.
  let inSecondTurn = 0;
  receiver.intercept = async () => ((await recorded()) > 0 && ++inSecondTurn > 10 ? new Promise(() => {}) : undefined);
  const doomed = spawnCli(["serve", "notifier"], pipeline.sandbox.env);
  onTestFinished(async () => void (await doomed.kill()));
  await until(() => inSecondTurn === 10 + 32);
  await doomed.kill();
  expect(await recorded()).toBeLessThanOrEqual(256);

  receiver.intercept = () => undefined;
  await pipeline.db.query("UPDATE channels SET leased_until = now() WHERE tenant_id = $1", [tenant.id]);
  const heir = await startCopy();
  await tenant.deliveries("sent", 320).finally(heir.stop);
  expect(new Set(ids()).size).toBe(320);
  expect(ids()).toHaveLength(320 + 10 + 32);
});

it("keeps a turn's results through a failure of the database, and sends nothing again", async () => {
  const { tenant, receiver, ids } = await withReceiver();
  const copy = await startCopy();
  onTestFinished(copy.stop);
  // A sequence counts the refusals, since it is not rolled back with them.
  await pipeline.db.query(`
    CREATE SEQUENCE refusals;
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
      IF nextval('refusals') <= 5 THEN RAISE 'Going down' USING ERRCODE = 'admin_shutdown'; END IF;
      RETURN NULL;
    END $$;
    CREATE TRIGGER refuse BEFORE INSERT ON delivery_attempts EXECUTE FUNCTION refuse()`);
  receiver.intercept = async () => {
    await pipeline.db.query("UPDATE channels SET leased_until = now() WHERE tenant_id = $1", [tenant.id]);
    return undefined;
  };
  await tenant.alert(titles(5));
  await tenant.deliveries("sent", 5);
  expect(ids()).toHaveLength(5);
});

it("when it is stopped, finishes and records what is under way", async () => {
  const { tenant, receiver, ids } = await withReceiver();
  const copy = await startCopy();
  let stopped;
  receiver.intercept = () => {
    stopped ??= copy.stop();
    return undefined;
  };
  await tenant.alert(titles(200));
  await until(() => stopped?.then(() => true));
  await tenant.deliveries("sent", ids().length);
  expect(ids().length).toBeLessThan(200);

  const heir = await startCopy();
  await tenant.deliveries("sent", 200).finally(heir.stop);
  expect(ids()).toHaveLength(200);
});
