import type { SealedConfig } from "../../../db/channels/channels.ts";
import type { HttpClient } from "../../../infra/http/client.ts";
import type { SecretBox } from "../../../infra/runtime/secrets.ts";
import { type ChannelConfig, driverFor } from "../../domain/channels/channel.ts";
import type { Mail, Outbound } from "../../domain/channels/driver.ts";
import type { Context } from "../context.ts";

/** How channels reach the network. Every address passes the guard, except the operator's own mail server. */
export function createMessageTransport(http: HttpClient, timeoutMs: number) {
  return {
    async post(url: string, json: string, extraHeaders?: Record<string, string>) {
      const headers = { "content-type": "application/json", ...extraHeaders };
      const answer = await http.post(url, { body: json, headers, timeoutMs });
      return { status: answer.status, headers: answer.headers, text: answer.wire.toString() };
    },

    async mail(server: { url: string; trusted: boolean }, mail: Mail) {
      // nodemailer is slow to load, and most installations never send mail.
      const { sendMail } = await import("../../../infra/messaging/smtp.ts");
      const resolve = async (host: string) => (server.trusted ? host : http.resolve(host));
      return sendMail(server.url, mail, { resolve, timeoutMs });
    },
  };
}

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
