import type { Channel, ChannelChangesInput } from "../../api/types.ts";

export interface Setting {
  name: Extract<keyof ChannelChangesInput, "url" | "token" | "chat_id" | "to" | "from" | "topic">;
  label: string;
  required?: boolean;
  hint?: string;
}

const WEBHOOK_ADDRESS: Setting = { name: "url", label: "Webhook address", required: true };

export const CHANNEL_TYPES: Record<Channel["type"], { label: string; settings: Setting[]; hasDigest?: boolean }> = {
  webhook: { label: "Webhook", settings: [{ ...WEBHOOK_ADDRESS, hint: "Each alert is posted to it as signed JSON." }] },
  slack: { label: "Slack", settings: [WEBHOOK_ADDRESS] },
  discord: { label: "Discord", settings: [WEBHOOK_ADDRESS] },
  telegram: {
    label: "Telegram",
    hasDigest: true,
    settings: [
      { name: "token", label: "Bot token", required: true },
      { name: "chat_id", label: "Chat id", hint: "Or write to the bot first, and its chat is found." },
    ],
  },
  email: {
    label: "Email",
    hasDigest: true,
    settings: [
      { name: "to", label: "To", required: true },
      { name: "url", label: "SMTP server", hint: "As smtps://user:password@host, unless the operator has set one." },
      { name: "from", label: "From", hint: "Only with an SMTP server of your own." },
    ],
  },
  ntfy: {
    label: "ntfy",
    settings: [
      { name: "topic", label: "Topic", required: true },
      { name: "url", label: "Server", hint: "If it is not the default one." },
      { name: "token", label: "Access token" },
    ],
  },
};
