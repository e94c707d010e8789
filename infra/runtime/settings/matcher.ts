import { wholeNumber } from "./declare.ts";

export const matcherSettings = {
  FRESHET_ALERT_MAX_AGE_DAYS: {
    doc: "An item that was published this many days before its source last brought anything is held back as old.",
    schema: wholeNumber(1, 36_500),
    default: "7",
  },
};
