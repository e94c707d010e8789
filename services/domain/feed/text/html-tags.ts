export const UNKNOWN = 0;
const INLINE = 1;
/** Its edges separate words. */
export const BLOCK = 2;
/** Its content is not text for a reader. */
export const HIDDEN = 3;
/** Its content spells out how the word before it is said, and would cut a phrase in two. */
export const READING = 4;

const NAMES = {
  [INLINE]: `a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label link mark meta nobr q rb ruby
    s samp small source span strike strong sub sup time track tt u var wbr`,
  [BLOCK]: `address area article aside audio blockquote body br button canvas caption center col colgroup dd details
    dialog div dl dt embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html iframe img
    input legend li main menu nav noscript object ol option p param picture pre section select summary svg table tbody td
    textarea tfoot th thead title tr ul video`,
  [HIDDEN]: "script style template",
  [READING]: "rp rt",
};

/** Names are looked up by a number built as they are scanned, so that a tag costs no string. */
export const extendKey = (key: number, byte: number) => (Math.imul(key, 131) + (byte | 0x20)) & 0x3fffffff;

export const keyOf = (name: string) => Buffer.from(name, "latin1").reduce(extendKey, 0);

const roles = new Map<number, number>();
for (const [role, names] of Object.entries(NAMES)) {
  for (const name of names.split(/\s+/)) roles.set(keyOf(name), Number(role));
}

export const roleOf = (key: number) => roles.get(key) ?? UNKNOWN;

const UNENDED = new Set(["p", "li", "br", "hr"].map(keyOf));

/** Whether HTML is often written with this start tag alone. */
export const needsNoEnd = (key: number) => UNENDED.has(key);
