import { z } from "zod";

export const httpUrl = z
  .string()
  .trim()
  .max(2000)
  .pipe(z.url({ protocol: /^https?$/, error: "must be an address that starts with http:// or https://" }));
