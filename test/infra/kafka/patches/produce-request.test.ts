import { expect, onTestFinished, test, vi } from "vitest";
import { recordBatch } from "../../../../infra/kafka/record-batch.ts";
import { kafkajsSource } from "./mock-broker.ts";

const records = [
  { key: "1:河", value: Buffer.alloc(300, 7), headers: { details: Buffer.from("weir") } },
  { key: "1:b", value: null },
];

test.each([3, 4, 5, 6, 7])(
  "Produce version %i carries freshet's batches as kafkajs would write them",
  async (version) => {
    vi.setSystemTime(1_700_000_000_000);
    onTestFinished(() => void vi.useRealTimers());
    async function encode(data) {
      const produce = kafkajsSource("protocol/requests/produce").protocol({ version });
      const { request } = produce({
        acks: -1,
        timeout: 10_000,
        producerEpoch: -1,
        topicData: [{ topic: "t", ...data }],
      });
      return (await request.encode()).buffer.toString("hex");
    }
    const batches = [0, 3].map((partition) => ({ partition, batch: recordBatch(records, Date.now()) }));
    const partitions = [0, 3].map((partition) => ({ partition, messages: records, firstSequence: -1 }));
    expect(await encode({ partitions: [], batches })).toBe(await encode({ partitions }));
  },
);
