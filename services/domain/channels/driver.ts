import type { z } from "zod";
import { jsonIn } from "../json.ts";
import type { Fields } from "./fields.ts";
import type { Markup } from "./markup.ts";
import type { Digest, Message } from "./message.ts";
import type { HttpAnswer, Outcome } from "./outcome.ts";

export interface Mail {
  from: string;
  to: string[];
  /** Those of `to` who are to get it from this attempt. */
  recipients: string[];
  subject: string;
  text: string;
  html: string;
  messageId: string;
}

/** The network, as channels see it. `post` and `mail` reject with an error whose message is fit to show. */
export interface Transport {
  post(url: string, json: string, headers?: Record<string, string>): Promise<HttpAnswer>;
  /** `trusted` marks the operator's own server, which may be on a private network. It rejects if all are refused. */
  mail(server: { url: string; trusted: boolean }, mail: Mail): Promise<{ refused: (Error & { recipient?: string })[] }>;
}

/** What the operator has set for all tenants. */
export interface ServiceAddresses {
  telegramUrl: string;
  ntfyUrl: string;
  smtpUrl: string | undefined;
  smtpFrom: string | undefined;
}

export interface Outbound {
  transport: Transport;
  addresses: ServiceAddresses;
}

/** One message per interval, after an opening burst. */
export interface Pace {
  intervalMs: number;
  burst: number;
}

/** A limit that all channels with the same key share. */
export interface SharedLimit extends Pace {
  key: string;
  /** It is the sender who is limited: a wait that one channel is told holds for all, and `max_per_minute` replaces the pace. */
  isPerSender?: boolean;
}

/** How a user gives and edits a destination. `Given` has passed its fields' schemas, and `Config` is what is stored. */
interface Setup<Config, Given> {
  label: string;
  fields: Fields;
  /** The field that `freshet channels add TYPE` takes as its argument. Its option has the same name. */
  mainField: string;
  /** What follows the type in an example of that command. */
  example: string;
  /** Addresses that take only this type's messages, and that a user may give to another type by mistake. */
  ownAddress?: RegExp;
  /** Takes apart what people paste as the command's argument. */
  fromPasted?(fields: Record<string, unknown>): Record<string, unknown>;
  /** Fills in what the user may leave out. Throws a ChannelError if that cannot be done. */
  complete?(given: Given, outbound: Outbound): Config | Promise<Config>;
  /** The fields that an edit starts from. By default, all that are stored. */
  keptOnEdit?(config: Config, changes: Record<string, unknown>): object;
  afterEdit?(before: Config, after: Config, now: Date): Config;
  /** A secret that `complete` made, to be shown once. One that was given is never repeated. */
  madeSecret?(given: Given, config: Config): string | undefined;
  /** What to try after a test message has failed with this status. */
  adviseOnTest?(status: number | null): string | undefined;
}

/** All that is particular to one type of channel. */
export interface Driver<Config, Given = Config> extends Setup<Config, Given> {
  send(config: Config, message: Message, outbound: Outbound, now: Date): Promise<Outcome>;
  /** Names the destination without giving away a secret. */
  describe(config: Config): string;
  /** Every piece of text that must not show in an error. */
  secrets(config: Config): (string | undefined)[];
  /** How many messages may be in flight at once. At 1, they arrive in order. */
  concurrency: number;
  pace?(config: Config): Pace;
  sharedPace?(config: Config, addresses: ServiceAddresses): SharedLimit;
  /** Whether the digest fits in one message, with room to say that a template failed. */
  holds(digest: Digest): boolean;
  markup: Markup;
}

/** A service's JSON answer, or undefined if something else answered, such as a proxy. */
export function parseAnswer<Shape>(shape: z.ZodType<Shape>, answer: HttpAnswer): Shape | undefined {
  return shape.safeParse(jsonIn(answer.text)).data;
}
