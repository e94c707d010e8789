/** An item of a snapshot feed. `fields` replace the envelope's, and `content` adds to the usual one. */
export function play(id, { content = {}, ...fields }: any = {}) {
  return {
    id,
    revision: 1,
    definitionVersion: 1,
    effectiveAt: "2026-04-01T19:00:00Z",
    asOf: "2026-04-01T19:00:00Z",
    publishedAt: "2026-04-01T19:00:00Z",
    content: { headline: `Play ${id}`, ...content },
    entities: [],
    assets: [],
    ...fields,
  };
}

let lastTime = Date.parse("2026-04-01T19:00:00Z");

/** A snapshot feed's body. Each is a millisecond later than the one before, unless `head` says otherwise. */
export function snapshotOf(items, head = {}) {
  const snapshotAt = new Date(++lastTime).toISOString();
  return JSON.stringify({ fixtureId: "0042", feedKey: "pulse", snapshotAt, items, ...head });
}
