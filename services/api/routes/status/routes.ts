import type { Routes } from "../../routes.ts";
import { registerGauges } from "./gauges.ts";
import { createMonitor } from "./monitor.ts";
import { status } from "./shapes.ts";

const SAMPLE_MS = 20_000;

/** An address without its password or its query, which can hold one too. */
const withoutPassword = (url: string) => url.replace(/\?.*/, "").replace(/^(\w+:\/\/[^:/]*):.*@/, "$1@");

export const statusRoutes: Routes = (app, context) => {
  const { settings, metrics } = context;
  const monitor = createMonitor(context);
  let sampler: NodeJS.Timeout | undefined;

  app.addHook("onListen", async () => {
    registerGauges(metrics.registry, monitor);
    // The stages say so themselves when a server is away.
    const sample = () => void monitor.sample().catch(() => undefined);
    sampler = setInterval(sample, SAMPLE_MS);
    sample();
  });
  app.addHook("onClose", async () => clearInterval(sampler));

  app.get(
    "/api/v1/status",
    {
      config: { access: "operator" },
      schema: {
        tags: ["Status"],
        summary: "Each stage's lag, throughput and errors, with sources, dead letters and disk",
        response: { 200: status },
      },
    },
    async ({ protocol, host }) => ({
      ...(await monitor.health()),
      kafka_brokers: settings.KAFKA_BROKERS?.join(",") ?? "",
      database_url: withoutPassword(settings.DATABASE_URL ?? ""),
      schema_registry_url: withoutPassword(settings.SCHEMA_REGISTRY_URL ?? `${protocol}://${host}/registry`),
    }),
  );
};
