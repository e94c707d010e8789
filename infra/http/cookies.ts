import type { CookieJar } from "tough-cookie";

/** The cookies of one chain of redirects. Some sites send a reader round a loop to see that it keeps them. */
export class RedirectCookies {
  #jar: CookieJar | undefined;

  async keep(setCookies: string[], from: URL): Promise<void> {
    for (const cookie of setCookies) {
      // Few polls need it, and loading it slows the start of every command.
      this.#jar ??= new (await import("tough-cookie")).CookieJar();
      this.#jar.setCookieSync(cookie, from.href, { ignoreError: true });
    }
  }

  /** The value of a Cookie header, or "". */
  sentTo(url: URL): string {
    return this.#jar?.getCookieStringSync(url.href) ?? "";
  }
}
