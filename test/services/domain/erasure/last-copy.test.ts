import { expect, test } from "vitest";
import { lastCopyMs } from "../../../../services/domain/erasure/last-copy.ts";

test.each([
  [{ "cleanup.policy": "delete", "segment.ms": "1", "retention.ms": "20" }, 21],
  [{ "cleanup.policy": "delete", "segment.ms": "1", "retention.ms": "-1" }, null],
  [
    { "cleanup.policy": "compact", "segment.ms": "1", "max.compaction.lag.ms": "20", "delete.retention.ms": "300" },
    321,
  ],
  [{ "cleanup.policy": "compact", "segment.ms": "1", "max.compaction.lag.ms": "9223372036854775807" }, null],
  [null, null],
])("the last copy under %j goes after %j ms", (configs, ms) => {
  expect(lastCopyMs(configs as any)).toBe(ms);
});
