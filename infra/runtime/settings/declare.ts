import { z } from "zod";

export interface Setting<Value = unknown> {
  doc: string;
  schema: z.ZodType<Value>;
  /** As it would be written in the environment. */
  default?: string;
}

export const text = z.string();
export const wholeNumber = (min: number, max = Number.MAX_SAFE_INTEGER) =>
  z.coerce.number({ error: "expected a whole number" }).int().min(min).max(max);
export const flag = z.stringbool();
export const commaList = z.string().transform((value) => value.split(/[\s,]+/).filter(Boolean));
export const httpUrl = z.url({ protocol: /^https?$/, error: "expected an http or https address" });
