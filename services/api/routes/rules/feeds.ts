import { randomBytes } from "node:crypto";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Queryable } from "../../../../db/database.ts";
import { feedFactsOf, findFeed, findSealedToken, publishRule, revokeFeed } from "../../../../db/rules/feeds.ts";
import { findRule } from "../../../../db/rules/rules.ts";
import { filterFor } from "../../../../db/search/items.ts";
import type { ItemSearch } from "../../../../db/search/search.ts";
import { onBehalfOf } from "../../../../infra/runtime/turns.ts";
import { queryOf } from "../../../domain/query/parse.ts";
import { FEED_FORMATS, type FeedEntry, oneForEachArticle } from "../../../domain/rules/feed.ts";
import type { Rule } from "../../../domain/rules/rule.ts";
import type { Context } from "../../../runtime/context.ts";
import { etagOf, isNamed } from "../../etags.ts";
import { found, unavailable } from "../../problem.ts";
import type { App } from "../../routes.ts";
import { idParams as params } from "../../shapes.ts";

const tags = ["Rules"];

const addresses = z
  .object({
    url: z.string().nullable().describe("Atom, for anyone who has the address. Null if the rule is not published."),
    json_url: z.string().nullable().describe("The same, as JSON Feed."),
  })
  .meta({ id: "RuleFeed" });

export type FeedAddresses = z.infer<typeof addresses>;

/** In order of arrival, so that an item with an old date or none still reaches a reader. */
async function entriesOf(db: Queryable, search: ItemSearch, tenantId: string, rule: Rule, limit: number) {
  const filter = await filterFor(db, tenantId, rule);
  const page = await search.page({ ...filter, tenantId, query: queryOf(rule), order: "arrived", after: null, limit });
  const facts = new Map((await feedFactsOf(db, rule.id, page.found)).map((row) => [row.id, row]));
  const entries = page.found.flatMap(({ id, entry, article, sourceTitle }): FeedEntry[] => {
    const known = facts.get(id);
    return known ? [{ ...entry, article, sourceTitle, articleId: known.article_id, changedAt: known.changed_at }] : [];
  });
  return { entries: oneForEachArticle(entries), isCutShort: page.next !== null && page.found.length < limit };
}

export function ruleFeedRoutes(app: App, { db, secrets, settings }: Context, search: ItemSearch): void {
  const baseOf = ({ protocol, host }: FastifyRequest) => settings.FRESHET_PUBLIC_URL ?? `${protocol}://${host}`;
  const addressOf = (request: FastifyRequest, token: string, format: string) =>
    `${baseOf(request)}/feeds/${token}.${format}`;

  async function show(request: FastifyRequest<{ Params: { id: number } }>): Promise<FeedAddresses> {
    const { tenantId } = request.caller;
    const { id } = found(await findRule(db, tenantId, request.params.id), "rule");
    const sealed = await findSealedToken(db, tenantId, id);
    if (!sealed) return { url: null, json_url: null };
    const token = secrets.open(tenantId, sealed);
    return { url: addressOf(request, token, "atom"), json_url: addressOf(request, token, "json") };
  }

  const path = "/api/v1/rules/:id/feed";
  const schema = (summary: string) => ({ tags, summary, params, response: { 200: addresses } });

  // The address would go on working after a read-only key was revoked.
  app.get(path, { config: { access: "write" }, schema: schema("The addresses of a rule's feed") }, show);

  app.post(path, { schema: schema("Publish a rule as a feed, or give the addresses that it has") }, async (request) => {
    const { tenantId } = request.caller;
    const token = randomBytes(24).toString("base64url");
    await publishRule(db, tenantId, request.params.id, { token, sealed: secrets.seal(tenantId, token) });
    return show(request);
  });

  app.delete(path, { schema: schema("Revoke the addresses of a rule's feed") }, async (request) => {
    await revokeFeed(db, request.caller.tenantId, request.params.id);
    return show(request);
  });

  const querystring = z.object({ limit: z.coerce.number().int().min(1).max(1000).default(100) });
  for (const [format, { contentType, write }] of Object.entries(FEED_FORMATS)) {
    app.get(
      `/feeds/:token.${format}`,
      { config: { access: "public" }, schema: { hide: true, params: z.object({ token: z.string() }), querystring } },
      async (request, reply) => {
        const { token } = request.params;
        const { tenant_id, rule_id } = found(await findFeed(db, token).catch(unavailable("PostgreSQL")), "feed");
        const rule = found(await findRule(db, tenant_id, rule_id), "feed");
        const listed = await onBehalfOf({ name: tenant_id }, () =>
          entriesOf(db, search, tenant_id, rule, request.query.limit),
        );
        const pageUrl = `${baseOf(request)}/rules/${rule.id}`;
        const body = write({ rule, selfUrl: addressOf(request, token, format), pageUrl, ...listed });
        const etag = etagOf(body);
        reply.headers({ etag, "cache-control": "private, no-cache", "x-robots-tag": "noindex" });
        if (isNamed(etag, request.headers["if-none-match"])) return reply.code(304).send();
        // A browser would run whatever a stranger got into the XML with the console's key at hand.
        return reply.header("content-security-policy", "default-src 'none'").type(contentType).send(body);
      },
    );
  }
}
