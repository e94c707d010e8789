const YOUTUBE_FEED = "https://www.youtube.com/feeds/videos.xml";

function youtube({ pathname, searchParams }: URL): string | null {
  const named = (name: string, value: string | null | undefined) =>
    value ? `${YOUTUBE_FEED}?${name}=${encodeURIComponent(value)}` : null;
  if (pathname.endsWith("/feeds/videos.xml")) {
    return (
      ["channel_id", "playlist_id", "user"].map((name) => named(name, searchParams.get(name))).find(Boolean) ?? null
    );
  }
  return (
    named("playlist_id", searchParams.get("list")) ??
    named("channel_id", /^\/channel\/(UC[\w-]+)/.exec(pathname)?.[1]) ??
    named("user", /^\/user\/([\w.-]+)/.exec(pathname)?.[1])
  );
}

function reddit({ pathname, searchParams }: URL): string | null {
  const match = /^\/(r|u|user)\/([\w+-]+)((?:\/[\w-]+)*)\/?(?:\.rss)?$/i.exec(pathname);
  if (!match) return null;
  const [, kind = "", name = "", rest] = match;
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
  const [owner, repository, section = "releases", ...rest] = pathname.split("/").filter(Boolean);
  if (!owner) return null;
  if (!repository) return `https://github.com/${owner.toLowerCase()}.atom`;
  const base = `https://github.com/${owner}/${repository.replace(/\.git$/, "")}`.toLowerCase();
  if (section === "commits") return `${base}/${["commits", ...rest].join("/")}.atom`;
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
