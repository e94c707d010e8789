// A compacted topic would keep only the last of a record's parts, so they go to a topic of their own. Each has a key of
// its own there, and stays until a tombstone removes it.
import { randomUUID } from "node:crypto";
import { PART_HEADER } from "../../schemas/large-record.ts";
import type { Position } from "../../schemas/records.ts";
import type { Topic } from "../../schemas/topics.ts";
import type { Admin } from "./admin.ts";
import { createAppender } from "./appender.ts";
import type { Client } from "./client.ts";
import type { Reader } from "./reader.ts";

export interface Overflow {
  store(topic: Topic, key: string, part: Buffer): Promise<Position>;
  /** For a key that has just been given a new record. */
  dropReplaced(topic: Topic, key: string): Promise<void>;
  /** For keys that have just been given tombstones. */
  dropErased(topic: Topic, keys: string[]): Promise<void>;
  close(): Promise<void>;
}

// Newer parts may belong to a send that another process has yet to finish.
const REPLACED_AFTER_MS = 3_600_000;
const TOMBSTONES_AT_ONCE = 40;

const ownerOf = (topic: Topic, key: string) => `${topic}:${key}`;

export function createOverflow(client: Client, admin: Admin, reader: Reader): Overflow {
  const { append, close } = createAppender(client, "overflow");
  /** When each part that has no tombstone was appended, by its record's topic and key and then by its own key. */
  const held = new Map<string, Map<string, number>>();
  let readTo = 0;
  let exists = false;

  function note(key: string, appendedAt: number | null): void {
    const owner = key.slice(0, key.lastIndexOf(":"));
    const parts = held.get(owner) ?? new Map<string, number>();
    if (appendedAt === null) parts.delete(key);
    else parts.set(key, appendedAt);
    if (parts.size > 0) held.set(owner, parts);
    else held.delete(owner);
  }

  /** Reads what any process has added since the last call. False if the topic has never had a part. */
  async function catchUp(): Promise<boolean> {
    exists ||= Boolean(await admin.stateOf("overflow"));
    const [range] = exists ? await admin.ranges("overflow") : [];
    if (!range) return false;
    const unread = { ...range, from: readTo > range.to ? range.from : Math.max(range.from, readTo) };
    for await (const records of reader.read(client.topicName("overflow"), unread)) {
      for (const { key, value, timestamp, offset } of records) {
        note(key ?? "", value && timestamp);
        readTo = offset + 1;
      }
    }
    return range.to > 0;
  }

  async function drop(keys: string[]): Promise<void> {
    for (let first = 0; first < keys.length; first += TOMBSTONES_AT_ONCE) {
      await append(keys.slice(first, first + TOMBSTONES_AT_ONCE).map((key) => ({ key, value: null })));
    }
  }

  return {
    async store(topic, key, part) {
      if (!exists) await admin.createOverflow();
      exists = true;
      const own = `${ownerOf(topic, key)}:${randomUUID()}`;
      return append([{ key: own, value: Buffer.alloc(0), headers: { [PART_HEADER]: part } }]);
    },
    async dropReplaced(topic, key) {
      await catchUp();
      const parts = [...(held.get(ownerOf(topic, key)) ?? [])];
      // By the log's own clock, which need not agree with this machine's.
      const newest = parts.reduce((latest, [, appendedAt]) => Math.max(latest, appendedAt), 0);
      await drop(parts.filter(([, appendedAt]) => appendedAt < newest - REPLACED_AFTER_MS).map(([own]) => own));
    },
    async dropErased(topic, keys) {
      if (!(await catchUp())) return;
      const parts = keys.flatMap((key) => [...(held.get(ownerOf(topic, key))?.keys() ?? [])]);
      // Kafka compacts only closed segments, and only an append closes one. So an erasure's daily sweep goes here too.
      await drop(parts.length > 0 ? parts : [ownerOf(topic, "")]);
    },
    close,
  };
}
