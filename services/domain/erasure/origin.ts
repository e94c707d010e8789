import type { Erasure, Origin } from "../../../schemas/records.ts";

/** The origin of an item's last withdrawal. That an old item has expired is no news. */
export const originOfErasure = (reason: Erasure["reason"]): Origin => (reason === "erased" ? "live" : "backlog");
