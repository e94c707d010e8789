const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const toEntity = (character: string) => ENTITIES[character] ?? character;

/** Only the four named entities that Telegram knows, so not for single-quoted attributes. */
export const escapeHtml = (text: string) => text.replace(/[&<>"]/g, toEntity);

/** Slack decodes exactly three entities. Escaping them also disarms `<!channel>`. */
export const escapeSlack = (text: string) => text.replace(/[&<>]/g, toEntity);

/** Discord takes a bare address as it stands, where a backslash would become part of the link. */
export const escapeDiscord = (text: string) =>
  text.replace(/(https?:\/\/[^\s<]+)|[\\*_~`|<>[\]#]|^ *-/gm, (found, address) =>
    address ? found : `${found.slice(0, -1)}\\${found.slice(-1)}`,
  );
