import { webUrl } from "../urls.ts";
import { rawValue } from "./attributes.ts";
import { decodeValue } from "./character-data.ts";
import type { Element } from "./outline.ts";

/** An attribute's decoded value; empty if it is absent. */
export function attribute(element: Element, name: string): string {
  const raw = rawValue(element.attributes, name);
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
