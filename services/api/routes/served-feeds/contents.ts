import type { Queryable } from "../../../../db/database.ts";
import {
  currentRevisions,
  heldBackAt,
  type ItemChoice,
  type Moment,
  pastRevisions,
} from "../../../../db/served-feeds/items.ts";
import type { ServedSource } from "../../../../db/served-feeds/sources.ts";
import type { OtherSources } from "../../../../db/served-feeds/tenant.ts";
import { type ServedRevision, windowOf } from "../../../domain/served-feeds/render.ts";
import { Problem } from "../../problem.ts";

const MOST_ITEMS = 200_000;

export interface Request {
  tenantId: string;
  sources: ServedSource[];
  /** For a rule: all the rest of the tenant's sources, which share the window. */
  others?: OtherSources;
  window: number;
  at: Date | undefined;
  withText: boolean;
}

export type Choice = Omit<ItemChoice, "sources"> & Pick<Request, "sources" | "others">;
type Load = (choice: Choice, moment: Moment | null) => Promise<ServedRevision[]>;

export function checkSize(items: number): void {
  if (items > MOST_ITEMS) {
    throw new Problem(422, `A snapshot holds ${MOST_ITEMS} items at most. Follow /api/v1/events from 0 instead.`);
  }
}

/** Complete sources are served whole. Those that only grow share one window. */
export async function collect(db: Queryable, { sources, others, window, at, ...request }: Request, load: Load) {
  const moment = at ? { at, heldBack: await heldBackAt(db, sources, at) } : null;
  const part = async (isComplete: boolean, limit: number | null) => {
    const chosen = sources.filter((source) => source.is_complete === isComplete && source.last_seq > 0);
    const choice = { ...request, sources: chosen, others: isComplete ? undefined : others, limit };
    return chosen.length > 0 || choice.others ? load(choice, moment) : [];
  };
  return [...(await part(true, null)), ...windowOf(await part(false, window), window)];
}

/** Whether all that the source had stored when it was read is to be served. */
export const isCurrent = (source: ServedSource, moment: Moment | null): boolean =>
  source.held_at_stamp === null &&
  !(moment && moment.at.getTime() < Math.max(source.changed_at, (source.articles_stamp ?? 0) / 1000));

/** `tx` must see the database as it was when the request's sources were read. */
export function itemsOfSources(tx: Queryable, request: Request): Promise<ServedRevision[]> {
  checkSize(request.sources.reduce((sum, source) => sum + (source.is_complete ? source.live_items : 0), 0));
  return collect(tx, request, async (choice, moment) => {
    const current = choice.sources.filter((source) => isCurrent(source, moment));
    const past = choice.sources.filter((source) => !isCurrent(source, moment));
    return [
      ...(current.length > 0 ? await currentRevisions(tx, { ...choice, sources: current }) : []),
      ...(past.length > 0 ? await pastRevisions(tx, { ...choice, sources: past }, moment) : []),
    ];
  });
}
