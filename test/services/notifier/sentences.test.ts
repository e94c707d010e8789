import { expect, it } from "vitest";
import { readQueue } from "../../../db/deliveries/queue.ts";
import { cardFor } from "../../../services/domain/channels/card.ts";
import { startWebhookReceiver } from "../../support/channels/webhook.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { itemRecord, store } from "../../support/records.ts";
import { newTenant } from "./tenant.ts";

it("puts the sentence that matched in a message, as it stands after a correction", async () => {
  const pipeline = await startPipeline({ services: ["api", "sink", "matcher"] });
  const receiver = await startWebhookReceiver();
  try {
    const { api, addChannel, sourceId } = await newTenant(pipeline);
    const channel = await addChannel({ type: "webhook", url: receiver.url });
    await api("POST", "/rules", { name: "Holes", include_keywords: ["CVE-20*"] });
    const opening = "A long opening. ".repeat(50);
    async function publish(sentence) {
      const fields = {
        title: "Advisory",
        summary: opening.slice(0, 500),
        details: { text: `${opening}${sentence} Bye.` },
      };
      await store(pipeline.db, [itemRecord(sourceId, "a", fields)]);
      pipeline.context.nudges.emit("relay");
      const { content } = await until(
        async () => (await readQueue(pipeline.db, channel.id, { limit: 1, dueOnly: false }))[0],
      );
      return cardFor(content);
    }
    expect(await publish("CVE-2027-1234 affects 3 models.")).toMatchObject({
      body: "CVE-2027-1234 affects 3 models.",
      reason: "Matched rule “Holes” (CVE-2027-1234)",
    });
    expect((await publish("CVE-2027-1234 affects 30 models.")).body).toBe("CVE-2027-1234 affects 30 models.");
  } finally {
    await Promise.all([pipeline.stop(), receiver.close()]);
  }
});
