// DescribeLogDirs, which kafkajs lacks. Version 4 (Kafka 3.3) is the first to give the size of the volume.
import { createRequire } from "node:module";
import type { Cluster } from "kafkajs";

export interface LogDir {
  /** Null where the broker does not say. */
  totalBytes: number | null;
  freeBytes: number | null;
  topics: { name: string; bytes: number }[];
}

interface Decoder {
  readInt8(): number;
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readUVarIntString(): string;
  readUVarIntArray<Element>(read: () => Element): Element[];
  readTaggedFields(): unknown;
}

interface RawBroker {
  versions: Record<number, { minVersion: number; maxVersion: number } | undefined>;
  connectionPool: { send(exchange: object): Promise<LogDir[]> };
}

const require = createRequire(import.meta.url);
const Encoder = require("kafkajs/src/protocol/encoder");
const Decoder: new (payload: Buffer) => Decoder = require("kafkajs/src/protocol/decoder");

const API_KEY = 35;
const VERSION = 4;

function decode(payload: Buffer): LogDir[] {
  const decoder = new Decoder(payload);
  const structs = <Struct>(read: () => Struct) =>
    decoder.readUVarIntArray(() => {
      const struct = read();
      decoder.readTaggedFields();
      return struct;
    });
  const size = () => Number(decoder.readInt64());
  const partition = () => ({ index: decoder.readInt32(), bytes: size(), lag: size(), isFuture: decoder.readInt8() });
  const topic = () => ({
    name: decoder.readUVarIntString(),
    bytes: structs(partition).reduce((total, { bytes }) => total + bytes, 0),
  });
  const folder = () => ({
    error: decoder.readInt16(),
    path: decoder.readUVarIntString(),
    topics: structs(topic),
    total: size(),
    free: size(),
  });
  // The end of the header, the throttle time, and an error code that comes with an empty list.
  decoder.readTaggedFields();
  decoder.readInt32();
  decoder.readInt16();
  return structs(folder).map(({ topics, total, free }) => ({
    topics,
    totalBytes: total < 0 ? null : total,
    freeBytes: free < 0 ? null : free,
  }));
}

/** The log folders of every broker; none of a broker that is too old, or that does not let this user describe it. */
export async function describeLogDirs(cluster: Cluster): Promise<LogDir[]> {
  const { brokers } = await cluster.metadata();
  const answers = brokers.map(async ({ nodeId }) => {
    const broker = (await cluster.findBroker({ nodeId: String(nodeId) })) as unknown as RawBroker;
    const { minVersion = 0, maxVersion = 0 } = broker.versions[API_KEY] ?? {};
    if (VERSION < minVersion || VERSION > maxVersion) return [];
    // No tagged fields in the header, a null list of topics for all of them, and no tagged fields in the body.
    const encode = async () => new Encoder().writeInt8(0).writeInt8(0).writeInt8(0);
    return broker.connectionPool.send({
      request: { apiKey: API_KEY, apiVersion: VERSION, apiName: "DescribeLogDirs", encode },
      response: { decode, parse: (folders: LogDir[]) => folders },
    });
  });
  return (await Promise.all(answers)).flat();
}
