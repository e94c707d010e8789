import type { Enclosure, Item } from "../../../schemas/item.ts";
import { itemKey } from "../../../schemas/item-record.ts";
import { replaceMember } from "./json-text.ts";
import { instantOf, OWN_TYPE } from "./model.ts";

/** One revision of a stored item. Its times are ISO 8601 text. */
export interface ServedRevision extends Item {
  item_id: number;
  revision: number;
  committed_at: string;
  /** Given only for an item that has no date. */
  fetched_at: string | null;
  /** Given only after the first revision. */
  first_published_at: string | null;
  language: string | null;
  categories: string[] | null;
  enclosures: Enclosure[] | null;
  structured: string | null;
  full_text: string | null;
}

export interface ItemOptions {
  /** Across sources, only a source's id and an external id together are unique. */
  qualifyIds: boolean;
  atAction: number | undefined;
  withText: boolean;
}

interface Rendered {
  id: string;
  publishedAt: number;
  json: string;
}

/** The model has no item without a time, so an undated one is placed by its arrival. Its content stays undated. */
const placeOf = (revision: ServedRevision) => revision.published_at ?? revision.fetched_at ?? revision.committed_at;

/** The newest `size` revisions. */
export function windowOf(revisions: ServedRevision[], size: number): ServedRevision[] {
  if (revisions.length <= size) return revisions;
  return revisions
    .map((revision) => ({ revision, time: Date.parse(placeOf(revision)) }))
    .sort((a, b) => b.time - a.time || b.revision.item_id - a.revision.item_id)
    .slice(0, size)
    .map(({ revision }) => revision);
}

function assetsOf({ thumbnail_url, enclosures }: ServedRevision) {
  const files = (enclosures ?? []).map(({ url, media_type }, index) => ({
    id: `enclosure-${index + 1}`,
    kind: /^(?:image|audio|video)\b/.exec(media_type ?? "")?.[0] ?? "file",
    href: url,
    mediaType: media_type,
    altText: null,
  }));
  return thumbnail_url
    ? [...files, { id: "thumbnail", kind: "image", href: thumbnail_url, mediaType: null, altText: null }]
    : files;
}

function renderFrozen(id: string, revision: ServedRevision, { withText }: ItemOptions): Rendered {
  const { title, url, author, summary, thumbnail_url, published_at, kind, language } = revision;
  const publishedAt = placeOf(revision);
  const json = JSON.stringify({
    id,
    type: OWN_TYPE,
    definitionVersion: 1,
    revision: revision.revision,
    effectiveAt: revision.first_published_at ?? publishedAt,
    asOf: revision.committed_at,
    publishedAt,
    content: {
      title,
      url,
      author,
      summary,
      thumbnail_url,
      published_at,
      kind,
      categories: revision.categories ?? [],
      language,
      full_text: withText ? (revision.full_text ?? summary) : undefined,
    },
    entities: [],
    assets: assetsOf(revision),
  });
  return { id, publishedAt: Date.parse(publishedAt), json };
}

function render(revision: ServedRevision, options: ItemOptions): Rendered | [] {
  const { source_id, external_id, structured } = revision;
  const { qualifyIds, atAction } = options;
  const id = qualifyIds ? itemKey(source_id, external_id) : external_id;
  if (structured === null) return atAction === undefined ? renderFrozen(id, revision, options) : [];

  const { publishedAt, content } = JSON.parse(structured);
  const action = content?.actionNumber;
  if (atAction !== undefined && !(Number.isInteger(action) && action <= atAction)) return [];
  return {
    id,
    publishedAt: instantOf(publishedAt) ?? Date.parse(placeOf(revision)),
    json: qualifyIds ? replaceMember(structured, "id", id) : structured,
  };
}

/** The body of a snapshot: the members of `head`, then the items in delivery order. */
export function renderSnapshot(
  head: { snapshotAt: string },
  revisions: ServedRevision[],
  options: ItemOptions,
): string {
  const items = revisions
    .flatMap((revision) => render(revision, options))
    .sort((a, b) => b.publishedAt - a.publishedAt || (a.id < b.id ? -1 : 1))
    .map(({ json }) => json);
  return `${JSON.stringify(head).slice(0, -1)},"items":[${items.join(",")}]}`;
}
