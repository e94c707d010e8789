import { startDiscord } from "./discord.ts";
import { startNtfy } from "./ntfy.ts";
import { startSlack } from "./slack.ts";
import { startSmtp } from "./smtp.ts";
import { BOT_TOKEN, startTelegram } from "./telegram.ts";
import { startWebhookReceiver } from "./webhook.ts";

export const SIGNING_KEY = `whsec_${Buffer.from("a signing key made up for tests!").toString("base64")}`;
export const NTFY_TOKEN = "tk_mock-ntfy-access-token";

/** A mock of each service, and a destination on each in the form that the API takes. */
export async function startMockServices({ paced = true } = {}) {
  const mocks = {
    webhook: await startWebhookReceiver(SIGNING_KEY),
    telegram: await startTelegram({ paced }),
    email: await startSmtp(),
    slack: await startSlack({ paced }),
    discord: await startDiscord({ paced }),
    ntfy: await startNtfy({ paced, token: NTFY_TOKEN }),
  };
  const destinations = {
    webhook: { type: "webhook", url: `${mocks.webhook.url}/hooks/mock-webhook-path-token`, secret: SIGNING_KEY },
    telegram: { type: "telegram", token: BOT_TOKEN, chat_id: "42" },
    email: { type: "email", to: "jo@example.com", url: mocks.email.url },
    slack: { type: "slack", url: mocks.slack.hookUrl },
    discord: { type: "discord", url: mocks.discord.hookUrl },
    ntfy: { type: "ntfy", topic: "mock-ntfy-topic", token: NTFY_TOKEN },
  } as const;
  return {
    ...mocks,
    destinations,
    /** The settings that keep freshet from calling the real services. */
    env: { FRESHET_TELEGRAM_URL: mocks.telegram.url, FRESHET_NTFY_URL: mocks.ntfy.url },
    close: () => Promise.all(Object.values(mocks).map((mock) => mock.close())),
  };
}
