import { expect, onTestFinished, test } from "vitest";
import { violations } from "../../support/browser.ts";
import { startSlack } from "../../support/channels/slack.ts";
import { rss } from "../../support/web.ts";
import { setUpConsole } from "./harness.ts";

const world = setUpConsole();

test("a channel gets a template, a briefing and quiet hours, and its queue is collapsed", async () => {
  const slack = await startSlack({ paced: false });
  onTestFinished(slack.close);
  const { page, api, follow, open, click, confirm, fill, sees } = await world.visit();
  const { id } = await api("POST", "/channels", { type: "slack", url: slack.hookUrl });
  await open("/rules/new");
  await fill("Name", "Floods");
  await fill("Any of these words", "flood");
  await fill("Mention on Slack and Discord", "@here, U024BE7LH");
  await page.getByLabel("Send during quiet hours too").check();
  await click("Save rule");
  await expect
    .poll(async () => (await api("GET", "/rules")).data)
    .toMatchObject([{ mentions: ["@here", "@U024BE7LH"], breaks_quiet: true }]);
  const source = await follow("feed", rss([{ id: "calm", title: "Calm" }]));
  await source.publish(
    rss([
      { id: "flood", title: "Flood & storm", date: new Date() },
      { id: "calm", title: "Calm" },
    ]),
  );
  await expect.poll(() => slack.accepted).toHaveLength(1);

  await open(`/channels/${id}`);
  await click("Edit");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Send", { exact: true }).selectOption("briefing");
  await fill("At", "08:00, 17:30");
  await fill("Time zone", "Europe/Berlin");
  await dialog.getByLabel("Sun").uncheck();
  await dialog.getByLabel("Keep quiet hours").check();
  await dialog.getByText("Word its messages yourself").click();
  await fill("Template", "{{ item.titel }}");
  await expect.poll(() => dialog.innerText()).toContain("there is no item.titel");
  await fill("Template", "*{{ title }}* for {{ rules }}");
  await expect.poll(() => dialog.innerText()).toContain("*Flood &amp; storm* for Floods");
  expect(await violations(page)).toEqual([]);
  await click("Save channel");
  await sees("Briefing at 08:00, 17:30, Mon Tue Wed Thu Fri Sat (Europe/Berlin)");
  expect(await api("GET", `/channels/${id}`)).toMatchObject({
    quiet: { from: "22:00", time_zone: "Europe/Berlin" },
    template: "*{{ title }}* for {{ rules }}",
  });

  await world.freshet.db.query(
    `WITH held AS (UPDATE channels SET resume_at = now() + interval '1 hour' WHERE id = $1)
     UPDATE deliveries SET status = 'pending', due_at = now() - interval '2 hours' WHERE channel_id = $1`,
    [id],
  );
  await sees("It is behind");
  await click("Collapse into a digest");
  await confirm("Collapse into a digest");
  await expect.poll(async () => (await api("GET", `/channels/${id}`)).is_behind).toBe(false);
});
