import { z } from "zod";
import {
  confirmSubscription,
  cuePoll,
  denySubscription,
  findSubscription,
} from "../../../../db/sources/push-subscriptions.ts";
import { maskSecrets } from "../../../../schemas/address-secrets.ts";
import { cleanTitle } from "../../../domain/sources/labels.ts";
import { clamp } from "../../../domain/sources/schedule.ts";
import { hasValidSignature, WANTED_LEASE_SECONDS } from "../../../domain/sources/websub.ts";
import { takeBodiesAsBytes } from "../../bodies.ts";
import { found, Problem, unavailable } from "../../problem.ts";
import type { Routes } from "../../routes.ts";

/** Some hubs push the whole feed. */
const PUSH_BYTES = 16 * 1024 * 1024;

const config = { access: "public" } as const;
const params = z.object({ token: z.string() });
const verification = z.object({
  "hub.mode": z.string(),
  "hub.topic": z.string(),
  "hub.challenge": z.string().max(2000).optional(),
  "hub.lease_seconds": z.string().optional(),
  "hub.reason": z.string().optional(),
});

/** The callback that hubs call. Its unguessable address says which source is meant. */
export const websubRoutes: Routes = (app, { db, secrets, nudges }) => {
  takeBodiesAsBytes(app);
  const subscriptionAt = (token: string) =>
    z.uuid().safeParse(token).success ? findSubscription(db, token).catch(unavailable("PostgreSQL")) : undefined;

  app.get(
    "/websub/:token",
    { config, schema: { hide: true, params, querystring: verification } },
    async ({ params: { token }, query }, reply) => {
      const { topic, pending_mode, is_wanted } = found(await subscriptionAt(token), "subscription");
      const { "hub.mode": mode, "hub.challenge": challenge } = query;
      if (maskSecrets(query["hub.topic"]) !== maskSecrets(topic))
        throw new Problem(404, "This callback is for another topic.");
      if (mode === "denied") {
        const reason = cleanTitle(query["hub.reason"] ?? null);
        await denySubscription(db, token, `The hub denied the subscription${reason ? `: ${reason}` : ""}`);
        return reply.type("text/plain").send("");
      }
      if (mode !== pending_mode || is_wanted !== (mode === "subscribe") || !challenge) {
        throw new Problem(404, "No such request is pending.");
      }
      const lease = clamp(Number(query["hub.lease_seconds"]) || WANTED_LEASE_SECONDS, 1, 3 * WANTED_LEASE_SECONDS);
      await confirmSubscription(db, token, is_wanted ? lease : null);
      return reply.type("text/plain").send(challenge);
    },
  );

  app.post(
    "/websub/:token",
    {
      config,
      bodyLimit: PUSH_BYTES,
      schema: { hide: true, params },
      // A stranger's body is never read.
      async onRequest({ params }) {
        if (!(await subscriptionAt(params.token))?.is_wanted) throw new Problem(410, "This subscription has ended.");
      },
    },
    async ({ params, headers, body }, reply) => {
      const { tenant_id, source_id, secret_sealed } = found(await subscriptionAt(params.token), "subscription");
      const secret = secret_sealed && secrets.open(tenant_id, secret_sealed);
      const content = body instanceof Uint8Array ? body : new Uint8Array();
      if (secret && hasValidSignature(content, String(headers["x-hub-signature"]), secret)) {
        await cuePoll(db, source_id);
        nudges.emit("fetcher");
      }
      // A wrong signature gets the same answer, so that guessing at the secret teaches nothing (WebSub §7.1.2).
      return reply.code(202).send();
    },
  );
};
