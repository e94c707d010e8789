/** A feed that a file lists. */
export interface Outline {
  address: string;
  title: string | null;
  tags: string[];
}

/** A file that is neither OPML nor a list of addresses. The message says why. */
export class ListError extends Error {
  override readonly name = "ListError";
}
