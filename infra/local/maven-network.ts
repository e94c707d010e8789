// Maven reads neither HTTPS_PROXY nor the system's authorities, which every other tool of the first start does.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import querystring from "node:querystring";
import { escapeUTF8 } from "entities";
import { Misconfigured } from "../runtime/errors.ts";
import { readIfPresent } from "./files.ts";
import { run } from "./run.ts";
import { javaEnvironment } from "./tools.ts";
import { trustStore } from "./trust-store.ts";

const NO_SETTINGS = "<settings></settings>";

/** NO_PROXY names a domain and all below it, where Maven wants a pattern for each. */
function nonProxyHosts(list: string): string {
  const names = list.split(/[\s,]+/).filter(Boolean);
  const domains = names.map((name) => name.replace(/^\*?\./, "").replace(/^([^:]+):\d+$/, "$1"));
  return domains.flatMap((domain) => [domain, `*.${domain}`]).join("|");
}

/** The proxy that the environment names, as an element of Maven's settings. */
export function proxyElement(env: NodeJS.ProcessEnv): string | undefined {
  const given = env.https_proxy || env.HTTPS_PROXY;
  if (!given) return undefined;
  const url = URL.parse(given.includes("://") ? given : `http://${given}`);
  if (!url) throw new Misconfigured("HTTPS_PROXY is not an address such as http://proxy.example.com:3128.");
  const fields = {
    id: "freshet-environment",
    protocol: url.protocol.slice(0, -1),
    host: url.hostname,
    port: url.port || (url.protocol === "https:" ? "443" : "80"),
    username: querystring.unescape(url.username),
    password: querystring.unescape(url.password),
    nonProxyHosts: nonProxyHosts(env.no_proxy || env.NO_PROXY || ""),
  };
  const elements = Object.entries(fields).map(([name, value]) => value && `<${name}>${escapeUTF8(value)}</${name}>`);
  return `<proxy>${elements.join("")}</proxy>`;
}

/** Last, so that a proxy in the installation's settings, or in the user's, still wins. */
export function withProxy(settings: string, proxy: string): string {
  const bare = settings.replace(/<!--.*?-->|<proxies\s*\/>/gs, "");
  if (bare.includes("</proxies>")) return bare.replace("</proxies>", (end) => proxy + end);
  return bare.replace("</settings>", (end) => `<proxies>${proxy}</proxies>${end}`);
}

async function installedSettings(maven: string, java: string): Promise<string> {
  const said = await run(maven, ["--batch-mode", "--version"], { env: javaEnvironment(java) });
  const home = /^Maven home: (.*)$/m.exec(said)?.[1];
  return (home && readIfPresent(join(home, "conf/settings.xml"))) ?? NO_SETTINGS;
}

/** Writes what Maven needs to `folder`, and gives the arguments and Java options for a run in that folder. */
export async function prepareNetwork(maven: string, java: string, folder: string) {
  const { env } = process;
  const args: string[] = [];
  const javaOptions: string[] = [];
  const hasOwnStore = [env.MAVEN_OPTS, env.JAVA_TOOL_OPTIONS, env.JDK_JAVA_OPTIONS]
    .join()
    .includes("javax.net.ssl.trustStore");
  if (!hasOwnStore) {
    writeFileSync(join(folder, "authorities.jks"), await trustStore(java));
    // Relative, because Maven's script splits its options at spaces.
    javaOptions.push("-Djavax.net.ssl.trustStore=authorities.jks", "-Djavax.net.ssl.trustStoreType=JKS");
  }
  const proxy = proxyElement(env);
  if (proxy) {
    // In a file, since any account can read a password on a command line.
    writeFileSync(join(folder, "settings.xml"), withProxy(await installedSettings(maven, java), proxy), {
      mode: 0o600,
    });
    args.push("--global-settings", "settings.xml");
  }
  return { args, javaOptions };
}
