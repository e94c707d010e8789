import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { SingleBar } from "cli-progress";
import { Misconfigured, messageOf } from "../runtime/errors.ts";
import { packageFile } from "../runtime/package-root.ts";
import { cacheFolder } from "./folders.ts";
import { outputOf } from "./run.ts";
import { findMaven, javaEnvironment } from "./tools.ts";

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
  // Maven does not know the total until it is done, so this counts up.
  const progress = new SingleBar({
    format: "Downloading Apache Kafka into the cache (once): {value} files, {duration_formatted}",
    noTTYOutput: true,
    notTTYSchedule: 5000,
    linewrap: true,
  });
  progress.start(Number.MAX_SAFE_INTEGER, 0);
  try {
    const args = ["--batch-mode", "--strict-checksums", "--file", pom, "dependency:copy-dependencies"];
    if (!hasWritableAccountHome()) args.push(`-Dmaven.repo.local=${join(cacheFolder(), "maven")}`);
    const env = { ...javaEnvironment(java), MAVEN_OPTS: `-XX:TieredStopAtLevel=1 ${process.env.MAVEN_OPTS ?? ""}` };
    const child = spawn(maven, [...args, `-DoutputDirectory=${draft}`], { cwd: draft, env });
    await outputOf(child, (line) => line.includes("Downloaded from") && progress.increment());
    renameSync(draft, folder);
  } catch (error) {
    // Another freshet finished the same download first.
    if (existsSync(folder)) return;
    throw new Misconfigured(`Could not download Kafka, which the first start needs: ${messageOf(error)}`);
  } finally {
    progress.stop();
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
