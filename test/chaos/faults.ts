// Each fault resolves when its cause is gone. What freshet then needs to recover is counted against freshet.

import { on, once } from "node:events";
import { pause } from "../../infra/runtime/patience.ts";
import { READERS } from "../../schemas/stages.ts";
import { TOPIC_NAMES, TOPICS } from "../../schemas/topics.ts";
import { SERVICE_NAMES } from "../../services/cli/wiring/services.ts";
import { until } from "../support/pipeline.ts";

export const POISON_KEY = ":poison";

export interface Fault {
  name: string;
  /** Two faults with one target are never in the same round. */
  target: string;
  /** The least and the most seconds that it lasts. */
  seconds: [number, number];
  /** Whether it can keep the notifier from learning or recording that a message arrived. */
  hidesOutcomes?: boolean;
  needsDisk?: boolean;
  inject(scene: { rig; tenants; workload; random; lasting: () => Promise<void> }): Promise<unknown>;
}

const AMBUSH_MS = 3000;

/** The copy that is in the middle of its work, at that very moment; or any copy, if none does a thing for a while. */
async function ambush({ rig, random }, service) {
  const copies = rig.copiesOf(service);
  const fallback = random.pick(copies);
  const wantsProduce = service === "fetcher" || random.chance(0.7);
  const [server, isWanted] =
    service === "grouper"
      ? ["postgres", (sql) => sql.includes("INSERT INTO item_stories")]
      : ["kafka", (isProduce) => isProduce === wantsProduce];
  const signal = AbortSignal.timeout(AMBUSH_MS);
  try {
    if (service === "notifier") await once(rig.recorder, "message", { signal });
    else if (service !== "api") {
      for await (const [pid, write] of on(rig.writes, server, { signal })) {
        const busy = copies.find((copy) => copy.pid() === pid);
        if (busy && isWanted(write)) return busy;
      }
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return fallback;
}

const restart = (name, service, signal): Fault => ({
  name,
  target: `${service} ${signal}`,
  seconds: [0, 3],
  hidesOutcomes: service === "notifier",
  async inject(scene) {
    const copy = await ambush(scene, service);
    await copy.end(signal);
    await scene.lasting();
    await copy.start();
  },
});

const freeze = (service): Fault => ({
  name: `pause ${service}`,
  target: `${service} SIGSTOP`,
  // Past the consumers' session, and at the most past a fetcher's claim and an idle transaction's limit.
  seconds: [10, 19],
  hidesOutcomes: service === "notifier",
  async inject(scene) {
    const thaw = (await ambush(scene, service)).freeze();
    await scene.lasting();
    thaw();
  },
});

export function poisonTopic({ bus, insist }, topic, random) {
  const framed = (id, ...bytes) => Buffer.from([0, 0, 0, 0, id, ...bytes]);
  const ownId = bus.codec.ids[TOPICS[topic].schema];
  const values = [Buffer.from("not Avro"), Buffer.alloc(0), framed(250, 1), framed(ownId, 2, 255, 255, 255, 255, 15)];
  const records = random.shuffled(values).map((value, index) => ({ key: `${index + 1}${POISON_KEY}`, value }));
  return insist(() => bus.send(topic, records));
}

const REPEATED_OF_PARTITION = 50;

/** Sends the latest item records again, the oldest last, as stalled normalizers might. */
export const repeatItems = ({ bus, insist }) =>
  insist(async () => {
    const repeats: any[] = [];
    for (const { partition, from, to } of await bus.admin.ranges("items")) {
      const latest = { partition, from: Math.max(from, to - REPEATED_OF_PARTITION), to };
      for await (const records of bus.read("items", latest)) repeats.push(...records);
    }
    await bus.send("items", repeats.filter(({ key }) => !key.endsWith(POISON_KEY)).reverse());
  });

const poison = (topic): Fault => ({
  name: `poison ${topic}`,
  target: topic,
  seconds: [0, 0],
  inject: ({ rig, random }) => poisonTopic(rig, topic, random),
});

/** Gives each of the objects another value for a property, while the fault lasts. */
async function during(lasting, objects, property, value) {
  const usual = objects.map((object) => object[property]);
  for (const object of objects) object[property] = value;
  await lasting();
  for (const [index, object] of objects.entries()) object[property] = usual[index];
}

// PostgreSQL refuses to start while any process of the killed server is left.
const revive = (server) =>
  until(
    () =>
      server.start().then(
        () => true,
        () => false,
      ),
    { everyMs: 500 },
  );

/** Starts any server that has ended by itself, or that a fault has failed to bring back. */
export const reviveServers = ({ postgres, brokers = [] }) => Promise.all([postgres ?? [], brokers].flat().map(revive));

async function outage(server, lasting) {
  await server.kill();
  await lasting();
  await revive(server);
}

async function fillDisk(disk, server, lasting) {
  disk.fill();
  await lasting();
  disk.free();
  // A broker ends itself on a full disk, and so does PostgreSQL if it cannot write its log. Either may still be at it.
  await server.stop();
  await revive(server);
}

async function cut(proxies, lasting) {
  const mends = proxies.map((proxy) => proxy.cut());
  await lasting();
  for (const mend of mends) mend();
}

const fault = (name, target, seconds, inject: Fault["inject"], traits = {}): Fault => ({
  name,
  target,
  seconds,
  inject,
  ...traits,
});
const hidesOutcomes = true;

export const FAULTS: Fault[] = [
  ...SERVICE_NAMES.map((service) => restart(`kill ${service}`, service, "SIGKILL")),
  ...SERVICE_NAMES.map(freeze),
  ...SERVICE_NAMES.filter((name) => READERS.some((stage) => stage === name)).map((service) =>
    restart(`rebalance ${service}`, service, "SIGTERM"),
  ),
  ...TOPIC_NAMES.map(poison),
  fault("repeat items", "repeats", [0, 0], ({ rig }) => repeatItems(rig)),

  fault("kill broker", "broker", [0, 4], ({ rig, random, lasting }) => outage(random.pick(rig.brokers), lasting)),
  fault("pause broker", "broker", [9, 12], async ({ rig, random, lasting }) => {
    const { pid } = random.pick(rig.brokers);
    process.kill(pid, "SIGSTOP");
    await lasting();
    process.kill(pid, "SIGCONT");
  }),
  fault(
    "fill broker's disk",
    "broker",
    [3, 6],
    ({ rig, lasting }) => fillDisk(rig.disks.broker, rig.brokers[0], lasting),
    {
      needsDisk: true,
    },
  ),
  fault("kill postgres", "postgres", [0, 3], ({ rig, lasting }) => outage(rig.postgres, lasting), { hidesOutcomes }),
  fault(
    "fill postgres's disk",
    "postgres",
    [3, 6],
    ({ rig, lasting }) => fillDisk(rig.disks.postgres, rig.postgres, lasting),
    {
      hidesOutcomes,
      needsDisk: true,
    },
  ),

  fault("cut kafka", "kafka links", [0, 4], ({ rig, random, lasting }) =>
    cut(random.chance(0.5) ? rig.kafkaProxies : [random.pick(rig.kafkaProxies)], lasting),
  ),
  fault("silence kafka", "kafka links", [0, 0], async ({ rig, random }) => random.pick(rig.kafkaProxies).silence()),
  fault("lose kafka's acks", "kafka acks", [3, 6], ({ rig, random, lasting }) =>
    during(lasting, rig.kafkaProxies, "losesAck", () => random.chance(0.3)),
  ),
  fault("delay sends", "kafka sends", [4, 8], ({ rig, random, lasting }) => {
    const over = lasting();
    return during(
      () => over,
      rig.kafkaProxies,
      "holdsWrite",
      () => random.chance(0.2) && over,
    );
  }),
  fault("cut postgres", "postgres links", [0, 4], ({ rig, lasting }) => cut(rig.postgresProxies, lasting), {
    hidesOutcomes,
  }),
  fault(
    "silence postgres",
    "postgres links",
    [0, 0],
    async ({ rig }) => rig.postgresProxies.map((proxy) => proxy.silence()),
    {
      hidesOutcomes,
    },
  ),
  fault(
    "lose postgres's acks",
    "postgres acks",
    [3, 6],
    ({ rig, random, lasting }) => during(lasting, rig.postgresProxies, "losesAck", () => random.chance(0.15)),
    { hidesOutcomes },
  ),

  fault("receiver fails", "receiver", [2, 6], ({ rig, lasting }) => during(lasting, [rig.recorder], "failing", true)),
  fault("receiver hangs", "receiver", [2, 6], ({ rig, lasting }) => during(lasting, [rig.recorder], "hanging", true)),

  fault("replay", "replay", [0, 0], async ({ tenants, workload, random }) => {
    // A new kind gives the replay something to change.
    const { tenant, sourceId } = random.pick(workload.feeds);
    await tenants.call(tenant, "PATCH", `/sources/${sourceId}`, { kind: random.pick(["video", "post", "stream"]) });
    const since = new Date(Date.now() - 120_000).toISOString();
    const { status, body } = await tenants.call(tenant, "POST", "/replays", { since, apply: true });
    if (status >= 300) throw new Error(`The replay was refused: ${JSON.stringify(body)}`);
  }),
];

/** Waits for the fault's moment in the round, and injects it. */
export async function strike({ fault, atSeconds, forSeconds }, scene) {
  await pause(atSeconds * 1000);
  await fault.inject({ ...scene, lasting: () => pause(forSeconds * 1000) });
}
