import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { kafkaJars } from "../../infra/local/kafka-jars.ts";
import { findJava, findMaven, javaEnvironment } from "../../infra/local/tools.ts";
import { JAVA_QUICK_START } from "./programs.ts";

const run = promisify(execFile);

/** Kafka's tools need one jar beyond the broker's. It is downloaded once and kept beside them. */
async function classPath(java) {
  const broker = await kafkaJars(java);
  const folder = `${broker}-tools`;
  if (!existsSync(folder)) {
    const [, version] = /kafka-clients-([\d.]+)\.jar/.exec(readdirSync(broker).join())!;
    const draft = mkdtempSync(`${folder}.draft-`);
    const artifact = `-Dartifact=org.apache.kafka:kafka-tools:${version}`;
    try {
      const args = ["--batch-mode", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy", artifact];
      await run(await findMaven(java), [...args, `-DoutputDirectory=${draft}`], {
        cwd: draft,
        env: javaEnvironment(java),
      });
      if (!existsSync(folder)) renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return [broker, folder].map((jars) => join(jars, "*")).join(delimiter);
}

/** What `kafka-consumer-groups.sh` runs. */
export async function consumerGroupsTool(brokers, args) {
  const java = await findJava();
  const main = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand";
  const options = [...JAVA_QUICK_START, "-cp", await classPath(java)];
  return (await run(java, [...options, main, "--bootstrap-server", brokers, ...args])).stdout;
}
