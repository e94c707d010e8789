/** Ends a word. */
export const SEPARATOR = 1;
/** A letter or digit of a script that puts spaces between its words. */
export const LETTER = 2;
/** A token by itself: an emoji, or a character of a script whose words cannot be found by spaces. */
export const SOLO = 3;
/** Belongs to the character before it. Accents are marks that fold to nothing. */
export const MARK = 4;

const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const HANGUL = /\p{sc=Hangul}/u;
// Other marks spell different words: Indic and Thai vowels, Japanese voicing.
const ACCENTS = /(?![\u3099\u309a])(?=\p{M})[\p{sc=Inherited}\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Cyrillic}]/gu;
// Soft hyphen, joiners, direction marks, Arabic tatweel and skin tones.
const INVISIBLE = /[\u00ad\u0640\u2060\ufeff\u200e\u200f]|\u200d|\p{Emoji_Modifier}/u;
// Hangul's vowel and final jamo, and half-width voicing, which Unicode files under letters.
const TRAILING = /\p{M}|[\u1160-\u11ff\uff9e\uff9f]/u;
// Apostrophes that Unicode files under letters, and footnote numbers.
const NOT_IN_WORDS = /[\u02b9-\u02bf\u00b2\u00b3\u00b9\u2070\u2074-\u2079]/u;
// Below U+2600 are ©, ® and ™, which must not break a phrase.
const FIRST_EMOJI = 0x2600;
/** Letters that readers take for accented or joined ones, but that Unicode does not decompose. */
const PLAIN_FORMS: Record<string, string> = { æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", ħ: "h", ł: "l", ß: "ss" };

function classify(character: string, codePoint: number): number {
  if (INVISIBLE.test(character) || TRAILING.test(character)) return MARK;
  if (NOT_IN_WORDS.test(character)) return SEPARATOR;
  if (/[\p{L}\p{N}]/u.test(character)) return UNSPACED.test(character) || HANGUL.test(character) ? SOLO : LETTER;
  const isEmoji = /[\p{Extended_Pictographic}\p{Regional_Indicator}]/u.test(character);
  return isEmoji && codePoint >= FIRST_EMOJI ? SOLO : SEPARATOR;
}

function foldCharacter(character: string): string {
  if (INVISIBLE.test(character)) return "";
  // Going through upper case joins ı with i and ς with σ.
  const bare = character.normalize("NFKD").replace(ACCENTS, "").toUpperCase().toLowerCase();
  return Array.from(bare, (letter) => PLAIN_FORMS[letter] ?? letter).join("");
}

const classes = new Uint8Array(0x110000);
const folds = new Map<number, string>();

export function classOf(codePoint: number): number {
  const known = classes[codePoint];
  if (known) return known;
  const found = classify(String.fromCodePoint(codePoint), codePoint);
  classes[codePoint] = found;
  return found;
}

/** A character without its case, accents and width. */
export function foldOf(codePoint: number): string {
  let folded = folds.get(codePoint);
  if (folded === undefined) {
    folded = foldCharacter(String.fromCodePoint(codePoint));
    folds.set(codePoint, folded);
  }
  return folded;
}

export function fold(text: string): string {
  if (/^\w*$/.test(text)) return text.toLowerCase();
  let folded = "";
  for (const character of text) folded += foldOf(character.codePointAt(0) ?? 0);
  return folded;
}

/** As `fold`, but with its capitals. */
export const withoutAccents = (text: string): string =>
  Array.from(text.normalize("NFKD").replace(ACCENTS, ""), (letter) => (INVISIBLE.test(letter) ? "" : letter)).join("");

export const isUnspaced = (text: string): boolean => UNSPACED.test(text);
export const isHangul = (text: string): boolean => HANGUL.test(text);
