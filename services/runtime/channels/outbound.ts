import type { SealedConfig } from "../../../db/channels/channels.ts";
import { createMessageTransport } from "../../../infra/messaging/transport.ts";
import type { SecretBox } from "../../../infra/runtime/secrets.ts";
import { type ChannelConfig, driverFor } from "../../domain/channels/channel.ts";
import type { Outbound } from "../../domain/channels/driver.ts";
import type { Context } from "../context.ts";

/** The way out to channels, which the notifier and the API's test messages share. */
export function outboundOf({ http, settings }: Context): Outbound {
  return {
    transport: createMessageTransport(http, settings.FRESHET_DELIVERY_TIMEOUT_SECONDS * 1000),
    addresses: {
      telegramUrl: settings.FRESHET_TELEGRAM_URL,
      ntfyUrl: settings.FRESHET_NTFY_URL,
      smtpUrl: settings.SMTP_URL,
      smtpFrom: settings.SMTP_FROM,
    },
  };
}

export function sealConfig(secrets: SecretBox, tenantId: string, config: ChannelConfig): SealedConfig {
  return {
    sealed: secrets.seal(tenantId, JSON.stringify(config)),
    destination: driverFor(config.type).describe(config),
  };
}

export function openConfig(secrets: SecretBox, channel: { tenant_id: string; config_sealed: Buffer }): ChannelConfig {
  return JSON.parse(secrets.open(channel.tenant_id, channel.config_sealed));
}
