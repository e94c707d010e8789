import type { Alert, Notice } from "../channels/message.ts";

export const DELIVERY_STATES = ["pending", "retrying", "sent", "failed", "disabled", "skipped"] as const;

export type DeliveryState = (typeof DELIVERY_STATES)[number];

export interface Delivery {
  id: number;
  messageId: string;
  digestId: string | null;
  createdAt: Date;
  attempts: number;
  failures: number;
  /** Null if the item has been withdrawn, or its source removed. */
  content: { type: "alert"; alert: Alert } | { type: "notice"; notice: Notice } | null;
}
