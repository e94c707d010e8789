// Reads Linux's /proc.
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { hasErrorCode } from "../../infra/local/errors.ts";

const PAGE_BYTES = 4096;
/** The top bits of an entry in `pagemap`: the page is in memory, and it is a file's or shared. */
const RESIDENT_FILE_PAGE = 0b1010_0000;

/** Names each page of a file, or of shared memory, that the process has in memory. */
function* filePagesOf(pid: number) {
  const pagemap = openSync(`/proc/${pid}/pagemap`, "r");
  for (const line of readFileSync(`/proc/${pid}/maps`, "utf8").match(/.+/g) ?? []) {
    const [range, , offset, device, inode] = line.split(/\s+/);
    if (inode === "0") continue;
    const [first, end, place] = [...range.split("-"), offset].map((hex) => Number.parseInt(hex, 16) / PAGE_BYTES);
    const entries = Buffer.alloc(8 * (end - first));
    readSync(pagemap, entries, 0, entries.length, 8 * first);
    for (let page = 0; page < end - first; page++) {
      if ((entries[8 * page + 7] & RESIDENT_FILE_PAGE) === RESIDENT_FILE_PAGE)
        yield `${device} ${inode} ${place + page}`;
    }
  }
  closeSync(pagemap);
}

/**
 * The proportional set size that these processes would have on a machine of their own, in MB. The kernel's figure
 * shares a program's pages with every other process that runs it, such as this one.
 */
export function megabytesAlone(pids: number[]): number {
  const filePages = new Set<string>();
  let ownBytes = 0;
  for (const pid of pids) {
    try {
      for (const page of filePagesOf(pid)) filePages.add(page);
      ownBytes += 1024 * Number(/Pss_Anon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))![1]);
    } catch (error) {
      // PostgreSQL's processes come and go.
      if (!hasErrorCode(error, "ENOENT") && !hasErrorCode(error, "ESRCH")) throw error;
    }
  }
  return (ownBytes + filePages.size * PAGE_BYTES) / 2 ** 20;
}
