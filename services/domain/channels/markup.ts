/** What a template writes for one type of channel. */
export interface Markup {
  /** For help texts. */
  name: string;
  /** Makes a value show as the text that it is. */
  escape(text: string): string;
  /** The most characters in a message. */
  longest: number;
  /** Why the service would refuse this output. */
  faultIn?(output: string): string | undefined;
  prepare?(source: string): string;
  /** The output is a whole request, for a program. */
  isJson?: boolean;
}

export const LONGEST_TEMPLATE = 10_000;

/** Percent-encodes those characters of an address that would end a link early. */
export const encodeIn = (url: string, characters: RegExp) =>
  url.replace(characters, (found) => `%${found.charCodeAt(0).toString(16).toUpperCase()}`);

export const isAddress = (text: string) => /^https?:\/\/\S+$/.test(text);

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const toEntity = (character: string) => ENTITIES[character] ?? character;

/** Only the four named entities that Telegram knows, so not for single-quoted attributes. */
export const escapeHtml = (text: string) => text.replace(/[&<>"]/g, toEntity);

export const htmlLink = (url: string | null | undefined, html: string) =>
  url ? `<a href="${escapeHtml(url)}">${html}</a>` : html;

/** Slack decodes exactly three entities. Escaping them also disarms `<!channel>`. */
export const escapeSlack = (text: string) => text.replace(/[&<>]/g, toEntity);

/** Discord takes a bare address as it stands, where a backslash would become part of the link. */
export const escapeDiscord = (text: string) =>
  text.replace(/(https?:\/\/[^\s<]+)|[\\*_~`|<>[\]#]|^ *-/gm, (found, address) =>
    address ? encodeIn(found, /[[\]]/g) : `${found.slice(0, -1)}\\${found.slice(-1)}`,
  );
