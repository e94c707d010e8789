// The feeds named on the command line.
import { existsSync, statSync } from "node:fs";
import type { ImportItem } from "../../../../db/sources/imports.ts";
import { messageOf } from "../../../../infra/runtime/errors.ts";
import { parseAddress } from "../../../domain/sources/address.ts";
import type { ApiClient } from "../../api-client.ts";
import { plain } from "../../plain.ts";
import { reportFirstPolls } from "../sources/first-polls.ts";
import { importFile } from "../sources/import.ts";
import type { Source } from "../sources/view.ts";

const ADDED_AT_ONCE = 8;
const LISTED_ONE_BY_ONE = 20;
// A mistyped "feeds.opml" would otherwise pass for the name of a host.
const FILE_NAME = /^[^/]*\.(?:opml|xml|txt|csv)$/i;

export interface Subscriptions {
  files: string[];
  /** `url` has no credentials, so it is the one to show. */
  addresses: { typed: string; url: string }[];
  trustedUrls: string[];
}

/** Throws on a word that is neither a file nor an address, so that a typo is reported before any server starts. */
export function readSubscriptions(words: string[]): Subscriptions {
  const subscriptions: Subscriptions = { files: [], addresses: [], trustedUrls: [] };
  for (const word of new Set(words)) {
    if (existsSync(word) && !statSync(word).isDirectory()) {
      subscriptions.files.push(word);
      continue;
    }
    if (FILE_NAME.test(word)) throw new Error(`There is no file ${word} in ${process.cwd()}.`);
    try {
      const { url, otherScheme } = parseAddress(word);
      subscriptions.addresses.push({ typed: word, url });
      subscriptions.trustedUrls.push(url, otherScheme ?? url);
    } catch (error) {
      throw new Error(`${word} is not a file. ${messageOf(error)}.`);
    }
  }
  return subscriptions;
}

/** One that fails is reported, and the others are still added. */
export async function subscribe(api: ApiClient, { files, addresses }: Subscriptions): Promise<void> {
  const waiting = addresses.values();
  const added: Source[] = [];
  async function addWaiting(): Promise<void> {
    for (const { typed, url } of waiting) {
      await reportFailure(url, async () => {
        const source = await api.post<Source>("/sources", { url: typed });
        added.push(source);
        if (addresses.length <= LISTED_ONE_BY_ONE) console.log(plain(`Following ${source.url} (source ${source.id})`));
      });
    }
  }
  await Promise.all(Array.from({ length: ADDED_AT_ONCE }, addWaiting));
  if (addresses.length > LISTED_ONE_BY_ONE)
    console.log(`Following ${added.length} of the ${addresses.length} addresses.`);

  for (const file of files) {
    await reportFailure(file, async () => {
      const result = await importFile(api, file);
      const unusable = result.invalid_items + result.failed_items;
      const counts = `${result.imported_items} added, ${result.existing_items} already there`;
      console.log(plain(`Imported ${file}: ${counts}${unusable > 0 ? `, ${unusable} left out` : ""}.`));
      for (const status of unusable > 0 ? ["invalid", "failed"] : []) {
        const items = await api.list<ImportItem>(`/imports/${result.id}/items`, { status }, LISTED_ONE_BY_ONE);
        for (const { url, error } of items) console.log(plain(`  ${url}: ${error}`));
      }
    });
  }
  await reportFirstPolls(api, added);
}

function reportFailure(name: string, add: () => Promise<void>): Promise<void> {
  return add().catch((error) => console.error(plain(`Could not add ${name}: ${messageOf(error)}`)));
}
