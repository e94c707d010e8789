import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

function userFolder(xdgValue: string | undefined, onMac: string, elsewhere: string): string {
  // The XDG specification says to ignore a relative path.
  if (xdgValue && isAbsolute(xdgValue)) return join(xdgValue, "freshet");
  return join(homedir(), process.platform === "darwin" ? onMac : elsewhere, "freshet");
}

export function defaultDataFolder(): string {
  return userFolder(process.env.XDG_DATA_HOME, "Library/Application Support", ".local/share");
}

/** Downloads, shared by all of a user's data folders. Safe to delete while freshet is stopped. */
export function cacheFolder(): string {
  return userFolder(process.env.XDG_CACHE_HOME, "Library/Caches", ".cache");
}
