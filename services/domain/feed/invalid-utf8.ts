/** Said of a feed whose `invalid_utf8` is set. */
export const INVALID_UTF8 = "The document is not UTF-8 and declares no other encoding, so some characters are lost.";
