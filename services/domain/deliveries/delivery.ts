import type { Entry } from "../channels/digest.ts";

export const DELIVERY_STATES = ["pending", "retrying", "sent", "failed", "disabled", "skipped", "collapsed"] as const;

export type DeliveryState = (typeof DELIVERY_STATES)[number];

export interface Delivery {
  id: number;
  messageId: string;
  digestId: string | null;
  createdAt: Date;
  attempts: number;
  failures: number;
  isRetry: boolean;
  /** It has waited for a digest's time, or through quiet hours or a pause. */
  isGathered: boolean;
  /** These two are from the rules that sent it to this channel. */
  breaksQuiet: boolean;
  mentions: string[];
  reached: string[];
  /** Null if the item has been withdrawn, or its source removed. */
  content: Entry | null;
}
