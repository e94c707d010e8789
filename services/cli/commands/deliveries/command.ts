import { type Command, Option } from "commander";
import type { LoggedDelivery } from "../../../../db/deliveries/log.ts";
import type { DeliveryWithLog } from "../../../api/routes/deliveries/routes.ts";
import { DELIVERY_STATES } from "../../../domain/deliveries/delivery.ts";
import { connectApi, type Wire } from "../../api-client.ts";
import { type CommonOptions, rowCount, wholeNumber, withCommonOptions } from "../../options.ts";
import { printFields, printJson, printTable } from "../../output.ts";
import { channelFilter } from "../channels/reference.ts";

interface ListOptions extends CommonOptions {
  alert?: number;
  channel?: string;
  status?: string;
  limit: number;
}

async function list(options: ListOptions): Promise<void> {
  const api = connectApi(options);
  const query = {
    alert_id: options.alert,
    status: options.status,
    channel_id: await channelFilter(api, options.channel),
  };
  const deliveries = await api.list<Wire<LoggedDelivery>>("/deliveries", query, options.limit);
  if (options.json) return printJson(deliveries);
  printTable(deliveries, {
    id: (delivery) => delivery.id,
    alert: (delivery) => delivery.alert_id ?? "notice",
    channel: (delivery) => delivery.channel_name,
    status: (delivery) => delivery.status,
    attempts: (delivery) => delivery.attempts,
    "sent or due": (delivery) => delivery.sent_at ?? delivery.next_attempt_at,
    subject: (delivery) => delivery.subject,
    error: (delivery) => delivery.last_error,
  });
}

async function show(id: number, options: CommonOptions): Promise<void> {
  const delivery = await connectApi(options).get<Wire<DeliveryWithLog>>(`/deliveries/${id}`);
  if (options.json) return printJson(delivery);
  const { log, ...fields } = delivery;
  printFields(fields);
  console.log();
  printTable(
    log,
    {
      attempt: (attempt) => attempt.number,
      started: (attempt) => attempt.started_at,
      ms: (attempt) => attempt.duration_ms,
      result: (attempt) => attempt.result,
      status: (attempt) => attempt.status_code,
      error: (attempt) => attempt.error,
    },
    "No attempts are on record.",
  );
}

async function resend(id: number, options: CommonOptions): Promise<void> {
  const delivery = await connectApi(options).post<Wire<LoggedDelivery>>(`/deliveries/${id}/resend`);
  if (options.json) printJson(delivery);
  else console.log(`Delivery ${id} is queued to be sent.`);
}

export function define(command: Command): void {
  withCommonOptions(command.command("list", { isDefault: true }).description("List deliveries, newest first"))
    .option("--alert <id>", "only this alert's", wholeNumber)
    .option("--channel <channel>", "only this channel's, by name or id")
    .addOption(new Option("--status <status>", "only those in this state").choices(DELIVERY_STATES))
    .option("--limit <count>", "the most to list", rowCount, 50)
    .action(list);
  withCommonOptions(command.command("show").description("Show a delivery and its attempts"))
    .argument("<id>", "the delivery's id", wholeNumber)
    .action(show);
  withCommonOptions(command.command("resend").description("Send a delivery again, or a retrying one now"))
    .argument("<id>", "the delivery's id", wholeNumber)
    .action(resend);
}
