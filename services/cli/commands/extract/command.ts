import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "../../../../infra/runtime/errors.ts";
import { type Article, NO_DETAILS, type Selectors } from "../../../domain/articles/article.ts";
import { extractArticle } from "../../../domain/articles/extract.ts";
import { selectorFault } from "../../../domain/html/select.ts";
import { writeOut } from "../../stdout.ts";
import { baseAddress, loadInput, RefusedInput, report } from "../normalize/inputs.ts";

interface Options extends Selectors {
  url?: string;
}

export function define(command: Command): void {
  command
    .argument("<input...>", "a file, an http(s) address, or - for standard input")
    .option("--url <base>", "the page's address, to resolve a relative canonical link against", baseAddress)
    .option("--select <css>", "the elements that hold the article (default: find them)", selector)
    .option("--exclude <css>", "the elements to leave out", selector)
    .option("--json", "print JSON, as it always does")
    .action(async (inputs: string[], options: Options) => {
      for (const input of inputs) await writeOut(`${JSON.stringify(await extract(input, options))}\n`);
    });
}

function selector(text: string): string {
  const fault = selectorFault(text);
  if (fault) throw new InvalidArgumentError(fault);
  return text;
}

/** An input that cannot be read has its line too, so that the lines stay in step with the inputs. */
async function extract(input: string, options: Options) {
  try {
    const document = await loadInput(input);
    return extractArticle({ ...document, url: options.url ?? document.url }, options);
  } catch (error) {
    const challenge = challengeIn(error);
    const message = challenge?.message ?? messageOf(error);
    report(input, message);
    process.exitCode = 1;
    return challenge ?? { ...NO_DETAILS, text: null, reason: "unreadable", message };
  }
}

/** A check for bots usually comes with the status 403, 429 or 503. */
function challengeIn(error: unknown): Article | null {
  if (!(error instanceof RefusedInput)) return null;
  try {
    const article = extractArticle(error.document());
    return article.reason === "bot_challenge" ? article : null;
  } catch {
    // The status says more than a body that cannot be unpacked.
    return null;
  }
}
