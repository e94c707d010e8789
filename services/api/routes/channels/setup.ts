import { randomUUID } from "node:crypto";
import type { z } from "zod";
import {
  findChannel,
  flushDigest,
  freeName,
  giveFreshStart,
  insertChannel,
  type StoredChannel,
  updateChannel,
} from "../../../../db/channels/channels.ts";
import { isUniqueViolation } from "../../../../db/database.ts";
import { type ChannelConfig, type ChannelType, driverFor, send } from "../../../domain/channels/channel.ts";
import type { Outcome } from "../../../domain/channels/outcome.ts";
import { completeConfig, DIGEST_TYPES, destinationShape, withChanges } from "../../../domain/channels/setup.ts";
import { openConfig, outboundOf, sealConfig } from "../../../runtime/channels/outbound.ts";
import type { Context } from "../../../runtime/context.ts";
import { found, Problem } from "../../problem.ts";
import type { channelChanges, newChannel, SavedChannel } from "./shapes.ts";

export async function sendTest(context: Context, config: ChannelConfig): Promise<Outcome> {
  const now = new Date();
  const sendTo = (to: ChannelConfig) =>
    send(to, { type: "test", id: randomUUID(), createdAt: now }, outboundOf(context), now);
  const outcome = await sendTo(config);
  return outcome.movedTo ? sendTo({ ...config, ...outcome.movedTo }) : outcome;
}

async function requireWorking(context: Context, config: ChannelConfig): Promise<void> {
  const { error, status } = await sendTest(context, config);
  if (error === null) return;
  const advice = driverFor(config.type).adviseOnTest?.(status);
  const detail = `The test message failed, so nothing was saved. ${error}.${advice ? ` ${advice}` : ""}`;
  throw new Problem(422, detail, { code: "test_failed" });
}

function requireDigests(type: ChannelType, minutes: number | null | undefined): void {
  if (!minutes || DIGEST_TYPES.includes(type)) return;
  throw new Problem(
    400,
    `digest_minutes: only ${new Intl.ListFormat("en").format(DIGEST_TYPES)} channels send digests.`,
  );
}

async function configFrom(context: Context, fields: ChannelConfig): Promise<ChannelConfig> {
  const address = typeof fields.url === "string" ? fields.url.replace(/^smtp/i, "http") : undefined;
  const refusal = address && context.http.refusalOf(address);
  if (refusal) throw new Problem(400, `url: ${refusal.message}.`);
  return completeConfig(fields, outboundOf(context));
}

function explainTakenName(error: unknown): never {
  throw isUniqueViolation(error) ? new Problem(409, "Another channel has that name.") : error;
}

export async function addChannel(
  context: Context,
  tenantId: string,
  body: z.infer<typeof newChannel>,
): Promise<SavedChannel> {
  const { name, digest_minutes = null, max_per_minute = null, notices = true, test, ...fields } = body;
  const { type } = fields;
  requireDigests(type, digest_minutes);
  const config = await configFrom(context, fields);
  const stored = { type, digest_minutes, max_per_minute, notices, ...sealConfig(context.secrets, tenantId, config) };
  if (test) await requireWorking(context, config);
  const channel = await context.db
    .transaction(async (tx) =>
      insertChannel(tx, tenantId, { ...stored, name: name ?? (await freeName(tx, tenantId, type)) }),
    )
    .catch(explainTakenName);
  return { ...channel, secret: driverFor(type).madeSecret?.(fields, config) };
}

async function changedDestination(context: Context, channel: StoredChannel, changes: Record<string, unknown>) {
  const before = openConfig(context.secrets, channel);
  const { data: fields, error } = destinationShape(channel.type).safeParse(withChanges(before, changes));
  if (!fields) {
    throw new Problem(
      400,
      error.issues.map(({ path, message }) => `${path.join(".") || channel.type}: ${message}`).join("; "),
    );
  }
  const after = await configFrom(context, fields);
  const driver = driverFor(channel.type);
  const config = { ...after, ...driver.afterEdit?.(before, after, new Date()) };
  return { config, secret: driver.madeSecret?.(fields, config) };
}

export async function editChannel(
  context: Context,
  channel: StoredChannel,
  body: z.infer<typeof channelChanges>,
): Promise<SavedChannel> {
  const {
    name = channel.name,
    digest_minutes = channel.digest_minutes,
    max_per_minute = channel.max_per_minute,
    notices = channel.notices,
    status: askedStatus,
    test,
    ...changes
  } = body;
  requireDigests(channel.type, digest_minutes);
  const changed = Object.keys(changes).length > 0 ? await changedDestination(context, channel, changes) : undefined;
  if (test) await requireWorking(context, changed?.config ?? openConfig(context.secrets, channel));
  const sealed = changed && sealConfig(context.secrets, channel.tenant_id, changed.config);
  const status = askedStatus ?? (changed && channel.status === "disabled" ? "active" : channel.status);

  const saved = await context.db
    .transaction(async (tx) => {
      const isSaved = await updateChannel(tx, channel, {
        name,
        digest_minutes,
        max_per_minute,
        notices,
        status,
        ...sealed,
      });
      if (!isSaved) throw new Problem(409, "The channel changed meanwhile. Look at it again.");
      if (changed || askedStatus === "active") await giveFreshStart(tx, channel.id);
      if (digest_minutes !== channel.digest_minutes) await flushDigest(tx, channel.id);
      return found(await findChannel(tx, channel.tenant_id, channel.id), "channel");
    })
    .catch(explainTakenName);
  context.nudges.emit("notifier");
  return { ...saved, secret: changed?.secret };
}
