export interface SiteLimit {
  concurrency: number;
  perSecond: number;
}

interface Site {
  limit: SiteLimit;
  running: number;
  waiting: ((admitted: boolean) => void)[];
  /** When the site will have earned back every request that it has been sent, on the `performance.now()` clock. */
  repaidAt: number;
  pausedUntil: number;
  /** What the rate is divided by, after 429s. */
  slowdown: number;
  timer?: NodeJS.Timeout;
}

const LARGEST_SLOWDOWN = 32;
const SLOWDOWN_MS = 10 * 60_000;

/** Holds each site to its limits on concurrency and rate. Sites never wait for each other. */
export class SiteGate {
  readonly #sites = new Map<string, Site>();
  readonly #queued = new Set<string>();
  readonly #limitOf: (site: string) => SiteLimit;
  readonly #onRoom: () => void;
  #sweepAbove = 1024;

  /** `onRoom` is called when a site's queue has emptied. */
  constructor(limitOf: (site: string) => SiteLimit, onRoom: () => void) {
    this.#limitOf = limitOf;
    this.#onRoom = onRoom;
  }

  /** Sites that have a queue, for which no more work should be taken. */
  get busySites(): string[] {
    return [...this.#queued];
  }

  /** Resolves true when a request may start, after which `leave` must be called, or false if it is turned away. */
  enter(name: string): Promise<boolean> {
    const site = this.#siteNamed(name);
    if (performance.now() < site.pausedUntil) return Promise.resolve(false);
    return new Promise((resolve) => {
      site.waiting.push(resolve);
      this.#admit(name, site);
    });
  }

  leave(name: string): void {
    const site = this.#siteNamed(name);
    site.running--;
    this.#admit(name, site);
  }

  /** Turns everyone away for a while, and halves the site's rate for some time after that. */
  pause(name: string, seconds: number): void {
    const site = this.#siteNamed(name);
    const now = performance.now();
    // Requests that were refused together are one warning.
    if (now >= site.pausedUntil) site.slowdown = Math.min(site.slowdown * 2, LARGEST_SLOWDOWN);
    site.pausedUntil = Math.max(site.pausedUntil, now + seconds * 1000);
    this.#turnAway(name, site);
  }

  turnAwayAll(): void {
    for (const name of this.#queued) this.#turnAway(name, this.#siteNamed(name));
  }

  #turnAway(name: string, site: Site): void {
    clearTimeout(site.timer);
    this.#queued.delete(name);
    for (const resolve of site.waiting.splice(0)) resolve(false);
  }

  #admit(name: string, site: Site): void {
    clearTimeout(site.timer);
    const now = performance.now();
    if (now > site.pausedUntil + SLOWDOWN_MS) site.slowdown = 1;
    const spacing = (1000 * site.slowdown) / site.limit.perSecond;
    // Up to a second's worth of requests may go at once.
    const credit = Math.max(0, 1000 - spacing);
    while (site.waiting.length > 0 && site.running < site.limit.concurrency) {
      const wait = site.repaidAt - credit - now;
      if (wait > 0.001) {
        site.timer = setTimeout(() => this.#admit(name, site), Math.ceil(wait));
        break;
      }
      site.repaidAt = Math.max(site.repaidAt, now) + spacing;
      site.running++;
      site.waiting.shift()?.(true);
    }
    if (site.waiting.length > 0) this.#queued.add(name);
    else if (this.#queued.delete(name)) this.#onRoom();
  }

  #siteNamed(name: string): Site {
    const known = this.#sites.get(name);
    if (known) return known;
    if (this.#sites.size > this.#sweepAbove) this.#forgetIdleSites();
    const limit = this.#limitOf(name);
    const site = { limit, running: 0, waiting: [], repaidAt: 0, pausedUntil: -Infinity, slowdown: 1 };
    this.#sites.set(name, site);
    return site;
  }

  #forgetIdleSites(): void {
    const now = performance.now();
    for (const [name, site] of this.#sites) {
      const remembers = now < site.repaidAt || now < site.pausedUntil + SLOWDOWN_MS;
      if (site.running === 0 && site.waiting.length === 0 && !remembers) this.#sites.delete(name);
    }
    this.#sweepAbove = Math.max(1024, 2 * this.#sites.size);
  }
}
