import { withPlainEscapes } from "./escapes.ts";
import { rulesForHost } from "./site-rules.ts";

/** What feeds add to a link, beside what the list has. Medium's `source` differs in each of its feeds. */
const NOT_CONTENT = new RegExp(
  `^(?:${[
    "(?:utm_|mtm_|itm_|hsa_|wt[._]|guce_|(?:at|ns)_(?:campaign|m?channel|medium|source|link|custom|format|ptr|bbc|fee)).*",
    "(?:gad_source|[dy]clid|[gw]braid|(?:msclk|twcl|ttcl|igsh|srslt|[oi]c|sm)id|igsh|li_fat_id|_g[al]|s_cid|xtor|smtyp)(?:=.*)?",
    "(?:sr_share|maca|traffic_source|ref|ref_src|ref_url|referrer|guccounter|__twitter_impression)(?:=.*)?",
    "(?:source|src|from|origin|via|partner|emc|mod|cmp|cid|_location)=(?:rss|atom|feed)(?![a-z]).*|feature=(?:youtu|share).*",
    "(?:rss|amp)(?:=(?:1|yes|true)?)?|(?:output|outputtype|format)=amp|m=[01]",
    "(?:phpsessid|jsessionid|sessionid)=.*|s(?:id)?=[0-9a-f]{32}",
  ].join("|")})$`,
);

const PLAIN = /^https?:\/\/([a-z\d.-]+)(\/[\w./-]*)$/;
const EDITION = /(?<=^|\.)(?:www|m|mobile|amp)\.(?=[^.]+\.[^.])/g;
const OTHER_NAMES: Record<string, string> = { "x.com": "twitter.com", "old.reddit.com": "reddit.com" };
const AMP_OR_SESSION = /^\/amp(?=\/.)|(?<=[^/])\/amp$|\.amp(?=(?:\.html)?$)|;jsessionid=.*/gi;
const YOUTUBE =
  /^(?:youtu\.be\/|youtube(?:-nocookie)?\.com\/(?:(?:shorts|embed|live|v)\/|watch\?(?:.*&)?v=))([\w-]{11})(?![\w-])/;

/** Parameters are not decoded: those in an old encoding would all become U+FFFD, and so equal. */
function contentParameters({ host, search }: URL): string {
  if (search === "") return "";
  const { tracking } = rulesForHost(host);
  const isContent = (parameter: string) => {
    const lower = parameter.toLowerCase();
    return lower !== "" && !tracking.has(lower.split("=", 1).join("")) && !NOT_CONTENT.test(lower);
  };
  // Feeds that escape a link twice leave "amp;" before each parameter but the first.
  const parameters = withPlainEscapes(search.slice(1))
    .replaceAll("+", "%20")
    .split(/&(?:amp;)?/);
  return parameters.filter(isContent).sort().join("&");
}

function spell(host: string, path: string, query: string): string {
  const name = host.replace(EDITION, "");
  let end = path.length;
  while (path[end - 1] === "/") end--;
  const link = (OTHER_NAMES[name] ?? name) + path.slice(0, end).replace(AMP_OR_SESSION, "") + (query && `?${query}`);
  const video = YOUTUBE.exec(link)?.[1];
  return video ? `youtube.com/watch?v=${video}` : link;
}

/** One spelling for all the forms of an address, without its fragment; null for what is no web address. */
export function canonicalLink(link: string | null): string | null {
  const [, host, path] = PLAIN.exec(link ?? "") ?? [];
  if (host && path) return spell(host, path, "");
  const url = URL.parse(link ?? "");
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return null;
  return spell(url.host, withPlainEscapes(url.pathname), contentParameters(url));
}
