import { once } from "node:events";

/** Resolves once the reader has room for more, so that a slow one never makes output pile up in memory. */
export async function writeOut(chunk: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
}
