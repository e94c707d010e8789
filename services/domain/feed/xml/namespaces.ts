import type { ByteString } from "../format.ts";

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
  yandex: ["news.yandex.ru"],
  xhtml: ["w3.org/1999/xhtml"],
};

const FOREIGN = "?";
const BY_ADDRESS = new Map(Object.entries(NAMESPACES).flatMap(([usual, list]) => list.map((uri) => [uri, usual])));
const DECLARATION = /\sxmlns(?::([\w.-]+))?\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const REMEMBERED_NAMES = 1000;

function usualPrefix(uri: string): string {
  return BY_ADDRESS.get(uri.toLowerCase().replace(/^\s*(?:https?:\/\/)?(?:www\.)?|[/#\s]{1,4}$/g, "")) ?? FOREIGN;
}

/** The namespace declarations in force at one place of a document. */
export class Scope {
  private readonly parent: Scope | undefined;
  private readonly prefixes: Map<string, string>;
  private readonly names = new Map<string, string>();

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

  /** The scope in which names without a prefix belong to the given namespace. */
  withDefault(usual: string): Scope {
    return new Scope(new Map([["", usual]]), this);
  }

  /** A name in lower case under its namespace's usual prefix. RSS and Atom names get none: feeds mix the two. */
  resolve(written: string): string {
    let name = this.names.get(written);
    if (name === undefined) {
      const namespace = this.namespaceOf(written);
      const local = written.slice(written.indexOf(":") + 1).toLowerCase();
      name = namespace === "rss" || namespace === "atom" ? local : `${namespace}:${local}`;
      if (this.names.size < REMEMBERED_NAMES) this.names.set(written, name);
    }
    return name;
  }

  /** A prefix that was never declared is taken at its word. */
  namespaceOf(written: string): string {
    const prefix = written.slice(0, Math.max(0, written.indexOf(":")));
    return this.declared(prefix) ?? (prefix.toLowerCase() || "rss");
  }

  private declared(prefix: string): string | undefined {
    return this.prefixes.get(prefix) ?? this.parent?.declared(prefix);
  }

  toJSON(): unknown {
    return [[...this.prefixes], this.parent];
  }
}
