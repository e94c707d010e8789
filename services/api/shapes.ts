// Schemas that routes of several kinds share.

import { z } from "zod";
import { storableText } from "../../db/columns.ts";
import { KINDS } from "../../schemas/item.ts";

export const idParameter = z.coerce.number().int().positive();
export const idParams = z.object({ id: idParameter });

/** A query parameter. A form sends those that were left blank, and they mean nothing. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (typeof value === "string" && value.trim() === "" ? undefined : value), schema.optional());

export const idFilter = optional(idParameter);

/** A query parameter that may be given several times. */
export const repeatable = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => [value].flat().filter(Boolean), z.array(schema).max(1000)).default([]);

const text = z.string().nullable();

export const frozenItem = z.object({
  source_id: z.int(),
  external_id: z.string(),
  title: text,
  url: text,
  author: text,
  summary: text,
  thumbnail_url: text,
  published_at: text,
  kind: z.enum(KINDS),
});

export const storableString = z
  .string()
  .refine((given) => storableText(given) === given, "must be text without NUL or half a character");
