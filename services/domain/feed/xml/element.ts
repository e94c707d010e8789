import { createRequire } from "node:module";
import type { ByteString } from "../byte-view.ts";
import { FeedError } from "../feed-error.ts";
import { webUrl } from "../urls.ts";
import { decodeValue } from "./character-data.ts";
import type { Scope } from "./namespaces.ts";
import { type Attributes, type Element, OUTLINE_NAME, outlineOf, type Vocabulary } from "./outline.ts";
import type { StartTag } from "./tags.ts";

// The package's CommonJS build is one file, and loads in a tenth of the time that its ES modules take.
const { XMLParser }: typeof import("fast-xml-parser") = createRequire(import.meta.url)("fast-xml-parser");

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  jPath: false,
  // Without one of these the parser builds its own at every call, even though it decodes nothing.
  entityDecoder: { decode: String, reset() {}, setXmlVersion() {}, addInputEntities() {}, setExternalEntities() {} },
});

type ParsedNode = { ":@"?: Attributes; [OUTLINE_NAME]?: ParsedNode[] };

/** Reads an element from its start tag and content, keeping the descendants that the vocabulary names. */
export function readElement(tag: StartTag, content: ByteString, scope: Scope, wanted: Vocabulary): Element {
  const { outline, root } = outlineOf(tag, content, scope, wanted);
  if (outline.xml.includes("=")) complete(parse(outline.xml), outline.elements.reverse());
  return root;
}

function complete(nodes: ParsedNode[], waiting: Element[]): void {
  for (const node of nodes) {
    const element = waiting.pop();
    if (!element) throw new FeedError("malformed", "The XML cannot be read.");
    element.attributes = node[":@"];
    const children = node[OUTLINE_NAME];
    if (children?.length) complete(children, waiting);
  }
}

function parse(xml: string): ParsedNode[] {
  try {
    return parser.parse(xml);
  } catch (error) {
    throw new FeedError("malformed", `The XML cannot be read: ${(error as Error).message.slice(0, 100)}`);
  }
}

/** An attribute's decoded value; empty if it is absent. */
export function attribute(element: Element, name: string): string {
  const raw = element.attributes?.[name];
  return raw ? decodeValue(raw) : "";
}

/** The base address inside an element. */
export function baseOf(element: Element, outer: string | null): string | null {
  return webUrl(attribute(element, "xml:base"), outer) ?? outer;
}

/** The first value that `read` finds among the children, trying the names in order. */
export function firstOf<T>(parent: Element, names: readonly string[], read: (child: Element) => T | null): T | null {
  for (const name of names) {
    for (const child of parent.children) {
      const value = child.name === name ? read(child) : null;
      if (value) return value;
    }
  }
  return null;
}
