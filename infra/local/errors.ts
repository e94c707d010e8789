/** A problem with this machine or the data folder. The message tells the user what to do, so no stack is shown. */
export class LocalError extends Error {}

export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}
