import { escapeUTF8 } from "entities";

export interface ExportedSource {
  url: string;
  title: string | null;
  siteUrl: string | null;
  tags: readonly string[];
}

interface Folder {
  folders: Map<string, Folder>;
  sources: ExportedSource[];
}

const emptyFolder = (): Folder => ({ folders: new Map(), sources: [] });

// XML cannot hold control characters, even escaped.
const quoted = (text: string) => `"${escapeUTF8(text.replace(/[\p{Cc}\ufffe\uffff]/gu, " "))}"`;

function* linesOf(folder: Folder, indent: string): Generator<string> {
  for (const [name, inner] of folder.folders) {
    yield `${indent}<outline text=${quoted(name)} title=${quoted(name)}>`;
    yield* linesOf(inner, `${indent}  `);
    yield `${indent}</outline>`;
  }
  for (const { url, title, siteUrl } of folder.sources) {
    const name = quoted(title ?? url);
    const site = siteUrl ? ` htmlUrl=${quoted(siteUrl)}` : "";
    yield `${indent}<outline type="rss" text=${name} title=${name} xmlUrl=${quoted(url)}${site}/>`;
  }
}

/** Each source appears once, with its tags as nested folders, so that importing the file gives the same tags. */
export function writeOpml(sources: Iterable<ExportedSource>): string {
  const root = emptyFolder();
  for (const source of sources) {
    let folder = root;
    for (const tag of source.tags) {
      const inner = folder.folders.get(tag) ?? emptyFolder();
      folder.folders.set(tag, inner);
      folder = inner;
    }
    folder.sources.push(source);
  }
  const head = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<opml version="2.0">',
    "  <head><title>freshet sources</title></head>",
  ];
  return [...head, "  <body>", ...linesOf(root, "    "), "  </body>", "</opml>", ""].join("\n");
}
