import type { IncomingRecord } from "./topics.ts";

const FAULT_HEADER = "freshet.unreadable";

/** What a reader gets in place of a record that the log cannot give. No schema decodes an empty value. */
export const unreadable = (fault: string) => ({
  value: Buffer.alloc(0),
  headers: { [FAULT_HEADER]: Buffer.from(fault) },
});

export const faultOf = ({ headers }: IncomingRecord): string | undefined => headers[FAULT_HEADER]?.toString();
