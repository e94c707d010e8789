import { hashKey } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { problemOf } from "../api/client.ts";
import { FieldError } from "./fault.tsx";

type Fields = Record<string, unknown>;

/** In a list, undefined would be written as null, and null is how a secret, which is never shown, is removed. */
const isSame = (one: unknown, other: unknown) => hashKey([{ value: one }]) === hashKey([{ value: other }]);

function conflictOver([field, theirs]: [string, unknown]) {
  const parts = [theirs ?? []].flat();
  const isWords = parts.length > 0 && !field.endsWith("_ids") && parts.every((part) => typeof part !== "object");
  const change = isWords ? `changed elsewhere, to “${parts.join(", ")}”,` : "changed elsewhere";
  return { field, message: `This was ${change} while the form was open. Save again to replace that.` };
}

/**
 * For a form that edits something stored. The form shows `opened`, which holds still. `saveChanges` sends the fields that
 * differ from it, with the values that they are to replace. If one has been changed elsewhere too, it fails, once.
 */
export function useEdit<Stored extends object | undefined>(stored: Stored) {
  const [opened] = useState(stored);
  const seen = useRef<Fields>({ ...opened });

  async function saveChanges<Values extends object, Result>(
    values: Values,
    send: (body: Partial<Values> & { expected: Fields }) => Promise<Result>,
  ): Promise<Result> {
    const before: Fields = { ...opened };
    const changes = Object.entries(values).filter(
      ([field, value]) => value !== undefined && !isSame(value, before[field]),
    );
    const expected = Object.fromEntries(changes.map(([field]) => [field, seen.current[field]]));
    return send({ ...(Object.fromEntries(changes) as Partial<Values>), expected }).catch((error) => {
      const { current } = problemOf(error);
      if (!current) throw error;
      Object.assign(seen.current, current);
      throw new FieldError(...Object.entries(current).map(conflictOver));
    });
  }
  return { opened, saveChanges };
}
