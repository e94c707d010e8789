// avsc believes the count in front of an array or a map, and notices that the bytes ran out only after it has made that
// many elements. A corrupt value of ten bytes would fill the heap, so these types check first. They are
// subclasses, because a program that imports freshet may share its copy of avsc.
import avsc from "avsc";

interface Tap {
  buf: Buffer;
  pos: number;
  readLong(): number;
  skipLong(): void;
  readString(): string;
}

interface Element {
  _read(tap: Tap): unknown;
}

/** No element of freshet's schemas is empty, so the bytes run out before the count can do harm. */
function readBlocks(tap: Tap, readElement: () => void): void {
  for (let count = tap.readLong(); count; count = tap.readLong()) {
    // A negative count is followed by the block's size in bytes.
    if (count < 0) tap.skipLong();
    for (let left = Math.abs(count); left > 0; left--) {
      if (left > tap.buf.length - tap.pos) throw new Error("The Avro is corrupt: a list is longer than its bytes");
      readElement();
    }
  }
}

function readArray(this: { itemsType: Element }, tap: Tap): unknown[] {
  const items: unknown[] = [];
  readBlocks(tap, () => items.push(this.itemsType._read(tap)));
  return items;
}

function readMap(this: { valuesType: Element }, tap: Tap): Record<string, unknown> {
  const entries: [string, unknown][] = [];
  readBlocks(tap, () => entries.push([tap.readString(), this.valuesType._read(tap)]));
  return Object.fromEntries(entries);
}

class BoundedArray extends avsc.types.ArrayType {}
class BoundedMap extends avsc.types.MapType {}
Object.assign(BoundedArray.prototype, { _read: readArray, _skip: readArray });
Object.assign(BoundedMap.prototype, { _read: readMap, _skip: readMap });

/** avsc's `typeHook`. A writer's schema needs it as much as a reader's, since it skips the fields that the reader lacks. */
export function boundLists(schema: avsc.Schema, options: avsc.ForSchemaOptions): avsc.Type | undefined {
  const { type } = schema as { type?: unknown };
  if (type === "array") return new BoundedArray(schema, options);
  return type === "map" ? new BoundedMap(schema, options) : undefined;
}

export const boundedType = (schemaText: string) =>
  avsc.Type.forSchema(JSON.parse(schemaText), { typeHook: boundLists });
