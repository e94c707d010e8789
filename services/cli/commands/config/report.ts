import type { Applied } from "../../../api/routes/config/shapes.ts";
import { plain } from "../../plain.ts";

const WORDS = {
  add: { sign: "+", done: "added" },
  change: { sign: "~", done: "changed" },
  remove: { sign: "-", done: "removed" },
};

function linesOf({ section, action, name, fields, secret }: Applied["changes"][number]): string[] {
  const values = fields.map(({ field, before, after }) =>
    action === "add" ? `${field}: ${after}` : `${field}: ${before ?? "none"} → ${after ?? "none"}`,
  );
  const key = secret ? [`Its signing key, which is not shown again: ${secret}`] : [];
  return [`${WORDS[action].sign} ${section.slice(0, -1)} ${name}`, ...[...values, ...key].map((line) => `    ${line}`)];
}

export function reportOf({ changes, unchanged, unlisted, warnings }: Applied, isDryRun: boolean): string {
  const counts = Object.entries(WORDS).flatMap(([action, { done }]) => {
    const { length } = changes.filter((change) => change.action === action);
    return length > 0 ? [`${length} ${isDryRun ? `to ${action}` : done}`] : [];
  });
  const total = `${[...counts, `${unchanged} unchanged`].join(", ")}.`;
  const summary = changes.length === 0 ? `No changes: ${total}` : `\n${total}${isDryRun ? " This was a dry run." : ""}`;
  const others = unlisted > 0 ? [`${unlisted} not in the file, and left alone; --prune would remove them.`] : [];
  return [...changes.flatMap(linesOf).map(plain), summary, ...others, ...warnings.map(plain)].join("\n");
}
