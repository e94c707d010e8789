// S3, and stores that speak its protocol. The endpoint, region and keys come from where AWS's own tools find them.
import { createReadStream } from "node:fs";
import {
  GetObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { messageOf } from "../runtime/errors.ts";

export interface Bucket {
  /** An object's text and version, if it exists. */
  read(key: string): Promise<{ text: string; version: string } | undefined>;
  /** Writes only if the object still has this version, or with none still does not exist. Gives the new version if so. */
  replace(key: string, text: string, version: string | undefined): Promise<string | undefined>;
  /** The object appears whole or not at all. */
  upload(key: string, file: string, signal: AbortSignal): Promise<void>;
  hasKey(prefix: string, test?: RegExp): Promise<boolean>;
  close(): void;
}

// An object has 10,000 parts at most.
const PART_BYTES = 16 * 1024 * 1024;
const SILENCE_MS = 60_000;

const isNamed = (error: unknown, ...names: string[]) =>
  error instanceof S3ServiceException && names.includes(error.name);

export function openBucket(Bucket: string): Bucket {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const endpoint = AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL || undefined;
  // It speaks of later versions of the client, and this one is pinned.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const client = new S3Client({
    endpoint,
    region: AWS_REGION || AWS_DEFAULT_REGION || (endpoint && "us-east-1"),
    followRegionRedirects: true,
    // Other stores seldom have a host name for each bucket, and many refuse the newer checksums.
    ...(endpoint && { forcePathStyle: true, requestChecksumCalculation: "WHEN_REQUIRED" }),
    requestHandler: { connectionTimeout: SILENCE_MS, socketTimeout: SILENCE_MS },
  });

  function fail(error: unknown): never {
    const cause = error instanceof S3ServiceException ? `${error.name}: ${error.message}` : messageOf(error);
    const advice = "Check AWS_ENDPOINT_URL, AWS_REGION, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.";
    throw new Error(`Cannot use the bucket ${Bucket} at ${endpoint ?? "AWS"} (${cause}). ${advice}`, { cause: error });
  }

  return {
    read: (Key) =>
      client.send(new GetObjectCommand({ Bucket, Key })).then(
        async ({ Body, ETag = "" }) => ({ text: (await Body?.transformToString()) ?? "", version: ETag }),
        (error) => (isNamed(error, "NoSuchKey") ? undefined : fail(error)),
      ),
    replace: (Key, Body, version) =>
      client
        .send(new PutObjectCommand({ Bucket, Key, Body, ...(version ? { IfMatch: version } : { IfNoneMatch: "*" }) }))
        .then(
          ({ ETag }) => ETag,
          (error) => (isNamed(error, "PreconditionFailed", "ConditionalRequestConflict") ? undefined : fail(error)),
        ),
    async upload(Key, file, signal) {
      signal.throwIfAborted();
      const upload = new Upload({
        client,
        partSize: PART_BYTES,
        params: { Bucket, Key, Body: createReadStream(file) },
      });
      const abort = () => void upload.abort();
      signal.addEventListener("abort", abort);
      await upload
        .done()
        .catch((error) => (signal.aborted ? Promise.reject(new Error("Interrupted.")) : fail(error)))
        .finally(() => signal.removeEventListener("abort", abort));
    },
    async hasKey(Prefix, test = /./) {
      try {
        for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix })) {
          if (Contents.some(({ Key = "" }) => test.test(Key))) return true;
        }
        return false;
      } catch (error) {
        return fail(error);
      }
    },
    close: () => client.destroy(),
  };
}
