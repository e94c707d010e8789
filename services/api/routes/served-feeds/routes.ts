// A served feed is a source's, a tag's or a rule's items in the form of a state feed. Its address ends in /snapshot.
import type { FastifyReply, FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Database, Queryable } from "../../../../db/database.ts";
import { atOneMoment } from "../../../../db/database.ts";
import { findRule } from "../../../../db/rules/rules.ts";
import type { SegmentReader } from "../../../../db/search/reader.ts";
import {
  findServedSource,
  findServedSources,
  findSourcesOfTag,
  lastRegrouping,
  type ServedSource,
} from "../../../../db/served-feeds/sources.ts";
import { hasManySources, type OtherSources, summarizeSources } from "../../../../db/served-feeds/tenant.ts";
import { VERSION } from "../../../../infra/runtime/package-root.ts";
import { tagsNamedIn } from "../../../domain/query/facts.ts";
import { queryOf } from "../../../domain/query/parse.ts";
import type { Rule } from "../../../domain/rules/rule.ts";
import { renderServedFeed, type ServedRevision } from "../../../domain/served-feeds/render.ts";
import { etagOf, isNamed } from "../../etags.ts";
import { found } from "../../problem.ts";
import type { App } from "../../routes.ts";
import { idParams } from "../../shapes.ts";
import { itemsOfSources } from "./contents.ts";
import { itemsOfRule } from "./rule-contents.ts";
import { type ServedFeedQuery, servedFeedQuery, servedFeedResponses } from "./shapes.ts";

const JSON_TYPE = "application/json; charset=utf-8";
// Every follower asks for the same new body at about the same time. The age limit lets an erased source leave memory.
const KEPT_BODIES = { maxSize: 32 * 1024 * 1024, ttl: 60_000, ttlAutopurge: true };

/** All that a served feed's body depends on besides the query, so that an ETag needs no look at any item. */
interface Scope {
  fixtureId: string;
  feedKey: string;
  sources: ServedSource[];
  others?: OtherSources;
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

async function sourcesOfRule(db: Database, tenantId: string, rule: Rule, at: Date | undefined) {
  // The past, and a query's tags, are worked out source by source.
  const isAlikeForAll = !at && rule.source_ids.length + rule.tags.length + tagsNamedIn(queryOf(rule)).length === 0;
  if (isAlikeForAll && (await hasManySources(db, tenantId))) return summarizeSources(db, tenantId);
  return { sources: await findServedSources(db, { tenantId, sourceIds: rule.source_ids, tags: rule.tags }) };
}

async function ruleScope(db: Database, tenantId: string, id: number, at: Date | undefined): Promise<Scope> {
  const rule = found(await findRule(db, tenantId, id), "rule");
  const covered = await sourcesOfRule(db, tenantId, rule, at);
  const regroupedAt = await lastRegrouping(db, tenantId);
  const definedAt = new Date(Math.max(+regroupedAt, +rule.updated_at));
  return { fixtureId: `${id}`, feedKey: "rule", ...covered, definedAt, rule };
}

function headersOf({ sources, others, ...scope }: Scope, query: ServedFeedQuery) {
  const parts = others ? [...sources, { ...others, id: "others" }] : sources;
  const versions = parts.map(
    (one) =>
      `${one.id} ${one.last_seq} ${one.held_at_stamp} ${one.is_complete} ${one.changed_at} ${one.articles_stamp}`,
  );
  return {
    etag: etagOf(JSON.stringify([VERSION, scope, query, versions])),
    "cache-control": "private, no-cache",
    // Not in the body, since an error upstream changes no item.
    "freshet-stale": `${parts.some((part) => part.is_stale)}`,
  };
}

function bodyOf(
  { fixtureId, feedKey, sources, others, definedAt }: Scope,
  query: ServedFeedQuery,
  items: ServedRevision[],
) {
  const parts = others ? [...sources, others] : sources;
  const latest = parts.reduce((time, { changed_at }) => Math.max(time, changed_at), definedAt?.getTime() ?? 0);
  const head = {
    fixtureId,
    feedKey,
    snapshotAt: new Date(Math.min(latest, query.at?.getTime() ?? latest)).toISOString(),
    window: parts.every((part) => part.is_complete) ? null : query.window,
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
    const { rule, sources, others } = glimpsed;
    const [scope, items] = rule
      ? [glimpsed, await itemsOfRule(db, index, rule, { ...request, sources, others })]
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
    (request, reply) =>
      serve(request, reply, (_, tenantId) => ruleScope(db, tenantId, request.params.id, request.query.at)),
  );
}
