// Where both versions send their alerts.
import { startMockServices } from "../support/channels/services.ts";
import { startWebhookReceiver } from "../support/channels/webhook.ts";

export async function startReceivers() {
  const services = await startMockServices({ paced: false });
  const [busy, gone] = [await startWebhookReceiver(), await startWebhookReceiver()];
  const types = Object.keys(services.destinations);

  // A mock accepts only what carries its token or password, and a webhook only what its secret has signed.
  const taken = (type) =>
    type === "email" ? services.email.mails.map(({ text }) => text) : services[type].accepted.map(({ raw }) => raw);

  return {
    services,
    /** The second tenant's webhooks. */
    busy,
    gone,
    /** How many messages with this title each type of channel has taken. */
    timesTold: (title) =>
      Object.fromEntries(types.map((type) => [type, taken(type).filter((text) => text.includes(title)).length])),
    onceEach: Object.fromEntries(types.map((type) => [type, 1])),
    stop: () => Promise.all([services.close(), busy.close(), gone.close()]),
  };
}
