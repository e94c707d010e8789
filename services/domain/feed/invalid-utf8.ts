/** Said of a feed whose `invalid_utf8` is set. It is in a file of its own so that queries can import it cheaply. */
export const INVALID_UTF8 =
  "Some characters are unreadable, because the document has bytes that are not UTF-8 and declares no other encoding.";
