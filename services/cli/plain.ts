/** One line of text in which a terminal finds no command and no change of direction. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

export const plainLines = (text: string) => text.split("\n").map(plain).join("\n");
