import type { Entry } from "../../../schemas/item.ts";
import { canonicalLink } from "./canonical-link.ts";

export interface ProfileFacts {
  itemId: number;
  revision: number;
  sourceId: number;
  /** Equal for the items that one poll brought. */
  stamp: number;
  title: string | null;
  summary: string | null;
  url: string | null;
  enclosure: string | null;
  published: number | null;
}

/** One version of an item, as far as it tells which article the item is. */
export interface ItemProfile extends ProfileFacts {
  title: string;
  link: string | null;
  fragment: string;
}

export function profileOf(facts: ProfileFacts): ItemProfile {
  return {
    ...facts,
    title: (facts.title ?? "").toLowerCase(),
    // Podcast hosts vary the scheme, the host and the query of one file.
    enclosure: facts.enclosure?.split("?", 1)[0]?.split("/").slice(3).join("/") ?? null,
    link: canonicalLink(facts.url),
    fragment: facts.url?.split("#")[1] ?? "",
  };
}

export function profileOfEntry(
  { item, details }: Entry,
  version: Pick<ItemProfile, "itemId" | "revision" | "stamp">,
): ItemProfile {
  const { source_id: sourceId, title, summary, url, published_at } = item;
  const enclosure = details?.enclosures[0]?.url ?? null;
  const published = published_at === null ? null : Date.parse(published_at);
  return profileOf({ ...version, sourceId, title, summary, url, enclosure, published });
}

const HOUR_MS = 3_600_000;
const TYPO_LENGTH = 2;

const numbersIn = (title: string) => title.match(/\d+/g)?.join() ?? "";
const isHomePage = (link: string) => !/[/?]/.test(link);
const haveOtherFiles = (a: ItemProfile, b: ItemProfile) =>
  !!a.enclosure && !!b.enclosure && a.enclosure !== b.enclosure;
const haveOneText = (a: ItemProfile, b: ItemProfile) => a.summary !== null && a.summary === b.summary;

function differByATypo(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let shared = 0;
  while (shared < shorter && a[shared] === b[shared]) shared++;
  for (let back = 1; shared < shorter && a.at(-back) === b.at(-back); back++) shared++;
  return Math.max(a.length, b.length) - shared <= TYPO_LENGTH;
}

/** For two items of one feed with one link. When in doubt they differ: a lost alert is worse than a repeated one. */
function isReissueAtLink(a: ItemProfile, b: ItemProfile, linkIsShared: boolean): boolean {
  const couldBeAnEdit = a.stamp !== b.stamp && a.fragment === b.fragment;
  if (a.title === b.title && a.title !== "") {
    if (a.published === b.published && a.summary === b.summary) return a.published !== null || !haveOtherFiles(a, b);
    if (haveOtherFiles(a, b) || !couldBeAnEdit) return false;
    if (a.published === null && b.published === null) return !linkIsShared;
    return a.published === b.published || (haveOneText(a, b) && !linkIsShared);
  }
  if (haveOtherFiles(a, b) || a.published !== b.published) return false;
  if (a.title === b.title && haveOneText(a, b)) return true;
  if (!couldBeAnEdit || linkIsShared || numbersIn(a.title) !== numbersIn(b.title)) return false;
  return a.published !== null || (a.title !== "" && differByATypo(a.title, b.title));
}

/** For two items of one feed with different links, as after a change of blog engine. */
function isReissueElsewhere(a: ItemProfile, b: ItemProfile): boolean {
  if (a.stamp === b.stamp || a.title !== b.title || a.published !== b.published) return false;
  if (a.title === "") return a.published !== null && haveOneText(a, b);
  if (a.published === null) return haveOneText(a, b);
  // Many items can share a date that has no time of day.
  return a.published % HOUR_MS !== 0 || a.summary === b.summary;
}

/** Whether two items of one feed, or two items with one link, are one article. */
export function isSameArticle(a: ItemProfile, b: ItemProfile, linkIsShared: boolean): boolean {
  if (a.link === null || a.link !== b.link) return a.sourceId === b.sourceId && isReissueElsewhere(a, b);
  if (a.sourceId === b.sourceId) return isReissueAtLink(a, b, linkIsShared || isHomePage(a.link));
  if (a.title !== b.title) return !linkIsShared && !haveOtherFiles(a, b);
  return !linkIsShared || a.published === b.published || haveOneText(a, b);
}

/** Whether one feed uses the link of these profiles for different items, so that it names no article. */
export function isSharedLink(atLink: ItemProfile[]): boolean {
  const firstOfSource = new Map<number, ItemProfile>();
  return atLink.some((profile) => {
    const first = firstOfSource.get(profile.sourceId) ?? profile;
    firstOfSource.set(profile.sourceId, first);
    return first.itemId !== profile.itemId && !isReissueAtLink(first, profile, false);
  });
}
