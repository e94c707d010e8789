import type { Bus, OffsetRange } from "../../../../infra/kafka/bus.ts";
import { sortError } from "../../../../infra/runtime/errors.ts";
import { decodeAnnotations } from "../../../../schemas/annotations.ts";
import type { Change, Records, SchemaName, Source } from "../../../../schemas/records.ts";
import type { Reader } from "../../../../schemas/stages.ts";
import type { IncomingRecord, Topic } from "../../../../schemas/topics.ts";
import { offsetsOf } from "../../../runtime/stored-records.ts";

/** Told how far each step has got, from 0 to 1. It throws to stop the work. */
export type Progress = (step: string, fraction: number) => void;

/** Reads whole topics, a batch at a time. */
export class LogReader {
  readonly bus: Bus;
  readonly progress: Progress;
  /** Records that could not be decoded. Their stages have made dead letters of them. */
  unreadable = 0;

  constructor(bus: Bus, progress: Progress) {
    this.bus = bus;
    this.progress = progress;
  }

  /** Retention can delete a range's first records while it is being read, which ends a plain read. */
  async *#held(topic: Topic, { partition, from, to }: OffsetRange): AsyncGenerator<IncomingRecord[]> {
    for (let next = from; next < to; ) {
      for await (const records of this.bus.read(topic, { partition, from: next, to })) {
        next = (records.at(-1)?.offset ?? next) + 1;
        yield records;
      }
      if (next >= to) return;
      const oldest = (await this.bus.admin.ranges(topic)).find((range) => range.partition === partition)?.from ?? to;
      next = oldest > next ? oldest : to;
    }
  }

  /** Fetches the next batch while the caller works on this one. */
  async *batches(topic: Topic, given?: OffsetRange[]): AsyncGenerator<IncomingRecord[]> {
    const ranges = given ?? (await this.bus.admin.ranges(topic));
    const total = ranges.reduce((sum, { from, to }) => sum + to - from, 0);
    let before = 0;
    for (const range of ranges) {
      const reader = this.#held(topic, range);
      for (let fetched = await reader.next(); !fetched.done; ) {
        const coming = reader.next();
        // It is awaited below, unless the caller has failed first.
        coming.catch(() => undefined);
        this.progress(`Reading ${topic}`, (before + (fetched.value[0]?.offset ?? 0) - range.from) / total);
        yield fetched.value;
        fetched = await coming;
      }
      before += range.to - range.from;
    }
  }

  /**
   * Tells the records that a stage has yet to read, which are still news. A group that has no offsets at all
   * may have lost them by expiry, so then none is.
   */
  async unreadTest(stage: Reader): Promise<(record: IncomingRecord) => boolean> {
    const offsets = await offsetsOf(this.bus, stage);
    return ({ partition, offset }) => offsets.size > 0 && offset >= (offsets.get(partition) ?? 0);
  }

  async decode<Name extends SchemaName>(
    name: Name,
    bytes: Buffer | null | undefined,
  ): Promise<Records[Name] | undefined> {
    try {
      return bytes ? await this.bus.codec.decode(name, bytes) : undefined;
    } catch (error) {
      if (sortError(error) !== "dead-letter") throw error;
      this.unreadable++;
      return undefined;
    }
  }

  async change({ value, headers }: IncomingRecord): Promise<Change | undefined> {
    const change = await this.decode("change", value);
    return change && Object.assign(change, await decodeAnnotations(this.bus.codec, headers));
  }

  /** Each source's highest version. */
  async sources(): Promise<Map<number, Source>> {
    const sources = new Map<number, Source>();
    for await (const records of this.batches("sources")) {
      for (const { value } of records) {
        const source = await this.decode("source", value);
        if (source && source.version >= (sources.get(source.id)?.version ?? 0)) sources.set(source.id, source);
      }
    }
    return sources;
  }
}
