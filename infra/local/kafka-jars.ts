import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { packageFile } from "../runtime/package-root.ts";
import { downloadFailure } from "./download-failure.ts";
import { cacheFolder } from "./folders.ts";
import { prepareNetwork } from "./maven-network.ts";
import { withProgress } from "./progress.ts";
import { outputOf } from "./run.ts";
import { findMaven, javaEnvironment } from "./tools.ts";

// In full, at the pom's version: given only a prefix, Maven reports a failed download as an unknown plugin.
const COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:copy-dependencies";

/** The folder of the broker's jars, downloaded once per user and per version of the pom. */
export async function kafkaJars(java: string): Promise<string> {
  const pom = packageFile("infra/local/assets/pom.xml");
  const version = createHash("sha256").update(readFileSync(pom)).digest("hex").slice(0, 12);
  const folder = join(cacheFolder(), `kafka-${version}`);
  if (!existsSync(folder)) await download(pom, folder, java);
  return folder;
}

// Through Maven, because it honours the user's mirror and proxy settings and checks each file's checksum.
async function download(pom: string, folder: string, java: string): Promise<void> {
  const maven = await findMaven(java);
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}.draft-`);
  const discard = () => rmSync(draft, { recursive: true, force: true });
  process.once("exit", discard);
  const output: string[] = [];
  try {
    const network = await prepareNetwork(maven, java, draft);
    const args = ["--batch-mode", "--strict-checksums", ...network.args, "--file", pom, COPY_JARS];
    if (!hasWritableAccountHome()) args.push(`-Dmaven.repo.local=${join(cacheFolder(), "maven")}`);
    const javaOptions = ["-XX:TieredStopAtLevel=1", ...network.javaOptions, process.env.MAVEN_OPTS ?? ""];
    const env = { ...javaEnvironment(java), MAVEN_OPTS: javaOptions.join(" ") };
    await withProgress("Downloading Apache Kafka into the cache (once): {value} files", (count) =>
      outputOf(spawn(maven, [...args, `-DoutputDirectory=${join(draft, "jars")}`], { cwd: draft, env }), (line) => {
        output.push(line);
        if (line.includes("Downloaded from")) count();
      }),
    );
    renameSync(join(draft, "jars"), folder);
  } catch (error) {
    // Another freshet finished the same download first.
    if (!existsSync(folder)) throw downloadFailure("Kafka", error, output);
  } finally {
    process.off("exit", discard);
    discard();
  }
}

/** Maven keeps its repository in the account's home, whatever HOME says, and a service's account may have none. */
function hasWritableAccountHome(): boolean {
  try {
    accessSync(userInfo().homedir, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
