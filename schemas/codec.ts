import type avsc from "avsc";
import { boundedType } from "./avro-bounds.ts";
import { CATALOG, currentVersion, schemaText } from "./catalog.ts";
import type { Records, SchemaName } from "./records.ts";

export type SchemaIds = Record<SchemaName, number>;

export interface SchemaRegistry {
  /** The id under which each of today's schemas is written. */
  ids: SchemaIds;
  /** The schema that has this id, built with `boundLists`, or undefined if there is none. */
  lookUp(id: number): Promise<avsc.Type | undefined>;
}

/** Avro in the Confluent wire format: a zero byte, the schema's id in four bytes, then the body. */
export interface Codec {
  ids: SchemaIds;
  encode<Name extends SchemaName>(name: Name, value: Records[Name]): Buffer;
  decode<Name extends SchemaName>(name: Name, bytes: Buffer): Promise<Records[Name]>;
}

/** Stands for a schema that the registry does not have. No value has this id. */
export const NO_ID = -1;
export const HEADER_BYTES = 5;

/** Undefined if the value is not in the wire format. */
export const schemaIdOf = (bytes: Buffer): number | undefined =>
  bytes.length >= HEADER_BYTES && bytes[0] === 0 ? bytes.readInt32BE(1) : undefined;

const types = new Map<SchemaName, avsc.Type>();

export function avroType(name: SchemaName): avsc.Type {
  const type = types.get(name) ?? boundedType(schemaText(currentVersion(name)));
  types.set(name, type);
  return type;
}

export const builtInRegistry: SchemaRegistry = {
  ids: Object.fromEntries(CATALOG.map(({ name, id }) => [name, id])) as SchemaIds,
  async lookUp(id) {
    const version = CATALOG.find((candidate) => candidate.id === id);
    return version && boundedType(schemaText(version));
  },
};

/** Whether the body is a whole record of this kind, in any of its versions, whatever the id before it says. */
export const isWellFormed = (name: SchemaName, bytes: Buffer): boolean =>
  CATALOG.filter((version) => version.name === name).some((version) => {
    try {
      boundedType(schemaText(version)).fromBuffer(bytes.subarray(HEADER_BYTES));
      return true;
    } catch {
      return false;
    }
  });

const fieldsOf = (type: avsc.Type) => ((type as avsc.types.RecordType).fields ?? []).map(({ name }) => name);

/** Avro would drop a field that the reader lacks in silence, and its producer would believe it stored. */
function checkFrozen(writer: avsc.Type): void {
  const known = fieldsOf(avroType("item"));
  const unknown = fieldsOf(writer).find((field) => !known.includes(field));
  if (unknown) throw new Error(`The value's schema has the field ${unknown}, which an item does not have`);
}

export function createCodec(registry: SchemaRegistry = builtInRegistry): Codec {
  const { ids } = registry;
  const resolvers = new Map<string, avsc.Resolver>();
  let scratch = Buffer.allocUnsafeSlow(64 * 1024);

  async function resolverFor(name: SchemaName, id: number): Promise<avsc.Resolver> {
    const known = resolvers.get(`${name}:${id}`);
    if (known) return known;
    const writer = await registry.lookUp(id);
    if (!writer) throw new Error(`The schema registry has no schema with id ${id}`);
    if (name === "item") checkFrozen(writer);
    const resolver = avroType(name).createResolver(writer) as avsc.Resolver;
    resolvers.set(`${name}:${id}`, resolver);
    return resolver;
  }

  return {
    ids,
    encode(name, value) {
      let end = avroType(name).encode(value, scratch, HEADER_BYTES);
      if (end < 0) {
        // avsc reports how many bytes were missing as a negative number.
        scratch = Buffer.allocUnsafeSlow(scratch.length - end);
        end = avroType(name).encode(value, scratch, HEADER_BYTES);
      }
      scratch.writeUInt8(0, 0);
      scratch.writeInt32BE(ids[name], 1);
      return Buffer.from(scratch.subarray(0, end));
    },
    async decode(name, bytes) {
      const id = schemaIdOf(bytes);
      if (id === undefined) {
        throw new Error("The value is not Avro in the Confluent wire format (a zero byte, a schema id, the body)");
      }
      const resolver = id === ids[name] ? undefined : await resolverFor(name, id);
      return avroType(name).fromBuffer(bytes.subarray(HEADER_BYTES), resolver);
    },
  };
}
