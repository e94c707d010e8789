import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { startKafka } from "../../../infra/local/kafka.ts";
import { kafkaJars } from "../../../infra/local/kafka-jars.ts";
import { findJava, javaEnvironment } from "../../../infra/local/tools.ts";
import { packageFile } from "../../../infra/runtime/package-root.ts";
import { findProgram, JAVA_QUICK_START } from "../programs.ts";

/** A broker with Kafka's default limits, whose policy refuses nearly every config; and Kafka's Java client for it. */
export async function startHostedKafka(folder, properties = {}) {
  const java = await findJava();
  const env = javaEnvironment(java);
  const plugins = join(folder, "classes");
  const classPath = ["-cp", [join(await kafkaJars(java), "*"), plugins].join(delimiter)];
  const sources = ["HostedPolicy", "JavaClient"].map((name) => packageFile(`test/support/managed/java/${name}.java`));
  await promisify(execFile)(findProgram("javac"), ["-proc:none", ...classPath, "-d", plugins, ...sources], { env });
  const policies = {
    "create.topic.policy.class.name": "HostedPolicy",
    "alter.config.policy.class.name": "HostedPolicy",
  };
  const kafka = await startKafka({ folder, plugins, properties: { ...policies, ...properties } });

  /** `lines` grows as it prints. `end` gives it its input, and waits for it to exit. */
  function javaClient(mode, topic, configs = {}) {
    const pairs = Object.entries({ "bootstrap.servers": kafka.brokers, ...configs }).map((pair) => pair.join("="));
    const child = spawn(java, [...JAVA_QUICK_START, ...classPath, "JavaClient", mode, topic, ...pairs], {
      env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    const exited = once(child, "close");
    const lines: string[][] = [];
    createInterface(child.stdout).on("line", (line) => lines.push(line.split(" ")));
    async function end(input = "") {
      if (child.stdin.writable) child.stdin.end(input);
      const [code] = await exited;
      if (code !== 0) throw new Error(`The Java client exited with ${code}`);
    }
    return { lines, end };
  }
  return Object.assign(kafka, { javaClient });
}
