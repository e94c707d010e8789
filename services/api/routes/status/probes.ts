import { z } from "zod";
import { ping } from "../../../../db/database.ts";
import { Problem, unavailable } from "../../problem.ts";
import type { Routes } from "../../routes.ts";

const config = { access: "public" } as const;
const tags = ["Probes"];
const ok = { 200: z.object({ status: z.literal("ok") }) };

export const probeRoutes: Routes = (app, { db, bus, metrics }) => {
  app.get(
    "/healthz",
    { config, schema: { tags, summary: "Whether the process is alive", response: ok } },
    async () => ({
      status: "ok" as const,
    }),
  );

  app.get("/readyz", { config, schema: { tags, summary: "Whether items can flow", response: ok } }, async () => {
    if (!bus.isConsuming()) throw new Problem(503, "A stage is waiting to join its consumer group.");
    await ping(db).catch(unavailable("PostgreSQL"));
    await bus.admin.ranges("snapshots").catch(unavailable("Kafka"));
    return { status: "ok" as const };
  });

  app.get(
    "/metrics",
    { config, schema: { tags, summary: "Metrics in Prometheus's text format" } },
    async (_request, reply) => reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );
};
