import type { Match } from "../../../schemas/records.ts";
import type { Document } from "../query/document.ts";
import { evidenceOf, phrasesOf } from "../query/evidence.ts";

/** A rule's part of an alert, as the database has it. Alerts that 0.1.0 stored have no sentence. */
export interface StoredMatch extends Match {
  sentence?: string | null;
}

/** The match with the sentence in which its words stand in this version of the item. */
export const withSentenceFrom = (document: Document, match: Match): Required<StoredMatch> => ({
  ...match,
  sentence: evidenceOf(phrasesOf(match.words), document).sentence,
});
