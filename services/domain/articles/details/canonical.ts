import type { Page } from "../../html/page.ts";
import type { Declarations } from "./declarations.ts";

/** The address that the page gives as its own. */
export function canonicalOf(page: Page, declared: Declarations): string | null {
  const link = page.all("link").find((one) => /(?:^|\s)canonical(?:\s|$)/i.test(one.rawAttribute("rel")));
  const addresses = [link?.attribute("href"), declared.meta("og:url")].flatMap(
    (address) => page.resolve(address) ?? [],
  );
  // Templates often name the home page on every page, which would make all of a site's articles look like one.
  return addresses.find((address) => !isHome(address) || (page.url !== null && isHome(page.url))) ?? null;
}

const isHome = (address: string) => /^https?:\/\/[^/?#]+\/?(?:#|$)/.test(address);
