import type { Command } from "commander";
import type { ArticlePreview, SourcePages } from "../../../api/routes/articles/shapes.ts";
import { connectApi } from "../../api-client.ts";
import { wholeNumber, withCommonOptions } from "../../options.ts";
import { printFields, printJson, printTable } from "../../output.ts";
import { plainLines } from "../../plain.ts";
import { changesOf, type SourceOptions, withSelectorClearing, withSelectorOptions } from "./options.ts";

const NAMED_SOURCES = 12;

export function offerFullText(ids: number[]): string {
  const which = ids.length > NAMED_SOURCES ? "--tagged TAG" : ids.join(" ");
  return `\`freshet sources edit ${which} --full-text\` reads each new item's page.`;
}

export const backfillAdvice = (id: number | "ID" = "ID") =>
  `Only new items' pages are read. \`freshet sources backfill ${id}\` reads the others', with no alerts.`;

export function printPages(source: { id: number; full_text: boolean; has_teasers: boolean }, pages: SourcePages): void {
  const { read, waiting, untried, faults } = pages;
  if (source.has_teasers) console.log(`\nIt gives only teasers. ${offerFullText([source.id])}`);
  if (!source.full_text && read + faults.length === 0) return;
  const failed = faults.reduce((sum, { count }) => sum + count, 0);
  console.log(`\nPages: ${read} read, ${failed} with no article, ${waiting} waiting, ${untried} not asked for.`);
  if (faults.length > 0) {
    printTable(faults, {
      pages: ({ count }) => count,
      reason: ({ reason }) => reason,
      "newest item": ({ item_id }) => item_id,
      message: ({ message }) => message,
    });
  }
  if (untried > 0) console.log(backfillAdvice(source.id));
}

export function defineArticlePreview(command: Command): void {
  const preview = command
    .command("article")
    .description("Show the article that a source's selectors, or others, find on a page, saving nothing");
  withSelectorClearing(withSelectorOptions(withCommonOptions(preview)))
    .argument("<id>", "the source's id", wholeNumber)
    .argument("[address]", "a page (default: that of its newest item)")
    .action(async (id: number, url: string | undefined, options: SourceOptions) => {
      const { article_selector, exclude_selector } = changesOf(options);
      const body = { url, article_selector, exclude_selector };
      const article = await connectApi(options).post<ArticlePreview>(`/sources/${id}/article-preview`, body);
      if (options.json) return printJson(article);
      const { text, ...details } = article;
      printFields(details);
      if (text !== null) console.log(`\n${plainLines(text)}`);
    });
}
