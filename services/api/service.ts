import { sharedFairly } from "../../db/fair-share.ts";
import { ItemSearch } from "../../db/search/search.ts";
import type { Context } from "../runtime/context.ts";
import { alertRoutes } from "./routes/alerts/routes.ts";
import { articleRoutes } from "./routes/articles/routes.ts";
import { channelRoutes } from "./routes/channels/routes.ts";
import { channelTypeRoutes } from "./routes/channels/types.ts";
import { configRoutes } from "./routes/config/routes.ts";
import { consoleRoutes } from "./routes/console/routes.ts";
import { deadLetterRoutes } from "./routes/dead-letters/routes.ts";
import { deliveryRoutes } from "./routes/deliveries/routes.ts";
import { erasureRoutes } from "./routes/erasure/routes.ts";
import { eventRoutes } from "./routes/events/routes.ts";
import { revisionRoutes } from "./routes/items/revisions.ts";
import { itemRoutes } from "./routes/items/routes.ts";
import { keyRoutes } from "./routes/keys/routes.ts";
import { noticeRoutes } from "./routes/notices/routes.ts";
import { producerRoutes } from "./routes/producers/routes.ts";
import { quotaRoutes } from "./routes/quotas/routes.ts";
import { registryRoutes } from "./routes/registry/routes.ts";
import { replayRoutes } from "./routes/replay/routes.ts";
import { ruleFeedRoutes } from "./routes/rules/feeds.ts";
import { ruleRoutes } from "./routes/rules/routes.ts";
import { trialRoutes } from "./routes/rules/trials.ts";
import { searchRoutes } from "./routes/search/routes.ts";
import { servedFeedRoutes } from "./routes/served-feeds/routes.ts";
import { sourceBoardRoutes } from "./routes/sources/board.ts";
import { bulkSourceRoutes } from "./routes/sources/bulk.ts";
import { importRoutes } from "./routes/sources/imports.ts";
import { previewRoutes } from "./routes/sources/preview.ts";
import { sourceActionRoutes, sourceRoutes } from "./routes/sources/routes.ts";
import { websubRoutes } from "./routes/sources/websub.ts";
import { overviewRoutes } from "./routes/status/overview.ts";
import { probeRoutes } from "./routes/status/probes.ts";
import { statusRoutes } from "./routes/status/routes.ts";
import { storyRoutes } from "./routes/stories/routes.ts";
import { tagRoutes } from "./routes/tags/routes.ts";
import { traceRoutes } from "./routes/trace/routes.ts";
import { risingRoutes } from "./routes/trends/rising.ts";
import { trendRoutes } from "./routes/trends/routes.ts";
import { type HttpService, startHttp } from "./server.ts";

/** The rest of the pool is left to the stages in the same process, and to finding keys. */
const SHARE_OF_CONNECTIONS = 0.75;

export function startApi(given: Context): Promise<HttpService> {
  const connections = Math.floor(given.settings.FRESHET_DATABASE_CONNECTIONS * SHARE_OF_CONNECTIONS);
  const context = { ...given, db: sharedFairly(given.db, connections) };
  const search = new ItemSearch(context.db);
  return startHttp(context, [
    sourceRoutes,
    sourceActionRoutes,
    sourceBoardRoutes,
    bulkSourceRoutes,
    tagRoutes,
    importRoutes,
    previewRoutes,
    articleRoutes,
    websubRoutes,
    erasureRoutes,
    itemRoutes,
    revisionRoutes,
    traceRoutes,
    (app) => searchRoutes(app, context.db, search),
    (app) => trendRoutes(app, context.db, search),
    risingRoutes,
    storyRoutes,
    ruleRoutes,
    (app) => trialRoutes(app, context.db, search),
    (app) => ruleFeedRoutes(app, context, search),
    alertRoutes,
    channelRoutes,
    channelTypeRoutes,
    deliveryRoutes,
    noticeRoutes,
    deadLetterRoutes,
    replayRoutes,
    statusRoutes,
    overviewRoutes,
    probeRoutes,
    eventRoutes,
    (app) => servedFeedRoutes(app, context.db, search.segments),
    producerRoutes,
    configRoutes,
    keyRoutes,
    quotaRoutes,
    registryRoutes,
    consoleRoutes,
  ]);
}
