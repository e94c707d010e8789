export interface BucketPath {
  bucket: string;
  /** With no slash at either end. */
  key: string;
}

/** Where in a bucket an address points; undefined for a path of this machine. Any other address is refused. */
export function bucketPathOf(destination: string): BucketPath | undefined {
  const [, scheme, path = ""] = /^\s*([a-z][a-z\d+.-]+):\/(.*)$/is.exec(destination) ?? [];
  if (!scheme) return undefined;
  const [bucket, ...folders] = path.trim().split("/").filter(Boolean);
  if (/^s3[an]?$/i.test(scheme) && bucket) return { bucket, key: folders.join("/") };
  throw new Error(
    `Expected a path or s3://BUCKET/PATH, not ${destination}. For another store that speaks S3, set AWS_ENDPOINT_URL.`,
  );
}
