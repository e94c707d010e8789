import { PageError } from "./limits.ts";
import { obstacleOf } from "./obstacle.ts";
import { Page } from "./page.ts";

/** Whether an answer that should have been something else is a check for bots. */
export function isChallenge(bytes: Uint8Array, url: string | null): boolean {
  try {
    return obstacleOf(new Page({ bytes, url, contentType: null })) === "bot_challenge";
  } catch (error) {
    if (error instanceof PageError) return false;
    throw error;
  }
}
