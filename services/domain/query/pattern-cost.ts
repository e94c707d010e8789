import { RE2Set } from "re2js";
import { type Pattern, QueryError } from "./query.ts";

const WORDS =
  `the the the of of and and to to in in a a is that for it with was on as by have from this not are The In 12
  2024 people government information according, national. working reported between New York US Monday`.split(/\s+/);
const SAMPLE_LENGTH = 4000;

/** Common words, and now and then one made of the pattern's own letters, which may be of another script. Always the same. */
function sampleFor(source: string): string {
  const letters = source.match(/(?!\p{ASCII})\p{L}/gu) ?? [];
  let seed = 1;
  const pick = (choices: string[]) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length] ?? "";
  };
  let sample = "";
  while (sample.length < SAMPLE_LENGTH) sample += `${pick(WORDS)} ${pick(letters)}${pick(letters)}`;
  return sample;
}

/**
 * RE2 is quick because it meets the same few states again and again. A pattern such as /[a-m].{90}z/ needs a new one at
 * nearly every character, and though its time is still linear, it is hundreds of times as long, for every item.
 */
export function refuseCostly({ regex, position }: Pattern): void {
  const set = new RE2Set();
  set.add(regex.pattern());
  set.match(sampleFor(regex.pattern()));
  if (set.dfa.stateCount < SAMPLE_LENGTH / 6) return;
  const advice = "Start it with something rarer, shorten its counted repetition, or use NEAR";
  throw new QueryError(`This regular expression would be too slow. ${advice}`, position);
}
