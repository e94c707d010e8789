/** RFC 3986, section 6.2.2: an escape has no case, and an escaped unreserved character is that character. */
export const withPlainEscapes = (text: string, unreserved = /[\w.~-]/) =>
  text.replace(/%[0-9a-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return unreserved.test(character) ? character : escaped.toUpperCase();
  });
