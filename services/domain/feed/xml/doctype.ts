import type { ByteString } from "../byte-view.ts";
import { FeedError } from "../feed-error.ts";
import { FEED_LIMITS } from "../limits.ts";

const DECLARATION = /<!ENTITY\s+([\w.:-]+)\s+(?:"([^"]*)"|'([^']*)'|SYSTEM|PUBLIC)/g;
const REFERENCE_OR_CDATA = /&([\w.:-]{1,100});|<!\[CDATA\[.*?(?:\]\]>|$)/gs;
const PREDEFINED = /^(?:lt|gt|amp|quot|apos)$/;

/** Replaces references to the entities that the prolog declares. An external entity is never read: it is empty. */
export function expandEntities(prolog: ByteString, body: ByteString): ByteString {
  const declared = new Map<string, ByteString>();
  for (const [, name = "", double, single] of prolog.matchAll(DECLARATION)) {
    if (!declared.has(name) && !PREDEFINED.test(name)) declared.set(name, double ?? single ?? "");
  }
  const expanded = new Map<string, ByteString>();
  let added = 0;

  function expand(text: ByteString, depth: number): ByteString {
    return text.replace(REFERENCE_OR_CDATA, (whole, name = "") => {
      const definition = declared.get(name);
      if (definition === undefined) return whole;
      if (depth > FEED_LIMITS.nesting) throw refusal(`nest more than ${FEED_LIMITS.nesting} deep`);
      const value = expanded.get(name) ?? expand(definition, depth + 1);
      expanded.set(name, value);
      added += value.length;
      if (added > FEED_LIMITS.expansionBytes)
        throw refusal(`add more than ${FEED_LIMITS.expansionBytes / 2 ** 20} MiB`);
      return value;
    });
  }
  return declared.size === 0 ? body : expand(body, 0);
}

const refusal = (what: string) => new FeedError("entity_expansion", `The entities of the document's DOCTYPE ${what}.`);
