import type { Element } from "../../html/nodes.ts";
import { displayName } from "../author.ts";
import { draftOf } from "../drafts.ts";
import type { Draft } from "../format.ts";
import type { PageField } from "../reader.ts";
import type { Card } from "./cards.ts";
import { idOfLink, type Links } from "./links.ts";
import { dateOf, lineOf, linkOf, pictureOf, summaryOf, Teaser } from "./teaser.ts";

/** The user's selectors for an item's fields. */
export type FieldFinders = Partial<Record<PageField, (card: Element) => Element | undefined>>;

/** Reads each field where the user says that it is, or else where it seems to be. */
export function readCard(links: Links, card: Card, chosen: FieldFinders): Draft {
  const { page } = links;
  const teaser = new Teaser(links, card);
  function field(name: PageField, read: (element: Element) => string | null, guess: () => string | null | undefined) {
    const find = chosen[name];
    const element = find?.(card.element);
    return (find ? element && read(element) : guess()) || null;
  }
  const url = field(
    "url",
    (element) => linkOf(page, element) ?? page.resolve(lineOf(element)),
    () => card.link?.target.url ?? linkOf(page, card.element),
  );
  const title = field("title", lineOf, () => teaser.title());
  return draftOf({
    id: url && idOfLink(url),
    url,
    title,
    summary: field("summary", summaryOf, () => teaser.summary(title)),
    published_at: field("published_at", dateOf, () => teaser.date(title, url)),
    author: displayName(field("author", lineOf, () => teaser.author())?.replace(/^by /i, "") ?? null),
    thumbnail_url: field(
      "thumbnail_url",
      (element) => pictureOf(page, element),
      () => teaser.picture(),
    ),
  });
}
