import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { claimPort } from "../../infra/local/ports.ts";
import { until } from "./pipeline.ts";
import { findProgram } from "./programs.ts";

const credentials = { accessKeyId: "freshet", secretAccessKey: "a secret for tests" };

/** An S3 server on loopback with one bucket. `env` gives a client all that it needs, so that it looks nowhere else. */
export async function startSeaweedFs(folder, bucket) {
  const identity = { accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey };
  const config = join(folder, "s3.json");
  writeFileSync(
    config,
    JSON.stringify({ identities: [{ name: "freshet", credentials: [identity], actions: ["Admin"] }] }),
  );
  const options = { dir: folder, ip: "127.0.0.1", "ip.bind": "127.0.0.1", s3: true, "s3.config": config };
  for (const part of ["master", "volume", "filer", "s3"]) {
    options[`${part}.port`] = await claimPort();
    options[`${part}.port.grpc`] = await claimPort();
  }
  Object.assign(options, {
    "s3.port.iceberg": 0,
    "filer.localSocket": join(folder, "filer.sock"),
    "s3.localSocket": join(folder, "s3.sock"),
    "master.telemetry": false,
    "master.electionTimeout": "200ms",
    "master.volumeSizeLimitMB": 64,
    "volume.max": 30,
  });
  const args = Object.entries(options).map(([name, value]) => `-${name}=${value}`);
  const server = spawn(findProgram("weed"), ["server", ...args], { cwd: folder, stdio: "ignore" });
  const closed = once(server, "close");
  const endpoint = `http://127.0.0.1:${options["s3.port"]}`;
  const client = new S3Client({
    endpoint,
    credentials,
    region: "us-east-1",
    forcePathStyle: true,
    defaultsMode: "legacy",
  });
  async function stop() {
    client.destroy();
    server.kill("SIGKILL");
    await closed;
  }
  const create = () => client.send(new CreateBucketCommand({ Bucket: bucket })).catch(() => undefined);
  await until(create, { timeoutMs: 120_000 }).catch((error) => stop().then(() => Promise.reject(error)));
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_CONFIG_FILE: join(folder, "none"),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, "none"),
    AWS_EC2_METADATA_DISABLED: "true",
  };
  return { client, env, stop };
}
