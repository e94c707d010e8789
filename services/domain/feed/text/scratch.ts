const KEPT_BYTES = 256 * 1024;

/** A source of working memory that is valid until it is asked again. Large buffers are not kept. */
export function scratchSpace(): (bytes: number) => Buffer {
  const kept = Buffer.allocUnsafeSlow(KEPT_BYTES);
  return (bytes) => (bytes <= KEPT_BYTES ? kept : Buffer.allocUnsafeSlow(bytes));
}

/** The most that `bytes` can grow to when references are decoded: `&nGt;` is five bytes and stands for six. */
export const decodedSize = (bytes: number) => bytes + (bytes >> 2) + 8;
