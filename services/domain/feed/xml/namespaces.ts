import type { ByteString } from "../byte-view.ts";
import { remembering } from "../remembering.ts";

/** Each namespace that is read, under its usual prefix. Addresses lack their scheme, `www.` and last slash. */
const NAMESPACES = {
  rss: ["", "purl.org/rss/1.0", "my.netscape.com/rdf/simple/0.9", "backend.userland.com/rss2"],
  atom: ["w3.org/2005/atom", "purl.org/atom/ns"],
  rdf: ["w3.org/1999/02/22-rdf-syntax-ns"],
  content: ["purl.org/rss/1.0/modules/content"],
  dc: ["purl.org/dc/elements/1.1", "purl.org/dc/elements/1.0"],
  dcterms: ["purl.org/dc/terms"],
  media: [
    "search.yahoo.com/mrss",
    "video.search.yahoo.com/mrss",
    "tools.search.yahoo.com/mrss",
    "rssboard.org/media-rss",
  ],
  itunes: ["itunes.com/dtds/podcast-1.0.dtd"],
  podcast: ["podcastindex.org/namespace/1.0", "github.com/podcastindex-org/podcast-namespace/blob/main/docs/1.0.md"],
  yt: ["youtube.com/xml/schemas/2015", "gdata.youtube.com/schemas/2007"],
  fh: ["purl.org/syndication/history/1.0"],
  at: ["purl.org/atompub/tombstones/1.0"],
  feedburner: ["rssnamespace.org/feedburner/ext/1.0"],
  yandex: ["news.yandex.ru"],
  xhtml: ["w3.org/1999/xhtml"],
};

const FOREIGN = "?";
const BY_ADDRESS = new Map(Object.entries(NAMESPACES).flatMap(([usual, list]) => list.map((uri) => [uri, usual])));
const DECLARATION = /\sxmlns(?::([\w.-]+))?\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const REMEMBERED_NAMES = 1000;

const usualPrefix = remembering(
  (uri) => BY_ADDRESS.get(uri.toLowerCase().replace(/^\s*(?:https?:\/\/)?(?:www\.)?|[/#\s]{1,4}$/g, "")) ?? FOREIGN,
);

/** The same text as a property name, which V8 compares with a literal by address and not by content. */
const knownName = remembering((name) => Object.keys({ [name]: 0 })[0] as string);

export interface ResolvedName {
  /** In lower case, under its namespace's usual prefix. RSS and Atom names get none, since feeds mix the two. */
  name: string;
  /** The namespace's usual prefix. */
  namespace: string;
}

/** The namespace declarations in force at one place of a document. */
export class Scope {
  private readonly parent: Scope | undefined;
  private readonly prefixes: Map<string, string>;
  private readonly names = new Map<string, ResolvedName>();

  constructor(prefixes = new Map<string, string>(), parent?: Scope) {
    this.prefixes = prefixes;
    this.parent = parent;
  }

  /** The scope inside a tag with these attributes. */
  within(attributes: ByteString): Scope {
    if (!attributes.includes("xmlns")) return this;
    const prefixes = new Map<string, string>();
    for (const [, prefix = "", double, single] of attributes.matchAll(DECLARATION)) {
      prefixes.set(prefix, usualPrefix(double ?? single ?? ""));
    }
    return new Scope(prefixes, this);
  }

  /** Publishers make up or mistype the namespace of the feed itself, so there a name without a prefix is the feed's. */
  asFeed(): Scope {
    return this.resolve("item").name === "item" ? this : new Scope(new Map([["", "rss"]]), this);
  }

  resolve(written: string): ResolvedName {
    let resolved = this.names.get(written);
    if (resolved === undefined) {
      const colon = written.indexOf(":");
      const prefix = written.slice(0, Math.max(0, colon));
      // A prefix that was never declared is taken at its word.
      const namespace = this.declared(prefix) ?? (prefix.toLowerCase() || "rss");
      const local = written.slice(colon + 1).toLowerCase();
      const name = namespace === "rss" || namespace === "atom" ? local : `${namespace}:${local}`;
      resolved = { name: knownName(name), namespace };
      if (this.names.size < REMEMBERED_NAMES) this.names.set(written, resolved);
    }
    return resolved;
  }

  private declared(prefix: string): string | undefined {
    return this.prefixes.get(prefix) ?? this.parent?.declared(prefix);
  }

  toJSON(): unknown {
    return [[...this.prefixes], this.parent];
  }
}
