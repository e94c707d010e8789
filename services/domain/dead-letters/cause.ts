const CAUSE_CHARACTERS = 200;

/** An error without its particulars: the words before the first colon, quotation, tag or number. */
export const causeOf = (error: string): string => error.slice(0, CAUSE_CHARACTERS).replace(/[:"<\d].*/s, "");
