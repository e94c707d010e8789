// A bucket has no lock and no rename. So a run first claims the next file in the cursor, by a conditional write, and
// whoever finds that file missing writes the same rows under the same name.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { type Bucket, openBucket } from "../../../../infra/object-store/bucket.ts";
import type { Cursor } from "../../../domain/export/cursor.ts";
import type { BucketPath } from "../../../domain/export/destination.ts";
import { type Folder, STATE_FOLDER } from "./folder.ts";
import type { Written } from "./write.ts";

type Claim = Cursor & { unfinished_after?: number };

function withDraft(name: string): { bucket: Bucket; draft: string; close(): void } {
  const bucket = openBucket(name);
  const scratch = mkdtempSync(join(tmpdir(), "freshet-export-"));
  function close(): void {
    bucket.close();
    rmSync(scratch, { recursive: true, force: true });
  }
  return { bucket, draft: join(scratch, "draft"), close };
}

/** Uploads the one file that `write` makes. */
export async function writeToBucket(path: BucketPath, write: (draft: string) => Promise<Written>, signal: AbortSignal) {
  const { bucket, draft, close } = withDraft(path.bucket);
  try {
    const written = await write(draft);
    await bucket.upload(path.key, draft, signal);
    return written;
  } finally {
    close();
  }
}

export async function openBucketFolder(path: BucketPath, signal: AbortSignal): Promise<Folder> {
  const { bucket, draft, close } = withDraft(path.bucket);
  const address = `s3://${posix.join(path.bucket, path.key)}`;
  const keyOf = (file: string) => posix.join(path.key, file);
  const cursorKey = keyOf(`${STATE_FOLDER}/cursor`);
  try {
    const saved = await bucket.read(cursorKey);
    let version = saved?.version;
    const cursor = saved && (JSON.parse(saved.text) as Claim);
    const isUnfinished = cursor?.unfinished_after !== undefined && !(await bucket.hasKey(keyOf(cursor.file)));

    async function save(claim: Claim): Promise<void> {
      version = await bucket.replace(cursorKey, JSON.stringify(claim), version);
      if (!version) throw new Error(`Another export is writing to ${address}.`);
    }
    return {
      address,
      isPartitioned: true,
      draft,
      cursor,
      unfinishedAfter: isUnfinished ? cursor?.unfinished_after : undefined,
      holds: (files) => bucket.hasKey(keyOf("date="), files),
      async add(next, after) {
        await save({ ...next, unfinished_after: after });
        await bucket.upload(keyOf(next.file), draft, signal);
        await save({ ...next, unfinished_after: undefined });
      },
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
