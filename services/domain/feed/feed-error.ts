export type FeedErrorCode =
  | "empty"
  | "html_page"
  | "not_a_feed"
  | "malformed"
  | "encoding"
  | "too_large"
  | "too_deep"
  | "entity_expansion"
  | "invalid_item";

/** The input is at fault: reading it again gives the same error. */
export class FeedError extends Error {
  override readonly name = "FeedError";
  readonly code: FeedErrorCode;

  constructor(code: FeedErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
