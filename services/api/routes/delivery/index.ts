import type { Routes } from "../../routes.ts";
import { channelRoutes } from "./channels.ts";
import { deadLetterRoutes } from "./dead-letters.ts";
import { deliveryLogRoutes } from "./deliveries.ts";
import { noticeRoutes } from "./notices.ts";

export const deliveryRoutes: Routes[] = [channelRoutes, deliveryLogRoutes, noticeRoutes, deadLetterRoutes];
