import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { kafkaJars } from "../../../infra/local/kafka-jars.ts";
import { findJava } from "../../../infra/local/tools.ts";
import { startInspectingProxy } from "../../support/inspecting-proxy.ts";
import { makeCertificates } from "../../support/managed/certificates.ts";
import { temporaryFolders } from "../../support/temporary-folder.ts";

const newFolder = temporaryFolders();
const MIRROR = "<mirror><id>company</id><mirrorOf>*</mirrorOf><url>https://mirror.invalid/</url></mirror>";

test("Kafka is downloaded through a proxy with a login and its own authority, or the cause is named", async () => {
  const java = await findJava();
  function download() {
    vi.stubEnv("XDG_CACHE_HOME", newFolder());
    return kafkaJars(java);
  }
  // An ordinary download leaves in the account's repository all that the proxy must serve.
  const jars = readdirSync(await download());
  const pem = makeCertificates(newFolder());
  const repository = join(userInfo().homedir, ".m2/repository");
  const proxy = await startInspectingProxy({ pem, repository, login: "ada:p@ss<$&" });
  onTestFinished(proxy.stop);

  // A new user, whose Maven has downloaded nothing.
  const home = newFolder();
  mkdirSync(join(home, ".m2"));
  writeFileSync(join(home, ".m2/settings.xml"), `<settings><mirrors>${MIRROR}</mirrors></settings>`);
  vi.stubEnv("JAVA_TOOL_OPTIONS", `-Duser.home="${home}"`);
  for (const name of ["no_proxy", "NO_PROXY", "MAVEN_OPTS"]) vi.stubEnv(name, undefined);

  vi.stubEnv("https_proxy", `127.0.0.1:${proxy.port}`);
  await expect(download()).rejects.toThrow(/^Could not download Kafka.*The proxy wants a login/);
  vi.stubEnv("https_proxy", `http://ada:${encodeURIComponent("p@ss<$&")}@127.0.0.1:${proxy.port}`);
  await expect(download()).rejects.toThrow(/certificate is not trusted.*SSL_CERT_FILE.*\n.*PKIX/);
  vi.stubEnv("SSL_CERT_FILE", pem("ca.pem"));
  expect(readdirSync(await download())).toEqual(jars);
});
