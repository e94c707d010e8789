import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import { claimPort } from "../../../infra/local/ports.ts";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { findProgram } from "../../support/programs.ts";
import { python } from "../../support/python.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();
const CHART = packageFile("infra/deploy/helm");
const image = { repository: "registry.example.com/freshet" };

function run(program, args, input?) {
  const { status, stdout, stderr } = spawnSync(program, args, { input, encoding: "utf8" });
  if (status !== 0) throw new Error(stdout + stderr);
  return stdout;
}

function helm(args, values) {
  const file = join(newFolder(), "values.json");
  writeFileSync(file, JSON.stringify(values));
  return run(findProgram("helm"), [...args, CHART, "--values", file]);
}
const render = (values): any[] => loadAll(helm(["template", "news"], values)).filter(Boolean);
const containerOf = (workload) => workload.spec.template.spec.containers[0];
const variablesOf = ({ env }) => Object.fromEntries(env.map(({ name, value }) => [name, value]));

const EVERYTHING = {
  image: { ...image, tag: "7", pullSecrets: ["registry"] },
  settings: { FRESHET_SNAPSHOTS_GB: 1_000_000, KAFKA_TLS: true, KAFKA_TLS_CA: 'two\n"lines": {}' },
  services: { sink: { replicas: 0, settings: { KAFKA_TLS: false } } },
  podAnnotations: { team: "news" },
  volumes: [{ name: "ca", configMap: { name: "ca" } }],
  volumeMounts: [{ name: "ca", mountPath: "/ca" }],
  nodeSelector: { pool: "feeds" },
  tolerations: [{ key: "feeds", operator: "Exists" }],
};

const VALIDATE = `
import json, sys, kubernetes_validate
for resource in json.load(sys.stdin):
    kubernetes_validate.validate(resource, "1.35", strict=True)`;

test("the chart passes Helm's lint, and its objects Kubernetes's schemas", async () => {
  const interpreter = await python(["kubernetes-validate==1.37.0"]);
  const validate = (objects) => run(interpreter, ["-c", VALIDATE], JSON.stringify(objects));
  for (const values of [{ image }, EVERYTHING]) {
    helm(["lint", "--strict"], values);
    validate(render(values));
  }
  const [service] = render({ image }).filter(({ kind }) => kind === "Service");
  expect(() => validate([{ ...service, spec: { portz: [] } }])).toThrow("portz");
});

test("settings arrive as they were written, and a mistake is refused", () => {
  const objects = render(EVERYTHING);
  const variables = (name) => variablesOf(containerOf(objects.find(({ metadata }) => metadata.name === name)));
  const shared = { FRESHET_SNAPSHOTS_GB: "1000000", KAFKA_TLS_CA: EVERYTHING.settings.KAFKA_TLS_CA };
  expect(variables("news-sink")).toMatchObject({ ...shared, KAFKA_TLS: "false" });
  expect(variables("news-migrate")).toMatchObject({ ...shared, KAFKA_TLS: "true" });
  expect(() => render({})).toThrow("Set image.repository");
  expect(() => render({ image, setings: {} })).toThrow("setings");
  expect(() => render({ image, settings: { FRESHET_PORT: 80 } })).toThrow("FRESHET_PORT");
});

test("each container's command runs with its settings, and answers its probes", async () => {
  const sandbox = await createSandbox({ migrated: false });
  onTestFinished(sandbox.remove);
  const { DATABASE_URL, BOOTSTRAP_API_KEY, TENANT_SECRETS_MASTER_KEY, FRESHET_PORT: _, ...settings } = sandbox.env;
  const secret = { DATABASE_URL, BOOTSTRAP_API_KEY, TENANT_SECRETS_MASTER_KEY };
  const objects = render({ image, settings });
  const ofKind = (wanted) => objects.filter(({ kind }) => kind === wanted);

  const job = containerOf(ofKind("Job")[0]);
  expect(await runCli(job.args, { ...secret, ...variablesOf(job) })).toMatchObject({ code: 0 });
  for (const container of ofKind("Deployment").map(containerOf)) {
    const variables = variablesOf(container);
    expect(container.ports).toEqual([{ name: "http", containerPort: Number(variables.FRESHET_PORT) }]);
    const port = await claimPort();
    const pod = spawnCli(container.args, {
      ...secret,
      ...variables,
      FRESHET_HOST: "127.0.0.1",
      FRESHET_PORT: `${port}`,
    });
    onTestFinished(async () => void (await pod.kill()));
    for (const { httpGet } of [container.livenessProbe, container.readinessProbe]) {
      await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}${httpGet.path}`)).status).toBe(200);
    }
    expect((await pod.kill("SIGTERM")).code).toBe(0);
  }
  const { selector } = ofKind("Service")[0].spec;
  const selected = ofKind("Deployment").filter(({ spec }) =>
    Object.entries(selector).every(([name, value]) => spec.template.metadata.labels[name] === value),
  );
  expect(selected.map((deployment) => containerOf(deployment).args)).toEqual([["serve", "api"]]);
});
