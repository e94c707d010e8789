import type { Command } from "commander";
import { defaultDataFolder, readRunning } from "../../../../infra/local/state.ts";
import type { Overview, Status } from "../../../api/routes/status/shapes.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { type CommonOptions, withCommonOptions } from "../../options.ts";
import { printFields, printJson, printTable } from "../../output.ts";
import { plain } from "../../plain.ts";

interface StatusOptions extends CommonOptions {
  strict?: boolean;
}

const BYTES = new Intl.NumberFormat("en", {
  notation: "compact",
  style: "unit",
  unit: "byte",
  unitDisplay: "narrow",
  maximumFractionDigits: 1,
});
// Compact notation says "B" for a billion.
const size = (bytes: number) => BYTES.format(bytes).replace("BB", "GB");

function sourcesLine({ total, ...conditions }: Status["sources"]): string {
  const parts = Object.entries(conditions).flatMap(([name, count]) =>
    count > 0 ? `${count} ${name.replace("_", " ")}` : [],
  );
  return total > 0 ? `${total} (${parts.join(", ")})` : "0";
}

function diskLine({ database_bytes, topics, kafka_volume }: Status["disk"]): string {
  const parts = [`database ${size(database_bytes)}`];
  if (topics.length > 0) parts.push(`topics ${size(topics.reduce((total, { bytes }) => total + bytes, 0))}`);
  if (kafka_volume) parts.push(`${size(kafka_volume.free_bytes)} free of Kafka's ${size(kafka_volume.total_bytes)}`);
  return parts.join(", ");
}

function printInstallation(status: Wire<Status>): void {
  console.log(`freshet ${status.version} is ${status.healthy ? "healthy" : "not healthy"}.`);
  for (const { severity, message } of status.findings) console.log(`  ${severity}: ${plain(message)}`);
  console.log();
  printTable(status.stages, {
    stage: (stage) => stage.name,
    copies: (stage) => stage.copies ?? "-",
    lag: (stage) => stage.lag_records ?? "?",
    "lag (s)": (stage) => stage.lag_seconds?.toFixed(1) ?? "?",
    "per minute": (stage) => stage.per_minute ?? "?",
    "errors (1 h)": (stage) => stage.errors_last_hour,
    "dead letters": (stage) => stage.dead_letters,
  });
  console.log();
  printFields({
    "All sources": sourcesLine(status.sources),
    "Dropped dead letters": status.dead_letters.dropped || null,
    Disk: diskLine(status.disk),
    Kafka: status.kafka_brokers,
    Database: status.database_url,
    Registry: status.schema_registry_url,
  });
  console.log();
}

function printTenant({ tenant, counts, activity, attention }: Wire<Overview>): void {
  printFields({
    Tenant: tenant,
    Sources: sourcesLine(counts.sources),
    Items: `${counts.items} (${activity.items} new in the last day)`,
    Alerts: `${activity.alerts} in the last day, ${counts.pending_deliveries} deliveries pending`,
    Rules: counts.rules,
    Channels: counts.channels,
  });
  for (const { message, count, examples } of attention) {
    console.log(`\n${message}`);
    for (const { id, name, detail } of examples) console.log(plain(`  ${id}  ${name}${detail ? `: ${detail}` : ""}`));
    if (examples.length > 0 && count > examples.length) console.log(`  and ${count - examples.length} more`);
  }
}

/** The API never gives a password. Whoever can read the data folder has the local servers' already. */
function localLogins(options: StatusOptions, status: Wire<Status>) {
  const isRemote = process.env.FRESHET_API_URL && !options.data;
  const settings = (isRemote ? undefined : readRunning(options.data ?? defaultDataFolder())?.settings) ?? {};
  const { KAFKA_SASL_MECHANISM: mechanism, KAFKA_SASL_USERNAME: username, KAFKA_SASL_PASSWORD: password } = settings;
  return {
    database_url: settings.DATABASE_URL?.includes("@127.0.0.1:") ? settings.DATABASE_URL : status.database_url,
    kafka_sasl: password && settings.KAFKA_BROKERS?.startsWith("127.0.0.1:") ? { mechanism, username, password } : null,
  };
}

async function showStatus(options: StatusOptions): Promise<void> {
  const api = connectApi(options);
  const { role } = await api.get<{ role: string }>("/me");
  const [status, overview] = await Promise.all([
    role === "operator" ? api.get<Wire<Status>>("/status") : undefined,
    api.get<Wire<Overview>>("/overview"),
  ]);
  const concerns = (status?.findings.length ?? 0) + overview.attention.length;
  if (status?.healthy === false || (options.strict && concerns > 0)) process.exitCode = 1;
  if (options.json) {
    return printJson({
      ...status,
      ...(status && localLogins(options, status)),
      overview,
    });
  }
  if (status) printInstallation(status);
  printTenant(overview);
}

export function define(command: Command): void {
  withCommonOptions(command)
    .option("--strict", "also exit 1 for a warning, or a source or channel that needs attention")
    .action(showStatus);
}
