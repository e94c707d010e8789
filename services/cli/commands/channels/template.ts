import { isUtf8 } from "node:buffer";
import { type Command, Option } from "commander";
import type { Preview } from "../../../api/routes/channels/shapes.ts";
import { connectApi } from "../../api-client.ts";
import { readNamedFile } from "../../file-fault.ts";
import { type CommonOptions, rowCount } from "../../options.ts";
import { printJson } from "../../output.ts";
import { plain, plainLines } from "../../plain.ts";
import { channelNamed } from "./reference.ts";

export interface TemplateOptions {
  template?: string | false;
  templateFile?: string;
}

export function withTemplate(command: Command): Command {
  return command
    .option("--template <liquid>", "a Liquid template for its messages, such as '{{ title }} {{ url }}'")
    .addOption(
      new Option("--template-file <file>", "the same, from a file, or - for standard input").conflicts("template"),
    );
}

/** Null to remove the template, and undefined to leave it. */
export async function templateFrom({ template, templateFile }: TemplateOptions): Promise<string | null | undefined> {
  if (template === false) return null;
  if (template && /^(-|[@\w./\\~-]+\.(liquid|json|html|txt))$/.test(template)) {
    throw new Error("--template takes the template itself. For a file, use --template-file.");
  }
  if (templateFile === undefined) return template;
  const bytes = await readNamedFile(templateFile);
  const { decodeBuffer } = await import("encoding-sniffer");
  return decodeBuffer(bytes, { defaultEncoding: isUtf8(bytes) ? "utf-8" : "windows-1252", maxBytes: 3 });
}

export function definePreview(command: Command): void {
  withTemplate(command)
    .argument("<channel>", "its name or id")
    .option("--limit <count>", "how many alerts to try it on (default: 3)", rowCount)
    .action(async (reference: string, options: CommonOptions & TemplateOptions & { limit?: number }) => {
      const api = connectApi(options);
      const { id } = await channelNamed(api, reference);
      const body = { channel_id: id, template: await templateFrom(options), limit: options.limit };
      const preview = await api.post<Preview>("/channels/preview", body);
      if (preview.messages.some(({ error }) => error)) process.exitCode = 1;
      if (options.json) return printJson(preview);
      if (preview.is_sample) console.log("There are no alerts yet, so this one is made up.\n");
      for (const { subject, output, error } of preview.messages) {
        const shown = error ? `It fails: ${error}` : (output ?? "It gives nothing, so freshet's own layout is used.");
        console.log(`── ${plain(subject)}\n${plainLines(shown)}\n`);
      }
    });
}
