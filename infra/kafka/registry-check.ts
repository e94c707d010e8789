import { type Codec, isWellFormed, schemaIdOf } from "../../schemas/codec.ts";
import { DETAILS_HEADER, PROVENANCE_HEADER } from "../../schemas/item-record.ts";
import type { SchemaName } from "../../schemas/records.ts";
import { type IncomingRecord, TOPIC_NAMES, TOPICS, type Topic } from "../../schemas/topics.ts";
import { Misconfigured, sortError } from "../runtime/errors.ts";
import type { Admin } from "./admin.ts";
import type { OffsetRange } from "./reader.ts";

interface Topics {
  admin: Admin;
  codec: Codec;
  read(topic: Topic, range: OffsetRange): AsyncGenerator<IncomingRecord[]>;
}

/** The oldest and the newest record of each partition. */
async function* samples(bus: Topics, topic: Topic): AsyncGenerator<IncomingRecord> {
  if (!(await bus.admin.stateOf(topic))) return;
  for (const { partition, from, to } of await bus.admin.ranges(topic)) {
    for (const offset of from < to ? new Set([from, to - 1]) : []) {
      for await (const records of bus.read(topic, { partition, from: offset, to: offset + 1 })) yield* records;
    }
  }
}

/** What freshet itself wrote in a record: outside producers' items have no provenance. */
function ownParts(topic: Topic, { value, headers }: IncomingRecord): [SchemaName, Buffer | null | undefined][] {
  if (topic !== "items") return [[TOPICS[topic].schema, value]];
  if (!headers[PROVENANCE_HEADER]) return [];
  return [
    ["item", value],
    ["provenance", headers[PROVENANCE_HEADER]],
    ["details", headers[DETAILS_HEADER]],
  ];
}

/**
 * Records carry schema ids, which mean something only in the registry that gave them. With another registry every
 * stored record would become a dead letter, and new ones would be mixed in under other ids.
 */
export async function assertSchemaIdsMatch(bus: Topics): Promise<void> {
  const readable = new Set<SchemaName>();
  const unreadable = new Map<SchemaName, number>();
  for (const topic of TOPIC_NAMES) {
    for await (const record of samples(bus, topic)) {
      for (const [name, bytes] of ownParts(topic, record)) {
        const id = bytes ? schemaIdOf(bytes) : undefined;
        if (!bytes || id === undefined) continue;
        try {
          await bus.codec.decode(name, bytes);
          readable.add(name);
        } catch (error) {
          if (sortError(error) !== "dead-letter") throw error;
          // Junk says nothing of the registry, and may be all that a quiet topic holds.
          if (isWellFormed(name, bytes)) unreadable.set(name, id);
        }
      }
      if (topic !== "items" && readable.has(TOPICS[topic].schema)) break;
    }
  }
  const foreign = [...unreadable].filter(([name]) => !readable.has(name));
  // One stray record must not stop a start. Every installation with any data has sources, which are kept for ever.
  if (foreign.length < 2 && foreign[0]?.[0] !== "source") return;
  throw new Misconfigured(
    `The topics were written with another schema registry: this one cannot read their ids (${foreign
      .map(([name, id]) => `${name} is ${id}`)
      .join(", ")}). Set SCHEMA_REGISTRY_URL as it was before, or give this registry the same ids: ` +
      'see "Changing the registry" in docs/clusters.md.',
  );
}
