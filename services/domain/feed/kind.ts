import type { Kind } from "../../../schemas/item.ts";

/** What a feed's head says of its entries: their kind, or that it is an ordinary site's, or nothing. */
export type KindHint = "video" | "post" | "site" | "none";

const VIDEO_SOFTWARE = /^(?:PeerTube|Toraifōsu)/i;
const POST_SOFTWARE = /^(?:Mastodon|Hometown|GoToSocial|Pleroma|Akkoma|Misskey)\b/i;

const site = (hosts: string) => new RegExp(`^https?://(?:[\\w-]+\\.)?(?:${hosts})/`);
const PLATFORM = site(
  String.raw`(?:youtube|vimeo|dailymotion|odysee|rumble|bitchute|reddit)\.com|twitch\.tv|bsky\.app`,
);
const POST_PAGE = site(String.raw`reddit\.com(?=/(?:r|u|user|comments)/)|bsky\.app(?=/profile/)`);
const WATCH_PAGE = site(
  String.raw`youtube\.com(?=/(?:watch|shorts/|live/))|youtu\.be|vimeo\.com(?=/\d)|dailymotion\.com(?=/video/)|` +
    String.raw`twitch\.tv(?=/videos/)|ted\.com(?=/talks/)|bilibili\.com(?=/video/)|nicovideo\.jp(?=/watch/)|` +
    String.raw`odysee\.com(?=/@)|rumble\.com(?=/v)|bitchute\.com(?=/(?:video|embed)/)`,
);
const PEERTUBE_PAGE = /\/(?:videos\/watch\/[\da-f-]{36}|w\/[1-9A-HJ-NP-Za-km-z]{22})$/;
const MASTODON_PAGE = /^https?:\/\/[^/]+\/(?:@[\w.]+|users\/[\w.]+\/statuses)\/\d{6,}$/;
const REDDIT_ID = /^t[13]_[\da-z]+$/;

export const isBlueskyId = (id: string | null) => id !== null && /^at:\/\/[^/]+\/app\.bsky\.feed\.post\//.test(id);

export function feedKind(generator: string | null, siteUrl: string | null): KindHint {
  if (VIDEO_SOFTWARE.test(generator ?? "")) return "video";
  if (POST_SOFTWARE.test(generator ?? "")) return "post";
  // A platform's address alone proves nothing: podcasts give their YouTube channel as their home page.
  return !siteUrl || PLATFORM.test(siteUrl) ? "none" : "site";
}

export function entryKind(
  { id, url, title }: Record<"id" | "url" | "title", string | null>,
  hint: KindHint,
  hasPlayer: boolean,
): Kind {
  if (hint === "video" || hint === "post") return hint;
  if (isBlueskyId(id) || REDDIT_ID.test(id ?? "")) return "post";
  if (id?.startsWith("yt:video:")) return "video";
  if (!url) return "article";
  if ((!title && MASTODON_PAGE.test(url)) || (hint === "none" && POST_PAGE.test(url))) return "post";
  // A link blog's entry may point at a watch page too, but it has an id of its own.
  const isThePage = hint === "none" || hasPlayer || id === null || id === url;
  return isThePage && (WATCH_PAGE.test(url) || PEERTUBE_PAGE.test(url)) ? "video" : "article";
}
