import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { SingleBar } from "cli-progress";
import { packageFile } from "../runtime/package-root.ts";
import { hasErrorCode } from "./errors.ts";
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
    const child = spawn(maven, [...args, `-DoutputDirectory=${draft}`], { cwd: draft, env: javaEnvironment(java) });
    await outputOf(child, (line) => line.includes("Downloaded from") && progress.increment());
    renameSync(draft, folder);
  } catch (error) {
    // Another freshet finished the same download first.
    if (!hasErrorCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  } finally {
    progress.stop();
    process.off("exit", discard);
    discard();
  }
}
