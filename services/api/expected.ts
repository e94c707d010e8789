// An edit may say what it expects to replace, so that it undoes no change that its caller has not seen.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { faultyField, Problem } from "./problem.ts";

type Fields = Record<string, unknown>;

export const expecting = {
  expected: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Fields as you last read them. If one has changed, nothing is saved, and the 409 has it in `current`."),
};

/** `shown` is what the caller may read, and must hold still until `changes` are saved. */
export function assertAsExpected(shown: Fields, expected: Fields, changes: Fields): void {
  const fields = Object.keys(expected);
  const unknown = fields.find((field) => !Object.hasOwn(shown, field));
  if (unknown !== undefined) throw faultyField(`expected.${unknown}`, "is not a field that is shown");
  const sent: Fields = JSON.parse(JSON.stringify(shown));
  const changed = fields.filter(
    (field) => ![expected, changes].some((one) => isDeepStrictEqual(one[field], sent[field])),
  );
  if (changed.length === 0) return;
  const current = Object.fromEntries(changed.map((field) => [field, sent[field]]));
  throw new Problem(409, `Nothing was saved, because this has changed meanwhile: ${changed.join(", ")}.`, { current });
}
