const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/**
 * The method and the path's words, with "By" before a parameter: `GET /api/v1/items/:id/revisions` is
 * `getItemsByIdRevisions`. Generated clients name their functions so, and an id that follows from its own route alone
 * never changes when another is added.
 */
export function operationIdOf(method: string | string[], url: string): string {
  const path = url.replace(/^\/api\/v1\//, "").replaceAll(":", " by ");
  return [String(method).toLowerCase(), ...(path.match(/[a-z\d]+/gi) ?? []).map(capitalised)].join("");
}
