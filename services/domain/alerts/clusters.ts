// Which of a batch's verdicts another matcher's commit can undo. A verdict rests on the alerts of the change's item, its
// pages, its text and its story, and each of those has keys. It takes two shared keys to undo one, as it does to make two
// texts worth comparing.
import { hash } from "node:crypto";
import { type ItemProfile, pagesOf } from "./item-profile.ts";
import { isFiledByPage, type Ledger, type LedgerEntry } from "./ledger.ts";
import type { Kinship } from "./repeats.ts";

/** Changes whose verdicts may depend on each other, so that they are stored together or judged again together. */
export interface Cluster<Change> {
  changes: Change[];
  entries: LedgerEntry[];
  readKeys: Set<number>;
  changedKeys: Set<number>;
}

function keysOfName(name: string): number[] {
  const digest = hash("md5", name);
  return [Number.parseInt(digest.slice(0, 8), 16) | 0, Number.parseInt(digest.slice(8, 16), 16) | 0];
}

const itemKeys = ({ itemId }: ItemProfile) => keysOfName(`item ${itemId}`);
const pageKeys = (profile: ItemProfile) => pagesOf(profile).flatMap(keysOfName);
const kinKeys = ({ signature, storyId }: Kinship) =>
  storyId === null ? signature : [...signature, ...keysOfName(`story ${storyId}`)];

/** Gives each list a number, which it has in common with every list that a chain of shared keys leads to. */
function connect(lists: number[][]): number[] {
  const parents = lists.map((_, index) => index);
  function rootOf(index: number): number {
    let root = index;
    while (parents[root] !== root) root = parents[root] = parents[parents[root] ?? root] ?? root;
    return root;
  }
  const owners = new Map<number, number>();
  for (const [index, keys] of lists.entries()) {
    for (const key of keys) {
      const owner = owners.get(key);
      if (owner === undefined) owners.set(key, index);
      else parents[rootOf(index)] = rootOf(owner);
    }
  }
  return lists.map((_, index) => rootOf(index));
}

/** Sorts the changes that were entered in a ledger, and the entries that they made or amended. */
export function clustersOf<Change extends { profile: ItemProfile; kinship: Kinship }>(
  changes: Change[],
  { changed }: Ledger,
): Cluster<Change>[] {
  // An entry has the item or a page of the change that touched it, so they come to be in one cluster.
  const entries = [...changed.keys()];
  const keys = [
    ...changes.map(({ profile, kinship }) => [...itemKeys(profile), ...pageKeys(profile), ...kinKeys(kinship)]),
    ...entries.map(({ profile }) => [...itemKeys(profile), ...pageKeys(profile)]),
  ];
  const clusters = new Map<number, Cluster<Change>>();
  for (const [index, root] of connect(keys).entries()) {
    const cluster = clusters.get(root) ?? { changes: [], entries: [], readKeys: new Set(), changedKeys: new Set() };
    clusters.set(root, cluster);
    const [change, entry, own = []] = [changes[index], entries[index - changes.length], keys[index]];
    for (const key of own) cluster.readKeys.add(key);
    if (change) cluster.changes.push(change);
    if (!entry) continue;
    cluster.entries.push(entry);
    for (const key of isFiledByPage(entry) ? own : itemKeys(entry.profile)) cluster.changedKeys.add(key);
  }
  // What is only held tells no rule of a text or a story, so the many copies of one text leave each other alone.
  for (const cluster of clusters.values())
    if (cluster.entries.some((entry) => changed.get(entry)?.length)) cluster.changedKeys = cluster.readKeys;
  return [...clusters.values()];
}
