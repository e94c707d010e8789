import { remembering } from "../remembering.ts";

/**
 * Hours from UTC. The American names are those of RFC 822; other names that several places share (IST, AST, GST) are
 * left out, so that a date with one is unreadable and not wrong.
 */
const ZONE_NAMES: [hours: number, names: string][] = [
  [0, "z ut utc gmt wet"],
  [1, "cet met mez bst west wat"],
  [2, "cest mest mesz cedt eet sast cat"],
  [3, "eest msk eat trt idt"],
  [4, "msd"],
  [5, "pkt"],
  [7, "ict wib"],
  [8, "wita hkt sgt awst pht myt"],
  [9, "jst kst wit"],
  [9.5, "acst"],
  [10, "aest"],
  [10.5, "acdt"],
  [11, "aedt"],
  [12, "nzst"],
  [13, "nzdt"],
  [-2.5, "ndt"],
  [-3, "adt brt art"],
  [-3.5, "nst"],
  [-4, "edt"],
  [-5, "est cdt"],
  [-6, "cst mdt"],
  [-7, "mst pdt"],
  [-8, "pst akdt"],
  [-9, "akst"],
  [-10, "hst"],
];

const ZONE_MINUTES = new Map(
  ZONE_NAMES.flatMap(([hours, names]) => names.split(" ").map((name) => [name, hours * 60] as const)),
);

const OFFSET = /^(?:gmt|utc?|z)? ?([+-]) ?(\d\d??)(?::?(\d\d))?(?::00)?(?: ?[a-z]{1,5})?$/;
const SPELLED_OUT =
  /^(e)astern (s|d)\w+ time$|^(m)ountain (s|d)\w+ time$|^(p)acific (s|d)\w+ time$|^(c)entral (s|d)\w+ time$/;
/** American names that leave it to the date whether summer time holds. */
const PLACES = new Map([
  ["et", "America/New_York"],
  ["ct", "America/Chicago"],
  ["mt", "America/Denver"],
  ["pt", "America/Los_Angeles"],
]);

/** Minutes from UTC of a zone, in lower case, whose offset never changes. No zone means UTC. */
export function fixedOffset(zone: string): number | null {
  if (zone === "" || zone === "0000") return 0;
  const named = ZONE_MINUTES.get(zone.replace(SPELLED_OUT, "$1$2$3$4$5$6$7$8t"));
  if (named !== undefined) return named;
  const [, sign, hours, minutes = 0] = OFFSET.exec(zone) ?? [];
  if (!sign || Number(hours) > 14 || Number(minutes) > 59) return null;
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

const clockOf = remembering((timeZone) => {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return null;
  }
});

/** Minutes from UTC of any zone, such as `europe/berlin`, when its clocks show `wallTime`. */
export function offsetAt(zone: string, wallTime: number): number | null {
  const place = PLACES.get(zone) ?? (/^[a-z]+\/[a-z_/-]+$/.test(zone) ? zone : undefined);
  if (!place) return fixedOffset(zone);
  const clock = clockOf(place);
  if (!clock || Number.isNaN(wallTime)) return null;
  const offsetWhen = (time: number) => fixedOffset(clock.format(time).replace(/.* /, "").toLowerCase());
  return offsetWhen(wallTime - (offsetWhen(wallTime) ?? 0) * 60_000);
}

/** Names that mean another zone in a feed of this language. */
const LOCAL_ZONES: [language: RegExp, name: RegExp, offset: string][] = [
  [/^zh\b/i, /\bCST\b/i, "+0800"],
  [/^(?:fil|tl)\b|[-_]PH$/i, /\bPST\b/i, "+0800"],
  [/^bn\b|[-_]BD$/i, /\bBST\b/i, "+0600"],
  [/[-_]AU$/i, /\bEST\b/i, "+1000"],
];
const localZoneOf = remembering((language) => LOCAL_ZONES.find(([pattern]) => pattern.test(language)) ?? null);

/** A date in which a zone's name is replaced by its offset, if the feed's language gives the name a meaning of its own. */
export function withLocalZone(date: string, language: string | null): string {
  const zone = language && localZoneOf(language);
  return zone ? date.replace(zone[1], zone[2]) : date;
}

/** Feeds often give a local time as UTC. A date further ahead than any zone explains is not the newest. */
export const ZONE_ERROR_MS = 86_400_000;
