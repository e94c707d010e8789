import { boundedType } from "./avro-bounds.ts";
import { builtInRegistry, createCodec, NO_ID, type SchemaIds, type SchemaRegistry } from "./codec.ts";
import type { Details } from "./item.ts";
import { DETAILS_HEADER } from "./item-record.ts";
import type { Records } from "./records.ts";
import { TOPICS, type Topic } from "./topics.ts";

export type { Alert, Change, Erasure, Match, Snapshot, Source } from "./records.ts";
export type { Topic };

export type TopicValue<Name extends Topic> = Records[(typeof TOPICS)[Name]["schema"]];

export interface DecoderOptions {
  /** The schema registry's address. Without one, the decoder knows the built-in registry's ids up to its own version. */
  registryUrl?: string;
  /** Sent to the registry, such as `authorization`. */
  headers?: Record<string, string>;
}

export interface Decoder {
  /** A record's value, by its topic's name without the prefix. A tombstone gives null. */
  decode<Name extends Topic>(topic: Name, value: Uint8Array | null): Promise<TopicValue<Name> | null>;
  /** The full text, categories and enclosures in the headers of a record of the items topic. */
  details(headers: Record<string, unknown> | undefined): Promise<Details | null>;
}

function remoteRegistry(url: string, headers: DecoderOptions["headers"]): SchemaRegistry {
  return {
    // Which schema an id stands for is always asked, once.
    ids: Object.fromEntries(Object.keys(builtInRegistry.ids).map((name) => [name, NO_ID])) as SchemaIds,
    async lookUp(id) {
      const response = await fetch(`${url.replace(/\/+$/, "")}/schemas/ids/${id}`, { headers });
      if (response.status === 404) return undefined;
      if (!response.ok) throw new Error(`The schema registry answered ${response.status} for schema ${id}`);
      const { schema } = (await response.json()) as { schema: string };
      return boundedType(schema);
    },
  };
}

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Decodes freshet's topics, with any Kafka client. */
export function createDecoder({ registryUrl, headers }: DecoderOptions = {}): Decoder {
  const codec = createCodec(registryUrl ? remoteRegistry(registryUrl, headers) : builtInRegistry);
  return {
    async decode<Name extends Topic>(topic: Name, value: Uint8Array | null) {
      if (!Object.hasOwn(TOPICS, topic)) throw new Error(`Expected one of ${Object.keys(TOPICS)}, not ${topic}`);
      return value && ((await codec.decode(TOPICS[topic].schema, asBuffer(value))) as TopicValue<Name>);
    },
    async details(recordHeaders) {
      const bytes = recordHeaders?.[DETAILS_HEADER];
      return bytes instanceof Uint8Array ? codec.decode("details", asBuffer(bytes)) : null;
    },
  };
}
