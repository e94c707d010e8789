import { once } from "node:events";

/** Resolves once the reader has room for more, so that a slow one never makes output pile up in memory. */
export async function writeOut(chunk: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
}

let endsWithReader = true;

/** For a process whose work is not its output. */
export function outliveReader(): void {
  endsWithReader = false;
}

/** Ends the process, with the status that it has so far, once a reader such as `head` has had enough. */
export function endWithReader(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    if (endsWithReader) process.exit();
  });
}
