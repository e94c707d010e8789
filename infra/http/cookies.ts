import type { CookieJar } from "tough-cookie";

/** RFC 6265 asks that a client keep 50 for a domain. */
const MOST_FROM_AN_ANSWER = 50;
/** DNS has no longer name, and the jar's work grows with the square of a name's length. */
const LONGEST_HOST = 253;

/** The cookies of one chain of redirects. Some sites send a reader round a loop to see that it keeps them. */
export class RedirectCookies {
  #jar: CookieJar | undefined;

  async keep(setCookies: string[], from: URL): Promise<void> {
    for (const cookie of setCookies.slice(0, MOST_FROM_AN_ANSWER)) {
      // Few polls need it, and loading it slows the start of every command.
      this.#jar ??= new (await import("tough-cookie")).CookieJar();
      this.#jar.setCookieSync(cookie, from.href, { ignoreError: true });
    }
  }

  /** The value of a Cookie header, or "". */
  sentTo(url: URL): string {
    if (url.hostname.length > LONGEST_HOST) return "";
    return this.#jar?.getCookieStringSync(url.href) ?? "";
  }
}
