import { confirm } from "../../infra/local/confirm.ts";

/** Throws unless the user agrees. A script cannot be asked, so it is told to pass --yes. */
export async function askFirst(warning: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Error(`${warning} Add --yes to do it.`);
  if (!(await confirm(`${warning} Go on?`))) throw new Error("Nothing was changed.");
}
