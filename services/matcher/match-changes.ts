import { setMaxListeners } from "node:events";
import { parkChanges } from "../../db/alerts/waiting.ts";
import { findArticles } from "../../db/articles/read.ts";
import type { Queryable } from "../../db/database.ts";
import { type WatchedSource, watchedSources } from "../../db/rules/rules.ts";
import { unlessAborted } from "../../infra/runtime/patience.ts";
import { isTurnOver, onBehalfOf, takeTurn } from "../../infra/runtime/turns.ts";
import type { Entry } from "../../schemas/item.ts";
import type { ArticleRecord, Change } from "../../schemas/records.ts";
import { withArticle } from "../domain/articles/with-article.ts";
import { groupBy } from "../domain/keyed-lists.ts";
import { Document } from "../domain/query/document.ts";
import type { RuleMatch } from "../domain/rules/rule.ts";
import { matchOf, type RuleSet } from "../domain/rules/rule-set.ts";
import { CompiledRules } from "./compiled-rules.ts";

export interface Matched {
  change: Change;
  /** As its feed gave it. */
  entry: Entry;
  article: ArticleRecord | undefined;
  document: Document;
  matched: RuleMatch[];
  /** Known if a rule needs it. */
  storyId?: number | undefined;
}

/** How long matching may take. */
export interface Allowance {
  /** Starts the clock. `isAlone` if no other tenant has rules, and so none can be held up. */
  start(isAlone: boolean): AbortSignal;
  /** These are postponed changes, which do not wait for those. */
  isBacklog: boolean;
  /** Gets each tenant's changes from the first that was not matched in time. */
  left: Change[];
}

interface Unmatched {
  change: Change;
  entry: Entry;
  article: ArticleRecord | undefined;
  source: WatchedSource;
}

const unlimited = (): Allowance => ({ start: () => new AbortController().signal, isBacklog: true, left: [] });

/** Gives how many of the changes it got through. */
async function matchInTurns(sets: RuleSet[], own: Unmatched[], signal: AbortSignal, found: Matched[]): Promise<number> {
  const isStillAllowed = () => takeTurn().then(() => !signal.aborted);
  for (const [index, { change, entry, article, source }] of own.entries()) {
    const document = new Document(withArticle(entry, article), source.tags);
    const placement = { sourceId: source.id, tags: source.tags, kind: entry.item.kind };
    const matched: RuleMatch[] = [];
    for (const set of sets) {
      if (isTurnOver() && !(await isStillAllowed())) return index;
      for (const rule of set.candidates(document, placement, change.seq)) {
        const match = matchOf(rule, document);
        if (match) matched.push(match);
        if (isTurnOver() && !(await isStillAllowed())) return index;
      }
    }
    if (matched.length > 0)
      found.push({ change, entry, article, document, matched: matched.sort((a, b) => a.rule.id - b.rule.id) });
  }
  return own.length;
}

/** Matches changes against their tenants' rules, which it keeps compiled for as long as they stay the same. */
export class ChangeMatcher {
  readonly #db: Queryable;
  readonly #rules: CompiledRules;

  constructor(db: Queryable) {
    this.#db = db;
    this.#rules = new CompiledRules(db);
  }

  /** A change whose page is being read is set aside, unless it `hasWaited`. */
  async match(changes: Change[], hasWaited = false, allowance = unlimited()): Promise<Matched[]> {
    const live = changes.filter(({ origin, item }) => origin === "live" && item !== null);
    if (live.length === 0) return [];
    // Asked for each batch, after its changes were stored, so that no rule saved before them is missed.
    const watched = await watchedSources(this.#db, [...new Set(live.map((change) => change.source_id))]);
    const sources = new Map(watched.map((source) => [source.id, source]));
    const withPages = live.filter(({ source_id }) => sources.get(source_id)?.has_pages);
    const parked = await parkChanges(this.#db, "article", hasWaited ? [] : withPages);
    const articles = await findArticles(
      this.#db,
      withPages.flatMap(({ seq, item_id }) => (parked.has(seq) ? [] : item_id)),
    );
    const unmatched = live.flatMap((change): Unmatched[] => {
      const { item, details, extras } = change;
      const source = sources.get(change.source_id);
      if (!source || !item || parked.has(change.seq)) return [];
      return [{ change, entry: { item, details, extras }, article: articles.get(change.item_id), source }];
    });
    const found: Matched[] = [];
    const byTenant = [...groupBy(unmatched, ({ change }) => change.tenant)];
    // Only now, since a slow database is not the fault of anyone's rules.
    const signal = allowance.start(watched.every(({ is_alone }) => is_alone));
    setMaxListeners(0, signal);
    // Its own turns, so that a tenant's requests do not hold up its alerts.
    await Promise.all(
      byTenant.map(([tenant, own]) =>
        onBehalfOf({ name: `${tenant}/rules` }, () => this.#matchOwn(tenant, own, { ...allowance, signal }, found)),
      ),
    );
    return found;
  }

  async #matchOwn(tenant: string, own: Unmatched[], allowance: Allowance & { signal: AbortSignal }, found: Matched[]) {
    const { signal, isBacklog, left } = allowance;
    const source = own[0]?.source;
    const isNext = source && (isBacklog || !source.has_postponed);
    // Compiling goes on when the time is up, for the postponed changes.
    const sets = isNext && (await unlessAborted(this.#rules.of(tenant, source.rules_version), signal));
    const done = sets ? await matchInTurns(sets, own, signal, found) : 0;
    for (const { change } of own.slice(done)) left.push(change);
  }
}
