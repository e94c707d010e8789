import ipaddr from "ipaddr.js";
import { z } from "zod";
import { commaList, httpUrl, text, wholeNumber } from "./declare.ts";

export const DEFAULT_PORT = 8470;

const addressRange = text.refine((value) => ipaddr.isValidCIDR(value) || ipaddr.isValid(value), {
  error: "expected address ranges such as 127.0.0.0/8",
});
const longSecret = text.min(32, "expected 32 characters or more");

export const coreSettings = {
  KAFKA_BROKERS: {
    doc: "Brokers as `host:port`, separated by commas. If unset, `up` runs a Kafka of its own.",
    schema: commaList.pipe(z.array(text.regex(/^[^/]+:\d+$/, "expected host:port")).min(1)).optional(),
  },
  DATABASE_URL: {
    doc: "A `postgres://` address of PostgreSQL 14 or later. If unset, `up` runs a PostgreSQL of its own.",
    schema: text.regex(/^postgres(ql)?:\/\//, "expected an address that begins with postgres://").optional(),
  },
  SCHEMA_REGISTRY_URL: {
    doc: "A Confluent-compatible schema registry. If unset, the API serves one under `/registry`.",
    schema: httpUrl.optional(),
  },
  BOOTSTRAP_API_KEY: {
    doc: "The operator's key, in the tenant `default`: any text of 32 characters or more. `migrate` and `up` store it.",
    schema: longSecret.optional(),
  },
  TENANT_SECRETS_MASTER_KEY: {
    doc: "The master key, of 32 characters or more, which encrypts stored secrets. If unset, `up` keeps one in the data folder.",
    schema: longSecret.optional(),
  },
  TENANT_SECRETS_PREVIOUS_KEYS: {
    doc: "Earlier master keys, separated by commas, for reading secrets that have not been encrypted again yet.",
    // Spaces stay, since they may be part of a key.
    schema: text.transform((keys) => (keys ? keys.split(",") : [])),
    default: "",
  },
  FRESHET_ALLOW_PRIVATE: {
    doc: "Private address ranges that feeds and webhooks may use, such as `127.0.0.0/8`, separated by commas.",
    schema: commaList.pipe(z.array(addressRange)),
    default: "",
  },
  FRESHET_HOST: { doc: "The address that the HTTP server listens on.", schema: text, default: "127.0.0.1" },
  FRESHET_PORT: {
    doc: `The HTTP port. If unset, the API takes ${DEFAULT_PORT} (under \`up\`, a free one if that is taken) and other services serve no HTTP.`,
    schema: wholeNumber(0, 65535).optional(),
  },
  FRESHET_API_RATE: {
    doc: "Requests a second that one API key may make to one copy of the API.",
    schema: wholeNumber(1),
    default: "2000",
  },
  FRESHET_DATABASE_CONNECTIONS: {
    doc: "The most database connections that one process opens.",
    schema: wholeNumber(4),
    default: "16",
  },
  FRESHET_ITEM_RETENTION_DAYS: {
    doc: "How long an item is [kept](erasure.md#retention) after its last change. 0 keeps items for ever.",
    schema: wholeNumber(0, 36_500),
    default: "0",
  },
  FRESHET_NORMALIZER_THREADS: {
    doc: "Threads that parse feeds. If unset, one for every two cores, up to the number of partitions.",
    schema: wholeNumber(1, 64).optional(),
  },
  FRESHET_EXTRACTOR_THREADS: {
    doc: "The most threads that find the articles on pages. If unset, one for every two cores.",
    schema: wholeNumber(1, 64).optional(),
  },
  FRESHET_STAGE_FAULTS: {
    doc: "How many valid records a stage may fail on in a day before it [stops](operations.md#a-stage-that-fails).",
    schema: wholeNumber(1),
    default: "10",
  },
  FRESHET_STUCK_SECONDS: {
    doc: "How long a stage may hold one piece of work before `/readyz` fails.",
    schema: wholeNumber(1),
    default: "30",
  },
  FRESHET_LOG_LEVEL: {
    doc: "One of `debug`, `info`, `warn`, `error` and `silent`.",
    schema: text.toLowerCase().pipe(z.enum(["debug", "info", "warn", "error", "silent"])),
    default: "info",
  },
};
