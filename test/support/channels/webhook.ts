import { Webhook } from "standardwebhooks";
import { startMockServer } from "./mock-server.ts";

/** Takes any webhook. Once `secret` is set, it refuses those that the Standard Webhooks library does not verify. */
export async function startWebhookReceiver(secret?: string) {
  const mock = await startMockServer(({ raw, headers }) => {
    try {
      if (receiver.secret) new Webhook(receiver.secret).verify(raw, headers as Record<string, string>);
      return { status: 204 };
    } catch {
      return { status: 401 };
    }
  });
  const receiver = Object.assign(mock, {
    secret,
    /** The `data` of each alert that arrived. */
    alerts: (): any[] => mock.accepted.filter(({ json }) => json.type === "alert.created").map(({ json }) => json.data),
  });
  return receiver;
}
