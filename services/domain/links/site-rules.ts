import { createRequire } from "node:module";
import { remembering } from "../feed/remembering.ts";

/** A row of tidy-url's list. Its own cleaner decodes parameters, which makes those in an old encoding all equal. */
interface ListedRule {
  name: string;
  match: RegExp;
  match_href?: boolean;
  rules?: string[];
  redirect?: string;
}

export interface SiteRules {
  /** Parameters that only track, in lower case. */
  tracking: Set<string>;
  /** Parameters that hold the address to which the site forwards. */
  forwarding: string[];
}

const listed: ListedRule[] = createRequire(import.meta.url)("tidy-url/data/rules.js");

/** The list's patterns are loose, and one for `x.com` must not take in `box.com`. A row's name starts with its site's. */
const covers = ({ name, match, match_href }: ListedRule, host: string) =>
  name === "Global" || (!match_href && match.test(host) && `.${host}`.includes(`.${name.split(".", 1)}.`));

export const rulesForHost = remembering((host): SiteRules => {
  const own = listed.filter((rule) => covers(rule, host));
  return {
    tracking: new Set(own.flatMap(({ rules = [] }) => rules.map((name) => name?.toLowerCase()))),
    forwarding: own.flatMap(({ redirect }) => redirect || []),
  };
});
