import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import kafkajs from "kafkajs";
import { pino } from "pino";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { openBus } from "../../../infra/kafka/bus.ts";
import { requirements } from "../../../infra/kafka/requirements.ts";
import { readSettings } from "../../../infra/runtime/settings/index.ts";
import { runCli } from "../../support/cli.ts";
import { makeCertificates } from "../../support/managed/certificates.ts";
import { startPgBouncer } from "../../support/managed/pgbouncer.ts";
import { startRegistry } from "../../support/managed/registry.ts";
import { startSecuredKafka } from "../../support/managed/secured-kafka.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { sourcesOf } from "../../support/polling.ts";
import { createSandbox, testServers } from "../../support/sandbox.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";
import { rss, startFeedServer, startReceiver, startServer } from "../../support/web.ts";

const PASSWORD = "broker-secret";
const folder = temporaryFolders()();
const pem = makeCertificates(folder);

let kafka;
let sandbox;
let scram;

async function withBus(env, work: any = (bus) => bus.admin.checkTopics()) {
  const bus = await openBus(readSettings(env), pino({ level: "silent" }));
  return work(bus).finally(bus.close);
}

/** The cluster's owner provides just what `freshet topics` says is required. */
async function provide({ topics, acls }) {
  const { AclResourceTypes, AclOperationTypes, AclPermissionTypes, ResourcePatternTypes } = kafkajs;
  const owner = new kafkajs.Kafka({ brokers: [kafka.brokers], logLevel: 0 }).admin();
  await owner.createTopics({
    waitForLeaders: false,
    topics: topics.map(({ name, partitions, replicas, configs }) => ({
      topic: name,
      numPartitions: partitions,
      replicationFactor: replicas,
      configEntries: Object.entries(configs).map(([name, value]) => ({ name, value })),
    })),
  });
  const entries = ({ resource, name, pattern, operations }) =>
    operations.map((operation) => ({
      resourceType: AclResourceTypes[resource.toUpperCase()],
      resourceName: name,
      resourcePatternType: ResourcePatternTypes[pattern.toUpperCase()],
      principal: "User:freshet",
      host: "*",
      operation: AclOperationTypes[operation.replace(/\B[A-Z]/, "_$&").toUpperCase()],
      permissionType: AclPermissionTypes.ALLOW,
    }));
  await owner.createAcls({ acl: acls.filter((acl) => acl.required).flatMap(entries) });
  await owner.disconnect();
}

beforeAll(async () => {
  kafka = await startSecuredKafka(folder, pem, PASSWORD);
  const servers = { ...testServers(), brokers: kafka.brokers };
  sandbox = await createSandbox({ servers, migrated: false, env: { FRESHET_REPLICATION: "1" } });
  scram = {
    ...sandbox.env,
    KAFKA_BROKERS: kafka.saslBrokers,
    KAFKA_TLS_CA: pem("ca.pem"),
    KAFKA_SASL_MECHANISM: "SCRAM-SHA-512",
    KAFKA_SASL_USERNAME: "freshet",
    KAFKA_SASL_PASSWORD: PASSWORD,
  };
  await provide(requirements(readSettings(scram)));
  await until(async () => (await withBus(scram)).length === 0);
});
afterAll(async () => {
  await sandbox?.remove();
  await kafka?.stop();
});

test("the pipeline runs over TLS, SCRAM and the printed ACLs, through PgBouncer and a registry with a login", async () => {
  const registry = await startRegistry({
    authorization: `Basic ${btoa("reader:p:w")}`,
    tls: { cert: readFileSync(pem("server.pem")), key: readFileSync(pem("server.key")) },
  });
  const [bouncer, feeds, receiver] = await Promise.all([
    startPgBouncer(scram.DATABASE_URL),
    startFeedServer(),
    startReceiver(),
  ]);
  onTestFinished(async () => void (await Promise.all([registry, bouncer, feeds, receiver].map((each) => each.stop()))));
  const env = {
    ...scram,
    DATABASE_URL: bouncer.url,
    SCHEMA_REGISTRY_URL: registry.url,
    SCHEMA_REGISTRY_USERNAME: "reader",
    SCHEMA_REGISTRY_PASSWORD: "p:w",
    SCHEMA_REGISTRY_TLS_CA: pem("ca.pem"),
  };
  expect(await runCli(["migrate"], env)).toMatchObject({ code: 0, stderr: "" });
  const pipeline = await startPipeline({ sandbox, env });
  onTestFinished(pipeline.stop);

  await pipeline.api("POST", "/api/v1/rules", { name: "Floods", query: "flood" });
  await pipeline.api("POST", "/api/v1/channels", { type: "webhook", url: receiver.url });
  const source = await sourcesOf(pipeline).add(feeds.set("/feed.xml", rss([{ id: "a" }])));
  feeds.set("/feed.xml", rss([{ id: "b", title: "Flood warning" }, { id: "a" }]));
  await sourcesOf(pipeline).refresh(source.id);
  await expect.poll(() => receiver.received.map(({ body }) => body.data.item.title)).toEqual(["Flood warning"]);

  expect((await pipeline.api("GET", "/api/v1/items?q=flood")).body.data).toHaveLength(1);
  await expect
    .poll(async () => (await pipeline.api("GET", "/api/v1/status")).body)
    .toMatchObject({ healthy: true, disk: { topics: [] } });
  registry.state.readOnly = true;
  const [exported, tailed] = await Promise.all([
    runCli(["export", "items"], env),
    runCli(["tail", "items", "--no-follow"], env),
  ]);
  expect(exported.stdout.trim().split("\n")).toHaveLength(2);
  expect(tailed.stdout).toContain("Flood warning");

  await expect(withBus({ ...env, SCHEMA_REGISTRY_PASSWORD: "wrong" })).rejects.toThrow(/refused: Unauthorized/);
  await expect(withBus({ ...env, SCHEMA_REGISTRY_TLS_CA: "" })).rejects.toThrow(/refused: .*certificate/);
});

test.each(["PLAIN", "scram-sha-256"])("SASL %s logs in, and a wrong password is a stop", async (mechanism) => {
  const env = { ...scram, KAFKA_SASL_MECHANISM: mechanism };
  expect(await withBus(env)).toEqual([]);
  await expect(withBus({ ...env, KAFKA_SASL_PASSWORD: "wrong" })).rejects.toMatchObject({
    name: "Misconfigured",
    message: expect.stringContaining("KAFKA_SASL_"),
  });
});

test("OAUTHBEARER takes its token from an endpoint, once, or from a file", async () => {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const now = Math.floor(Date.now() / 1000);
  const token = `${part({ alg: "none" })}.${part({ sub: "freshet", iat: now - 5, exp: now + 600 })}.`;
  const requests: string[] = [];
  let status = 200;
  const endpoint = await startServer(async (request, response) => {
    requests.push(`${atob(request.headers.authorization.slice(6))} ${await text(request)}`);
    response.writeHead(status).end(JSON.stringify(status === 200 ? { access_token: token, expires_in: 600 } : {}));
  });
  onTestFinished(endpoint.stop);
  const oauth = { ...scram, KAFKA_SASL_MECHANISM: "OAUTHBEARER", KAFKA_OAUTH_EXTENSIONS: "logicalCluster=one" };
  const env = { ...oauth, KAFKA_OAUTH_TOKEN_URL: endpoint.url, KAFKA_OAUTH_SCOPE: "kafka" };

  expect(await withBus(env)).toEqual([]);
  expect(requests).toEqual([`freshet:${PASSWORD} grant_type=client_credentials&scope=kafka`]);
  status = 503;
  await expect(withBus(env)).rejects.toMatchObject({ name: "Unavailable" });
  status = 401;
  await expect(withBus(env)).rejects.toMatchObject({ name: "Misconfigured" });

  writeFileSync(join(folder, "token"), `${token}\n`);
  expect(await withBus({ ...oauth, KAFKA_OAUTH_TOKEN_FILE: join(folder, "token") })).toEqual([]);
});

test("a client certificate logs in, and each fault of TLS names its setting", async () => {
  const anonymous = { ...sandbox.env, KAFKA_BROKERS: kafka.mutualBrokers, KAFKA_TLS_CA: pem("ca.pem") };
  const env = {
    ...anonymous,
    KAFKA_TLS_CERT: pem("client.pem"),
    KAFKA_TLS_KEY: readFileSync(pem("client.key"), "utf8").replaceAll("\n", "\\n"),
    KAFKA_TLS_KEY_PASSWORD: "key-secret",
  };
  expect(await withBus(env)).toEqual([]);
  await expect(withBus({ ...env, KAFKA_TLS_KEY_PASSWORD: "wrong" })).rejects.toThrow("KAFKA_TLS_KEY_PASSWORD");
  await expect(withBus({ ...env, KAFKA_TLS_CA: "" })).rejects.toMatchObject({ name: "Misconfigured" });
  await expect(withBus({ ...env, KAFKA_TLS_CA: pem("missing.pem") })).rejects.toThrow("KAFKA_TLS_CA");
  await expect(withBus(anonymous)).rejects.toThrow("KAFKA_TLS");
  await expect(withBus({ ...scram, KAFKA_TLS: "false" })).rejects.toThrow("KAFKA_TLS");
  await expect(withBus({ ...sandbox.env, KAFKA_TLS: "true" })).rejects.toThrow("KAFKA_TLS");
});

test("a user who may create nothing is told what to ask for", async () => {
  const creating = withBus({ ...scram, FRESHET_TOPIC_PREFIX: "other." }, (bus) => bus.admin.createMissingTopics());
  await expect(creating).rejects.toMatchObject({
    name: "Misconfigured",
    message: expect.stringMatching(/cannot see or create other\.snapshots.*`freshet topics`/),
  });
});

test("a missing ACL on the groups is a stop that says so, for a stage and for a command", async () => {
  const env = { ...scram, FRESHET_TOPIC_PREFIX: "groupless." };
  const { topics, acls } = requirements(readSettings(env));
  await provide({ topics, acls: acls.filter(({ resource }) => resource !== "group") });
  await until(async () => (await withBus(env)).length === 0);
  const refusal = { name: "Misconfigured", message: expect.stringContaining("GROUP_AUTHORIZATION_FAILED") };
  await withBus(env, async (bus) => {
    await expect(bus.admin.members("sink")).rejects.toMatchObject(refusal);
    await expect(bus.admin.committedOffsets("items", "sink")).rejects.toMatchObject(refusal);
    const fail = vi.fn();
    const options = { topic: "items", group: "sink", concurrency: 1, handle: async () => {} };
    const consumer = bus.consume({ log: pino({ level: "silent" }), fail }, options);
    await until(() => fail.mock.lastCall).finally(consumer.stop);
    expect(fail.mock.lastCall![0]).toMatchObject(refusal);
  });
});
