import { createHmac, randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { scriptedServer } from "./scripted-server.ts";

/** A WebSub hub. It verifies each request before it answers, as hubs may. `reach` maps a callback to a local address. */
export async function startHub(reach: (callback: string) => string, { leaseSeconds = 600, status = 202 } = {}) {
  const verified: Record<string, string>[] = [];

  async function verify(form, overrides = {}) {
    const challenge = randomUUID();
    const { "hub.mode": mode, "hub.topic": topic } = form;
    const query = {
      "hub.mode": mode,
      "hub.topic": topic,
      "hub.challenge": challenge,
      "hub.lease_seconds": `${leaseSeconds}`,
    };
    const answer = await fetch(`${reach(form["hub.callback"])}?${new URLSearchParams({ ...query, ...overrides })}`);
    return (await answer.text()) === challenge && answer.ok;
  }

  const { origin } = await scriptedServer(async (request, response) => {
    if (request.url === "/moved") return response.writeHead(308, { location: "/" }).end();
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    // As WordPress.com's does.
    if (!form["hub.verify"]) return response.writeHead(400).end("hub.verify is empty");
    if (status === 202 && (await verify(form).catch(() => false))) verified.push(form);
    return response.writeHead(status).end();
  });

  /** Resolves with the subscriber's status. A null secret sends no signature. */
  async function push(body, { secret = verified[0]!["hub.secret"] as string | null, algorithm = "sha1" } = {}) {
    const headers = { "content-type": "application/atom+xml" };
    if (secret) headers["x-hub-signature"] = `${algorithm}=${createHmac(algorithm, secret).update(body).digest("hex")}`;
    return (await fetch(reach(verified[0]!["hub.callback"]!), { method: "POST", headers, body })).status;
  }

  return { origin, verified, verify, push };
}
