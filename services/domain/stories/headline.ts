const LAST_PART = /^(.{15,}) [-–—|] ([^\d|]{2,30})$/;
const MOST_WORDS_IN_NAME = 4;

/** Splits off the publisher's name that ends many titles: "Sea wall delayed - Harbour Times". */
export function splitTitle(title: string | null): { headline: string; publisher: string } {
  const [, headline, publisher] = LAST_PART.exec(title ?? "") ?? [];
  if (headline && publisher && publisher.split(" ").length <= MOST_WORDS_IN_NAME) return { headline, publisher };
  return { headline: title ?? "", publisher: "" };
}
