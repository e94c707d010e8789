// Seeded publishers that misbehave as real ones do, and know which of their entries are news.
import { createTenant } from "./in-memory.ts";
import { bridge, newsSite, searchFeed, syndication } from "./news.ts";
import { jobBoard, monitors, podcast, statusPages } from "./recurring.ts";
import { createStage, KEYWORD, POLL_GAP_MS, POLLS } from "./stage.ts";

export const PUBLISHERS = { newsSite, syndication, searchFeed, bridge, statusPages, monitors, jobBoard, podcast };

/** One publisher's life. Each call of `poll` gives the time, and the document of each of its feeds. */
function createScene(kind, seed, start) {
  const stage = createStage(`${kind} ${seed}`, start);
  const documents = PUBLISHERS[kind](stage);
  let polls = 0;
  return {
    kind,
    name: `${kind} ${seed}`,
    stage,
    poll() {
      stage.poll = polls++;
      stage.now = start + stage.poll * POLL_GAP_MS;
      return { now: stage.now, documents: documents() as string[] };
    },
  };
}

export const createScenes = (each, seed, start) =>
  Object.keys(PUBLISHERS).flatMap((kind) =>
    Array.from({ length: each }, (_, n) => createScene(kind, `${seed}-${n}`, start)),
  );

/** Compares a finished scene with the events that alerted. A repeat is any form of an event but one of each piece of news. */
export function judge({ name, stage }, alerted: string[]) {
  const told = new Set(alerted);
  const missed = [...stage.news].filter((event) => !told.has(event));
  const repeated = alerted.length - (stage.news.size - missed.length);
  return { name, events: stage.news.size, missed, repeats: stage.forms.size - stage.news.size, repeated };
}

/** A row for each kind of publisher, and one for all. */
export function tally(judged) {
  const sum = (rows, pick) => rows.reduce((total, row) => total + pick(row), 0);
  return [...Object.keys(PUBLISHERS), "all"].map((publisher) => {
    const rows = judged.filter(({ name }) => publisher === "all" || name.startsWith(publisher));
    const [repeats, repeated] = [sum(rows, (row) => row.repeats), sum(rows, (row) => row.repeated)];
    const [events, missed] = [sum(rows, (row) => row.events), sum(rows, (row) => row.missed.length)];
    return {
      publisher,
      events,
      missed,
      repeats,
      repeated,
      "% held": repeats ? +(100 - (100 * repeated) / repeats).toFixed(2) : 100,
    };
  });
}

/** Plays a scene against the reader and the verdict alone. */
export function playInMemory(scene) {
  const tenant = createTenant({ include_keywords: [KEYWORD] });
  for (let poll = 0; poll < POLLS; poll++) {
    const { now, documents } = scene.poll();
    for (const [index, document] of documents.entries()) tenant.poll(index + 1, document, now);
  }
  const alerted = tenant.raised().map(({ item }) => item.author);
  return { ...judge(scene, alerted), tenant };
}
