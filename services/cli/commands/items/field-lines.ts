import type { FieldChange } from "../../../domain/items/field-changes.ts";
import { plain } from "../../plain.ts";

export function fieldLines(changes: FieldChange[]): string[] {
  return changes.flatMap(({ field, before, after }) => [
    ...(before === null ? [] : [`  - ${field}: ${plain(before)}`]),
    ...(after === null ? [] : [`  + ${field}: ${plain(after)}`]),
  ]);
}
