import type { Kind } from "../../../schemas/item.ts";

/** What a feed's head says of its entries. `site` is an ordinary site, whose links to videos are still articles. */
export type KindHint = "video" | "post" | "site" | "none";

const VIDEO_SOFTWARE = /^(?:PeerTube|Toraifōsu)/i;
const POST_SOFTWARE = /^(?:Mastodon|Hometown|GoToSocial|Pleroma|Akkoma|Misskey)\b/i;

const site = (hosts: string, path = "") => new RegExp(`^https?://(?:[\\w-]+\\.)?(?:${hosts})/${path}`);
const VIDEO_SITE = site(String.raw`(?:youtube|vimeo|dailymotion|odysee|rumble|bitchute)\.com|twitch\.tv`);
const POST_SITE = site(String.raw`reddit\.com|bsky\.app`, "(?:r/|u/|user/|profile/|search|domain/|\\.rss|$)");
const BLOG_OF_A_SITE = /^https?:\/\/(?:blog|developers?|engineering|status)\.|^https?:\/\/[^/]+\/blog\b/;
const WATCH_PAGE = site(
  String.raw`youtube\.com(?=/(?:watch|shorts/|live/))|youtu\.be|vimeo\.com(?=/\d)|dailymotion\.com(?=/video/)|` +
    String.raw`twitch\.tv(?=/videos/)|ted\.com(?=/talks/)|bilibili\.com(?=/video/)|nicovideo\.jp(?=/watch/)|` +
    String.raw`odysee\.com(?=/@)|rumble\.com(?=/v)|bitchute\.com(?=/(?:video|embed)/)`,
);
const PEERTUBE_PAGE = /\/(?:videos\/watch\/[\da-f-]{36}|w\/[1-9A-HJ-NP-Za-km-z]{22})$/;
const MASTODON_PAGE = /^https?:\/\/[^/]+\/(?:@[\w.]+|users\/[\w.]+\/statuses)\/\d{6,}$/;
const POST_ID = /^(?:at:\/\/[^/]+\/app\.bsky\.feed\.post\/|t[13]_[\da-z]+$)/;

export function feedKind(generator: string | null, siteUrl: string | null): KindHint {
  if (VIDEO_SOFTWARE.test(generator ?? "")) return "video";
  if (POST_SOFTWARE.test(generator ?? "")) return "post";
  if (!siteUrl) return "none";
  if (BLOG_OF_A_SITE.test(siteUrl)) return "site";
  return VIDEO_SITE.test(siteUrl) ? "video" : POST_SITE.test(siteUrl) ? "post" : "site";
}

export function entryKind(
  { id, url, title }: Record<"id" | "url" | "title", string | null>,
  hint: KindHint,
  hasPlayer: boolean,
): Kind {
  if (hint === "video" || hint === "post") return hint;
  if (id && POST_ID.test(id)) return "post";
  if (id?.startsWith("yt:video:")) return "video";
  if (!url) return "article";
  if (!title && MASTODON_PAGE.test(url)) return "post";
  // A link blog's entry may point at a watch page too, but it has an id of its own.
  const isThePage = hint === "none" || hasPlayer || id === null || id === url;
  return isThePage && (WATCH_PAGE.test(url) || PEERTUBE_PAGE.test(url)) ? "video" : "article";
}
