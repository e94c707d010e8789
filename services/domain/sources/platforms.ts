const YOUTUBE_FEED = "https://www.youtube.com/feeds/videos.xml";
/** Playlists that anyone can read. Mixes (RD), Watch later (WL) and liked videos (LL) are made for one viewer. */
const PUBLIC_PLAYLIST = /^(?:PL|UU|FL|OLAK)[\w-]+$/;
/** First steps of a path that are GitHub's own pages, not accounts. */
const GITHUB_PAGES = new Set(
  `about account advisories apps codespaces collections contact copilot customer-stories dashboard discussions enterprise
  enterprises events explore features issues join login marketplace new notifications organizations orgs pricing pulls
  readme resources search security security-advisories settings signup site solutions sponsors stars team topics
  trending users`.split(/\s+/),
);

function youtube({ pathname, searchParams }: URL): string | null {
  const named = (name: string, value: string | null | undefined) =>
    value ? `${YOUTUBE_FEED}?${name}=${encodeURIComponent(value)}` : null;
  if (pathname.endsWith("/feeds/videos.xml")) {
    return (
      ["channel_id", "playlist_id", "user"].map((name) => named(name, searchParams.get(name))).find(Boolean) ?? null
    );
  }
  return (
    named("playlist_id", PUBLIC_PLAYLIST.exec(searchParams.get("list") ?? "")?.[0]) ??
    named("channel_id", /^\/channel\/(UC[\w-]+)/.exec(pathname)?.[1]) ??
    named("user", /^\/user\/([\w.-]+)/.exec(pathname)?.[1])
  );
}

function reddit({ pathname, searchParams }: URL): string | null {
  const match = /^\/(r|u|user)\/([\w+-]+)((?:\/[\w-]+)*)\/?(?:\.rss)?$/i.exec(pathname);
  if (!match) return null;
  const [, kind = "", name = "", rest] = match;
  // A share link is a code that only Reddit's redirect resolves.
  if (rest?.startsWith("/s/")) return null;
  const query = new URLSearchParams([...searchParams].filter(([key]) => !/^(?:utm_|share_id$|rdt$)/.test(key)));
  const section = kind.toLowerCase() === "r" ? "r" : "user";
  return `https://www.reddit.com/${section}/${name.toLowerCase()}${rest}/.rss${query.size > 0 ? `?${query}` : ""}`;
}

function bluesky({ pathname }: URL): string | null {
  const handle = /^\/profile\/([^/]+)(?:\/rss)?\/?$/.exec(pathname)?.[1];
  return handle ? `https://bsky.app/profile/${handle.toLowerCase()}/rss` : null;
}

function github({ pathname }: URL): string | null {
  if (pathname.endsWith(".atom")) return null;
  // An organisation's own page is also at /orgs/NAME.
  const steps = pathname.replace(/^\/orgs(?=\/[^/]+\/?$)/, "").split("/");
  const [owner, repository, section = "releases", ...rest] = steps.filter(Boolean);
  if (!owner || GITHUB_PAGES.has(owner.toLowerCase())) return null;
  if (!repository) return `https://github.com/${owner.toLowerCase()}.atom`;
  const base = `https://github.com/${owner}/${repository.replace(/\.git$/, "")}`.toLowerCase();
  if (section === "commits") return `${base}/${["commits", ...rest].join("/")}.atom`;
  // A release's file may be a feed itself, as an updater's appcast is.
  if (rest.includes("download")) return null;
  return section === "releases" || section === "tags" ? `${base}/${section}.atom` : null;
}

const platforms: [host: RegExp, feedOf: (url: URL) => string | null][] = [
  [/^(?:www\.|m\.|music\.)?youtube\.com$/, youtube],
  [/^(?:www\.|old\.|new\.|m\.)?reddit\.com$/, reddit],
  [/^bsky\.app$/, bluesky],
  [/^(?:www\.)?github\.com$/, github],
];

/** The feed of a page on a well-known host, where the page's address alone gives it. */
export function knownFeedOf(url: URL): string | null {
  return platforms.find(([host]) => host.test(url.hostname))?.[1](url) ?? null;
}

/** Feeds that this page would have if its host ran Mastodon or PeerTube. Any host may, so they must be tried. */
export function possibleProfileFeeds({ origin, pathname }: URL): string[] {
  const mastodon = /^\/(?:@|users\/)([\w.-]+)(?:@([\w.-]+))?\/?$/.exec(pathname);
  if (mastodon) return [`${mastodon[2] ? `https://${mastodon[2]}` : origin}/@${mastodon[1]}.rss`];
  const hashtag = /^\/tags\/([^/.]+)\/?$/.exec(pathname);
  if (hashtag) return [`${origin}/tags/${hashtag[1]}.rss`];
  const peertube = /^\/(c|video-channels|a|accounts)\/([\w.@:-]+)(?:\/[\w-]*)?$/.exec(pathname);
  if (!peertube) return [];
  const parameter = peertube[1]?.startsWith("a") ? "accountName" : "videoChannelName";
  return [`${origin}/feeds/videos.xml?${parameter}=${peertube[2]}`];
}

/** YouTube's feeds name no hub, and the topic that its hub knows is not their own address. */
export function youtubePushTopic(address: string): { hub: string; topic: string } | null {
  if (!address.startsWith(`${YOUTUBE_FEED}?channel_id=`)) return null;
  return { hub: "https://pubsubhubbub.appspot.com/", topic: address.replace("/feeds/", "/xml/feeds/") };
}
