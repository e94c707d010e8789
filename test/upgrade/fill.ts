// Gives a release some of everything that it stores.
import { until } from "../support/pipeline.ts";
import { encodeItem, GARBLED, produceItems } from "./broker.ts";
import { daysAgo, HEADERS, LOGIN } from "./publishers.ts";
import { delivered, poll, settle } from "./waiting.ts";

/** The titles of the items that the release leaves in each state. */
export const TITLES = {
  sent: "Flood shuts the weir",
  refused: "Storm surge reaches the quay",
  old: "Flooding remembered",
  waiting: "Flood warning for tonight",
  ferrySent: "Ferry timetable changes",
  ferryWaiting: "Ferry held in port",
  early: "Gauge reading that came early",
};

async function addKeys(operator) {
  const make = (role) => operator.post("/keys", { tenant: "harbour", role, label: `To ${role}` });
  const [writer, reader, revoked] = [await make("write"), await make("read"), await make("write")];
  await operator.delete(`/keys/${revoked.id}`);
  return { writer: writer.key, reader: reader.key, revoked: revoked.key };
}

async function addChannels(operator, harbour, { services, busy, gone }) {
  const channels: any = {};
  for (const [name, destination] of Object.entries<any>(services.destinations)) {
    channels[name] = await operator.post("/channels", { ...destination, name, max_per_minute: 6000 });
  }
  // These sign with keys that the release makes, and shows once.
  for (const [name, receiver] of Object.entries<any>({ busy, gone })) {
    channels[name] = await harbour.post("/channels", { type: "webhook", name, url: receiver.url });
    receiver.secret = channels[name].secret;
  }
  return channels;
}

async function addRules(operator, harbour, channels) {
  const floods = { include_keywords: ["flood*", "storm surge"], exclude_keywords: ["drill"] };
  await operator.post("/rules", { name: "Floods", ...floods });
  const dams = { query: "title:(dam OR sluice) NOT beaver", tags: ["works"], alert_on_edits: true };
  await operator.post("/rules", { name: "Dams", ...dams, channel_ids: [channels.webhook.id] });
  await operator.post("/rules", { name: "Paused", query: "flood", kinds: ["article"], is_active: false });
  await harbour.post("/rules", { name: "Ferries", include_keywords: ["ferry"] });
}

function publishBacklog(web) {
  web.publish("river", "cafe", "Café opens by the lock", { description: "Crème brûlée, and talk of C++ and .NET." });
  web.publish("river", "kyoto", "京都に行く", { description: "삼성전자가 Straße Наводнение", date: daysAgo(40) });
  web.publish("river", "archive", "The great flood", { description: "Internationalisation of the storm surge." });
  for (const id of ["north", "south", "east"]) web.publish("status", id, `The ${id} dam is open`);
  for (const id of ["first", "second"]) web.publish("scores", id, `The ${id} basket`);
  for (const name of ["harbour", "valley", "wire", "removed", "erased"]) {
    web.publish(name, `${name}-welcome`, `Welcome from ${name}`, { description: "A café by the river." });
  }
}

async function addSources(freshet, web, keys) {
  const settings = {
    river: { basic_auth: LOGIN, tags: ["rivers"], title: "Our river" },
    status: { headers: HEADERS, tags: ["rivers", "works"] },
    harbour: { basic_auth: LOGIN, headers: HEADERS },
    scores: { mapping: { title: "content.lead" } },
    wire: { kind: "post" },
    notes: {},
    valley: {},
    removed: {},
    erased: {},
  };
  const sources: any = {};
  for (const [name, fields] of Object.entries(settings)) {
    const key = name === "harbour" ? keys.writer : keys.operator;
    // With so long an interval, a feed is polled only when the test asks.
    const source = { url: web.urlOf(name), discover: false, interval_seconds: 86_400, ...fields };
    const { id } = await freshet.as(key).post("/sources", source);
    await until(async () => (await freshet.as(key).get(`/sources/${id}`)).health === "ok");
    sources[name] = { id, key };
  }
  return sources;
}

/** Leaves the sink two dead letters: one that can never be read, and one that a retry will store. */
async function addOutsideItems(freshet, operator) {
  const gauges = await operator.post("/sources", { type: "external", title: "Gauges" });
  const row = { source_id: gauges.id, external_id: "level-1", title: "Level 2.4 m", kind: "post" };
  await operator.request("POST", "/rest/v1/items", [row]);

  // Its source is made only after the sink has refused it.
  const early = { source_id: gauges.id + 1, external_id: "early", title: TITLES.early, kind: "post" };
  await produceItems(freshet, [
    { key: `${gauges.id}:garbled`, value: GARBLED },
    { key: `${early.source_id}:early`, value: await encodeItem(freshet, early) },
  ]);
  await until(async () => (await operator.list("/dead-letters?stage=sink")).length === 2);
  await operator.post("/sources", { type: "external", title: "Late gauges" });
}

async function addImportAndReplay(operator, web, sources) {
  const reaches = (path, field, value) => until(async () => (await operator.get(path))[field] === value);
  const upload = await operator.post("/imports", `${web.urlOf("imported")}\n${web.urlOf("river")}\n`);
  await reaches(`/imports/${upload.id}`, "status", "preview_ready");
  await operator.post(`/imports/${upload.id}/confirm?state=paused`);
  await reaches(`/imports/${upload.id}`, "status", "completed");

  // Paused, or a poll would apply the new kind before the replay could.
  await operator.patch(`/sources/${sources.wire.id}`, { kind: "video", state: "paused" });
  const replay = await operator.post("/replays", { source_ids: [sources.wire.id], apply: true });
  await reaches(`/replays/${replay.id}`, "state", "done");
  await operator.post(`/sources/${sources.wire.id}/resume`);
}

export async function fill(freshet, web, receivers) {
  const operator = freshet.as();
  const keys = { operator: freshet.apiKey, ...(await addKeys(operator)) };
  const harbour = freshet.as(keys.writer);
  const channels = await addChannels(operator, harbour, receivers);
  await addRules(operator, harbour, channels);
  publishBacklog(web);
  const { removed, erased, ...sources } = await addSources(freshet, web, keys);
  await settle(freshet);
  await addImportAndReplay(operator, web, sources);

  // News that is sent, held back or given up on; edits; withdrawals.
  const { slack } = receivers.services;
  slack.intercept = ({ raw }) => (raw.includes(TITLES.refused) ? { status: 400, body: "invalid_payload" } : undefined);
  receivers.gone.intercept = () => ({ status: 410 });
  web.publish("river", "weir", TITLES.sent);
  web.publish("river", "quay", TITLES.refused);
  web.publish("river", "memoir", TITLES.old, { date: daysAgo(400) });
  web.publish("river", "cafe", "Café reopens by the lock");
  web.publish("status", "north", "The north dam is shut");
  web.withdraw("status", "south");
  web.withdraw("scores", "first");
  web.publish("harbour", "timetable", TITLES.ferrySent);
  await poll(freshet, Object.values(sources));
  await until(async () => (await harbour.list("/notices")).length > 0);
  await Promise.all([delivered(operator), delivered(harbour)]);
  slack.intercept = () => undefined;
  receivers.gone.intercept = () => undefined;

  // News that waits: untried on channels that are paused, and between attempts on one that is not.
  for (const { id } of await operator.list("/channels")) await operator.patch(`/channels/${id}`, { status: "paused" });
  receivers.busy.intercept = () => ({ status: 429, headers: { "retry-after": "1" } });
  web.publish("river", "tonight", TITLES.waiting);
  web.publish("valley", "weir-copy", "The valley hears of a flood", { link: `${web.linkOf("weir")}?utm_source=rss` });
  web.publish("harbour", "port", TITLES.ferryWaiting);
  await poll(freshet, Object.values(sources));
  await until(async () => (await harbour.list("/deliveries?status=pending")).length === 0);

  await operator.delete(`/sources/${removed.id}`);
  await operator.post(`/sources/${erased.id}/erase`);
  await addOutsideItems(freshet, operator);
  await settle(freshet);
  return { keys, channels, sources, erasedId: erased.id };
}
