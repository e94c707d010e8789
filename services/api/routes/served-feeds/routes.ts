// A served feed is a source's, a tag's or a rule's items in the form of a state feed. Its address ends in /snapshot.
import type { FastifyReply, FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { atOneMoment, type Database } from "../../../../db/database.ts";
import { findRule } from "../../../../db/rules/rules.ts";
import type { SegmentReader } from "../../../../db/search/segments.ts";
import {
  findServedSource,
  findServedSources,
  findSourcesOfTag,
  lastRegrouping,
  type ServedSource,
} from "../../../../db/served-feeds/sources.ts";
import { VERSION } from "../../../../infra/runtime/package-root.ts";
import type { Rule } from "../../../domain/rules/rule.ts";
import { renderServedFeed, type ServedRevision } from "../../../domain/served-feeds/render.ts";
import { etagOf, isNamed } from "../../etags.ts";
import { found } from "../../problem.ts";
import type { App } from "../../routes.ts";
import { idParams } from "../../shapes.ts";
import { itemsOfRule, itemsOfSources } from "./contents.ts";
import { type ServedFeedQuery, servedFeedQuery, servedFeedResponses } from "./shapes.ts";

const JSON_TYPE = "application/json; charset=utf-8";
// Every follower asks for the same new body at about the same time. The age limit lets an erased source leave memory.
const KEPT_BODIES = { maxSize: 32 * 1024 * 1024, ttl: 60_000, ttlAutopurge: true };

/** All that a served feed's body depends on besides the query, so that an ETag needs no look at any item. */
interface Scope {
  fixtureId: string;
  feedKey: string;
  sources: ServedSource[];
  /** For a tag or a rule: when it last came to cover other sources or items. */
  definedAt?: Date;
  rule?: Rule;
}

async function sourceScope(db: Queryable, tenantId: string, id: number): Promise<Scope> {
  const source = found(await findServedSource(db, tenantId, id), "source");
  return { fixtureId: source.fixture_id ?? `${id}`, feedKey: source.feed_key ?? "source", sources: [source] };
}

async function tagScope(db: Queryable, tenantId: string, tag: string): Promise<Scope> {
  const sources = await findSourcesOfTag(db, tenantId, tag);
  return { fixtureId: tag, feedKey: "tag", sources, definedAt: await lastRegrouping(db, tenantId) };
}

async function ruleScope(db: Queryable, tenantId: string, id: number): Promise<Scope> {
  const rule = found(await findRule(db, tenantId, id), "rule");
  const sources = await findServedSources(db, { tenantId, sourceIds: rule.source_ids, tags: rule.tags });
  const regroupedAt = await lastRegrouping(db, tenantId);
  const definedAt = new Date(Math.max(+regroupedAt, +rule.updated_at));
  return { fixtureId: `${id}`, feedKey: "rule", sources, definedAt, rule };
}

function headersOf({ sources, ...scope }: Scope, query: ServedFeedQuery) {
  const versions = sources.map(
    (one) =>
      `${one.id} ${one.last_seq} ${one.held_at_stamp} ${one.is_complete} ${one.changed_at} ${one.articles_stamp}`,
  );
  return {
    etag: etagOf(JSON.stringify([VERSION, scope, query, versions])),
    "cache-control": "private, no-cache",
    // Not in the body, since an error upstream changes no item.
    "freshet-stale": `${sources.some((source) => source.is_stale)}`,
  };
}

function bodyOf({ fixtureId, feedKey, sources, definedAt }: Scope, query: ServedFeedQuery, items: ServedRevision[]) {
  const latest = sources.reduce((time, { changed_at }) => Math.max(time, changed_at), definedAt?.getTime() ?? 0);
  const head = {
    fixtureId,
    feedKey,
    snapshotAt: new Date(Math.min(latest, query.at?.getTime() ?? latest)).toISOString(),
    window: sources.every((source) => source.is_complete) ? null : query.window,
  };
  const options = { qualifyIds: definedAt !== undefined, atAction: query.atAction, withText: query.full_text };
  return renderServedFeed(head, items, options);
}

export function servedFeedRoutes(app: App, db: Database, index: SegmentReader): void {
  const bodies = new LRUCache<string, Buffer>({ ...KEPT_BODIES, sizeCalculation: (body) => body.length + 1000 });

  async function serve(
    { query, headers, caller: { tenantId } }: FastifyRequest<{ Querystring: ServedFeedQuery }>,
    reply: FastifyReply,
    findScope: (db: Queryable, tenantId: string) => Promise<Scope>,
  ): Promise<never> {
    const glimpsed = await findScope(db, tenantId);
    const validators = headersOf(glimpsed, query);
    if (isNamed(validators.etag, headers["if-none-match"])) return reply.code(304).headers(validators).send() as never;
    const kept = bodies.get(tenantId + validators.etag);
    if (kept) return reply.headers(validators).type(JSON_TYPE).send(kept) as never;

    const request = { tenantId, window: query.window, at: query.at, withText: query.full_text };
    const [scope, items] = glimpsed.rule
      ? [glimpsed, await itemsOfRule(db, index, glimpsed.rule, { ...request, sources: glimpsed.sources })]
      : await atOneMoment(db, async (tx) => {
          const pinned = await findScope(tx, tenantId);
          return [pinned, await itemsOfSources(tx, { ...request, sources: pinned.sources })] as const;
        });
    const [current, body] = [headersOf(scope, query), bodyOf(scope, query, items)];
    bodies.set(tenantId + current.etag, body);
    return reply.headers(current).type(JSON_TYPE).send(body) as never;
  }

  const schemaFor = <Params extends z.ZodType>(what: string, params: Params) => ({
    tags: ["Streams"],
    summary: `${what}, as a snapshot feed`,
    params,
    querystring: servedFeedQuery,
    response: servedFeedResponses,
  });

  app.get("/api/v1/sources/:id/snapshot", { schema: schemaFor("A source's items", idParams) }, (request, reply) =>
    serve(request, reply, (db, tenantId) => sourceScope(db, tenantId, request.params.id)),
  );
  app.get(
    "/api/v1/tags/:tag/snapshot",
    { schema: schemaFor("The items of a tag's sources", z.object({ tag: z.string().trim().min(1) })) },
    (request, reply) => serve(request, reply, (db, tenantId) => tagScope(db, tenantId, request.params.tag)),
  );
  app.get(
    "/api/v1/rules/:id/snapshot",
    { schema: schemaFor("The items that match a rule", idParams) },
    (request, reply) => serve(request, reply, (db, tenantId) => ruleScope(db, tenantId, request.params.id)),
  );
}
