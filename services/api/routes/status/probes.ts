import { z } from "zod";
import { ping } from "../../../../db/database.ts";
import { unlessAborted } from "../../../../infra/runtime/patience.ts";
import { Problem, unavailable } from "../../problem.ts";
import type { Routes } from "../../routes.ts";

const config = { access: "public" } as const;
const tags = ["Probes"];
const ok = { 200: z.object({ status: z.literal("ok") }) };

const readiness = z.object({
  exclude: z.literal("kafka").optional().describe("For a copy of the API, which serves reads while Kafka is away."),
});

// A frozen server would hold the probe until its caller gives up, with no reason.
const ANSWER_MS = 5000;

async function answers(server: string, asking: Promise<unknown>): Promise<void> {
  const answering = asking.then(() => true, unavailable(server));
  if (!(await unlessAborted(answering, AbortSignal.timeout(ANSWER_MS)))) unavailable(server)();
}

export const probeRoutes: Routes = (app, { db, bus, metrics, settings, stalls }) => {
  app.get(
    "/healthz",
    { config, schema: { tags, summary: "Whether the process is alive", response: ok } },
    async () => ({
      status: "ok" as const,
    }),
  );

  app.get(
    "/readyz",
    { config, schema: { tags, summary: "Whether items can flow", querystring: readiness, response: ok } },
    async ({ query }) => {
      if (!bus.isConsuming()) throw new Problem(503, "A stage is waiting to join its consumer group.");
      const work = stalls.oldest();
      if (work && work.seconds > settings.FRESHET_STUCK_SECONDS) {
        throw new Problem(
          503,
          `The ${work.stage} is stuck: it has not finished its work in ${Math.floor(work.seconds)} s.`,
        );
      }
      await Promise.all([
        answers("PostgreSQL", ping(db)),
        query.exclude === "kafka" || answers("Kafka", bus.admin.ranges("snapshots")),
      ]);
      return { status: "ok" as const };
    },
  );

  app.get(
    "/metrics",
    { config, schema: { tags, summary: "Metrics in Prometheus's text format" } },
    async (_request, reply) => reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );
};
