/** A page past one of these is refused. */
export const PAGE_LIMITS = {
  bytes: 16 * 1024 * 1024,
  elements: 250_000,
  /** Browsers stop nesting at 512. */
  nesting: 1000,
  selectorLength: 1000,
  /** For one selector on one page. All other work is linear in the page's size. */
  selectorMilliseconds: 1000,
} as const;

/** What a page declares past one of these is not read. */
export const DECLARED_LIMITS = { scripts: 500, jsonBytes: 2 * 1024 * 1024, properties: 2000 } as const;

export type PageErrorCode = "too_large" | "too_deep" | "too_slow" | "encoding" | "bad_selector";

/** The page or the selector is at fault: trying again gives the same error. */
export class PageError extends Error {
  override readonly name = "PageError";
  readonly code: PageErrorCode;

  constructor(code: PageErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
