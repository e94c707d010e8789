import { afterAll, afterEach, beforeEach } from "vitest";
import { createHttpClient } from "../../../../infra/http/client.ts";
import { type ChannelType, send } from "../../../../services/domain/channels/channel.ts";
import type { Outbound } from "../../../../services/domain/channels/driver.ts";
import type { Content } from "../../../../services/domain/channels/message.ts";
import { createMessageTransport } from "../../../../services/runtime/channels/outbound.ts";
import { aMessage } from "../../../support/channels/messages.ts";
import { startMockServices } from "../../../support/channels/services.ts";

/** Fresh mocks for each test of the file, and a way to send to them. */
export function mockServicesForFile() {
  const http = createHttpClient({ allowPrivate: ["127.0.0.0/8"] });
  const world = {
    mocks: undefined as unknown as Awaited<ReturnType<typeof startMockServices>>,
    outbound: undefined as unknown as Outbound,
    send: (type: ChannelType, content: Content, changes: object = {}) =>
      send({ ...world.mocks.destinations[type], ...changes }, aMessage(content), world.outbound, new Date()),
  };
  beforeEach(async () => {
    const mocks = await startMockServices({ paced: false });
    const addresses = {
      telegramUrl: mocks.telegram.url,
      ntfyUrl: mocks.ntfy.url,
      smtpUrl: undefined,
      smtpFrom: undefined,
    };
    Object.assign(world, { mocks, outbound: { transport: createMessageTransport(http, 15_000), addresses } });
  });
  afterEach(() => world.mocks.close());
  afterAll(() => http.close());
  return world;
}
