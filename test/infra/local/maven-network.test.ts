import { expect, test } from "vitest";
import { downloadFailure } from "../../../infra/local/download-failure.ts";
import { proxyElement, withProxy } from "../../../infra/local/maven-network.ts";

test("the environment's proxy is read as people write it", () => {
  expect(proxyElement({})).toBeUndefined();
  expect(proxyElement({ HTTPS_PROXY: "proxy:3128", NO_PROXY: ".corp.example, nexus:8081" })).toContain(
    "<host>proxy</host><port>3128</port><nonProxyHosts>corp.example|*.corp.example|nexus|*.nexus</nonProxyHosts>",
  );
  expect(proxyElement({ https_proxy: "http://ada:100%<@proxy/" })).toContain(
    "<port>80</port><username>ada</username><password>100%&lt;</password>",
  );
  expect(() => proxyElement({ HTTPS_PROXY: "http://a b" })).toThrow("HTTPS_PROXY is not an address");
});

test.each([
  ["<settings><mirrors/></settings>", "<settings><mirrors/><proxies>$&</proxies></settings>"],
  ["<settings><proxies/></settings>", "<settings><proxies>$&</proxies></settings>"],
  ["<settings><!-- </proxies> --><proxies>own</proxies></settings>", "<settings><proxies>own$&</proxies></settings>"],
])("the proxy joins what %s has", (settings, expected) => expect(withProxy(settings, "$&")).toBe(expected));

test.each([
  ["SSL certificate problem: unable to get local issuer certificate", "not trusted"],
  ["[ERROR] Could not transfer artifact: mirror.invalid: Name or service not known", "could not be looked up"],
  ["Download error (7) Could not connect to server", "could not be reached"],
  ["[ERROR] Could not transfer artifact: No space left on device", "disk is full"],
  ["[ERROR] status code: 403, reason phrase: Forbidden (403)", "refused the request"],
  ["Downloaded from central: a.jar (407 kB at 403 kB/s)", "exit 1"],
])("%s", (line, advice) => {
  expect(downloadFailure("Kafka", new Error("exit 1"), ["Starting", line, "See the help"]).message).toContain(advice);
});
