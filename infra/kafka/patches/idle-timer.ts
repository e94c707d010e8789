// After its first answer, each kafkajs connection looks for queued requests every millisecond for as long as it is open,
// so a process with nothing to do never sleeps. This sets that timer only while a request is queued.
import { createRequire } from "node:module";

const { prototype } = createRequire(import.meta.url)("kafkajs/src/network/requestQueue");
const scheduleCheck: () => void = prototype.scheduleCheckPendingRequests;

prototype.scheduleCheckPendingRequests = function (this: { pending: unknown[] }) {
  if (this.pending.length > 0) scheduleCheck.call(this);
};
