import { z } from "zod";
import { findSourceSettings } from "../../../../db/sources/settings.ts";
import { type HttpClient, HttpError } from "../../../../infra/http/client.ts";
import { takeTurn } from "../../../../infra/runtime/turns.ts";
import { isMasked, maskSecrets } from "../../../../schemas/address-secrets.ts";
import { FeedError, readFeed } from "../../../domain/feed/index.ts";
import { discoverFeed, discoverSitemap, isFeed, type Page } from "../../../domain/sources/discovery.ts";
import { mappingShape, readerShape } from "../../../domain/sources/reader-shapes.ts";
import { readerTypeOf, type WayToRead, waysToRead } from "../../../domain/sources/ways-to-read.ts";
import type { Context } from "../../../runtime/context.ts";
import { fillerFor, maskingClient } from "../../../runtime/sources/masking.ts";
import {
  describeResponse,
  hasDocument,
  loaderFor,
  openSecrets,
  pageOfResponse,
  staysOnOrigin,
} from "../../../runtime/sources/requests.ts";
import { newestPartsOrSelf } from "../../../runtime/sources/sitemap-index.ts";
import { found, Problem } from "../../problem.ts";
import type { Routes } from "../../routes.ts";
import { frozenItem } from "../../shapes.ts";
import { heedingHolds } from "./heeding-holds.ts";
import { firstAnswer, readAddress, requestsFor } from "./locate.ts";
import { sourceChanges, TAGS as tags } from "./shapes.ts";

const SHOWN_ITEMS = 20;
const AS_IT_IS: WayToRead = { reader: null, mapping: null };

const text = z.string().nullable();
const item = frozenItem.omit({ source_id: true, kind: true });

const choiceSchema = z
  .object({
    url: z.string(),
    reader: readerShape.nullable(),
    mapping: mappingShape.nullable(),
    format: z.string(),
    title: text,
    item_count: z.int(),
    items: z.array(item).describe(`The first ${SHOWN_ITEMS}.`),
  })
  .describe("To follow it, add a source with its url, reader and mapping.")
  .meta({ id: "SourceChoice" });

export type SourceChoice = z.output<typeof choiceSchema>;

const previewSchema = z.object({
  choices: z.array(choiceSchema).describe("The likeliest first."),
  notes: z.array(z.string()).describe("What was tried and could not be read."),
});

export type SourcePreview = z.output<typeof previewSchema>;

const previewBody = sourceChanges.pick({ reader: true, mapping: true, basic_auth: true, headers: true }).extend({
  url: z.string(),
  source_id: z.int().positive().optional().describe("Sends this source's secrets, if the address is on its origin."),
});

async function preview(http: HttpClient, given: z.output<typeof previewBody>): Promise<SourcePreview> {
  const { urls, options } = requestsFor(http, readAddress(given.url, given), given);
  const [url, response] = await firstAnswer(http, urls, options);
  if (response instanceof HttpError) throw response;
  if (!hasDocument(response)) throw new Problem(422, `${describeResponse(response)}.`);
  const page = pageOfResponse(response);
  const load = loaderFor(http, url, options);
  const result: SourcePreview = { choices: [], notes: [] };

  async function attempt(work: () => Promise<unknown>): Promise<void> {
    await work().catch((error) => {
      if (!(error instanceof FeedError || error instanceof HttpError)) throw error;
      result.notes.push(error.message.replace(/\.?$/, "."));
    });
  }
  async function offer(address: string, document: Page | string, way: WayToRead): Promise<void> {
    if (typeof document === "string") throw new FeedError("not_a_feed", document);
    await takeTurn();
    const { feed, entries } = readFeed(await newestPartsOrSelf(http, url, document, options), { sourceId: 0, ...way });
    const items = entries.slice(0, SHOWN_ITEMS).map((entry) => entry.item);
    result.choices.push({
      url: address,
      ...way,
      format: feed.format,
      title: feed.title,
      item_count: entries.length,
      items,
    });
  }
  const offerFound = async (address: string | null) => address && offer(address, await load(address), AS_IT_IS);

  if (!given.reader && isFeed(page)) {
    await attempt(() => offer(url, page, { reader: null, mapping: given.mapping ?? null }));
    return result;
  }
  const reader = given.reader ?? { type: readerTypeOf(page) };
  const searches = !given.reader && reader.type === "page";
  if (searches) {
    await attempt(async () => {
      const feed = await discoverFeed(page, load);
      if (feed.fault) result.notes.push(`${feed.fault}.`);
      await offerFound(feed.url);
    });
  }
  const hasFeed = result.choices.length > 0;
  await attempt(async () => {
    for (const way of waysToRead(page, reader, given.mapping ?? null)) await offer(url, page, way);
  });
  if (searches && !hasFeed) await attempt(async () => offerFound(await discoverSitemap(page.url, load)));
  return result;
}

async function secretsOf({ db, secrets }: Context, tenantId: string, given: z.output<typeof previewBody>) {
  const { url, source_id } = given;
  if (source_id === undefined) return {};
  const source = found(await findSourceSettings(db, tenantId, source_id), "source");
  const address = readAddress(url, given, fillerFor(secrets, tenantId, source)).url;
  if (!source.url || !staysOnOrigin(source.url, address)) return {};
  const { basicAuth, headers } = openSecrets(secrets, tenantId, source);
  return { basic_auth: basicAuth, headers, whole: isMasked(url) ? address : undefined };
}

export const previewRoutes: Routes = (app, context) => {
  app.post(
    "/api/v1/sources/preview",
    {
      schema: {
        tags,
        summary: "Show the ways in which an address can be followed, with their items",
        description: "Nothing is saved. With a reader, only the address itself is read.",
        body: previewBody,
        response: { 200: previewSchema },
      },
    },
    async ({ body, caller }) => {
      const { whole, ...secrets } = await secretsOf(context, caller.tenantId, body);
      const polite = heedingHolds(context, caller.tenantId);
      const http = whole ? maskingClient(polite, whole) : polite;
      const result = await preview(http, { ...secrets, ...body, url: whole ?? body.url }).catch((error) => {
        throw error instanceof HttpError ? new Problem(422, `${error.message}.`) : error;
      });
      if (result.choices.length === 0) throw new Problem(422, result.notes.join(" "));
      // A caller who did not give the secrets is not shown them.
      if (whole) for (const choice of result.choices) choice.url = maskSecrets(choice.url);
      return result;
    },
  );
};
