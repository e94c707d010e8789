// What the API says about all that is stored, in a form in which two versions can be compared.

/** One for each kind of key in the search index, and each way of splitting words. */
export const SEARCHES = [
  "flood",
  "flood*",
  "fl*",
  "internationali*",
  '"storm surge"',
  "cafe",
  "creme brulee",
  "C++",
  ".NET",
  "京都",
  "삼성전자",
  "наводнение",
  "title:dam NOT east",
  "dam OR basket",
  'author:"Mara Lind"',
  "category:lakes",
  "site:127.0.0.1",
];

export const searchPath = (query) => `/items?q=${encodeURIComponent(query)}&limit=1000`;

/** Each list, and what can be asked about each of its rows. */
const LISTS = {
  "/sources?": ["/sources/ID", "/sources/ID/fetches", "/sources/ID/snapshot"],
  "/imports?": ["/imports/ID", "/imports/ID/items"],
  "/items?": [],
  "/items?order=arrived&": [],
  "/items?tag=rivers&": [],
  "/rules?": ["/rules/ID", "/rules/ID/snapshot"],
  "/alerts?": ["/alerts/ID"],
  "/alerts?held=true&": ["/alerts/ID"],
  "/channels?": ["/channels/ID"],
  "/deliveries?": ["/deliveries/ID"],
  "/notices?": [],
  "/dead-letters?": ["/dead-letters/ID"],
  "/replays?": ["/replays/ID", "/replays/ID/differences"],
  "/keys?": [],
};

/** What changes by itself, as time passes or a key is used. */
const DRIFTING = ["avg_items_per_day", "last_used_at"];
/** What each attempt writes anew, in a delivery that is being retried and in its channel. */
const ATTEMPTED = ["attempts", "next_attempt_at", "log", "last_error"];
const isBeingTried = ({ status, queued }) => status === "retrying" || (status === "active" && queued > 0);

function steady(value) {
  if (Array.isArray(value)) return value.map(steady);
  if (typeof value !== "object" || value === null) return value;
  const moving = isBeingTried(value) ? [...DRIFTING, ...ATTEMPTED] : DRIFTING;
  const fields = Object.entries(value).filter(([name]) => !moving.includes(name));
  return Object.fromEntries(fields.map(([name, field]) => [name, steady(field)]));
}

/** The wording of a refusal is free to change. */
export async function answerTo(api, path) {
  const { status, body } = await api.ask(path);
  return status === 200 ? { status, body: steady(body) } : { status };
}

/**
 * All that one key is told, by path. `changes` are the records of that topic, which also name the items that no list
 * shows: withdrawn, erased and other tenants'.
 */
export async function collectAnswers(api, changes) {
  const answers = {};
  const ask = async (path) => (answers[path] ??= await answerTo(api, path));
  for (const path of ["/me", ...SEARCHES.map(searchPath)]) await ask(path);
  for (const [list, details] of Object.entries(LISTS)) {
    const { body } = await ask(`${list}limit=1000`);
    for (const { id } of body?.data ?? []) for (const path of details) await ask(path.replace("ID", id));
  }
  for (const { item_id, revision } of changes) {
    for (const path of ["", "/revisions", `/revisions/${revision}/snapshot`]) await ask(`/items/${item_id}${path}`);
  }
  return answers;
}
