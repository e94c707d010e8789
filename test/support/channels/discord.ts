import { startMockServer } from "./mock-server.ts";

const PATH = "/api/webhooks/100200300/mock-discord-hook-token";
const BUCKET = { size: 5, windowMs: 1000 };

function isEmbed({ title = "", description = "", author, footer, url, image }: any): boolean {
  const texts = [title, description, author?.name ?? "", footer?.text ?? ""];
  return (
    [256, 4096, 256, 2048].every((limit, index) => texts[index].length <= limit) &&
    texts.join("").length <= 6000 &&
    [url, image?.url].every((link) => link === undefined || (link.length <= 2048 && /^https?:\/\/[^/]+\./.test(link)))
  );
}

export async function startDiscord({ paced = true } = {}) {
  let window = { endsAt: 0, left: 0 };
  const mock = await startMockServer(({ url, headers, json }) => {
    if (!headers["user-agent"]?.startsWith("DiscordBot (")) return { status: 403, body: "error code: 1010" };
    if (url.pathname !== PATH) return { status: 404, body: { message: "Unknown Webhook", code: 10015 } };
    // Stricter than Discord, which would take these and then lose the message or ring people.
    const isCareful =
      url.searchParams.get("wait") === "true" &&
      json.allowed_mentions?.parse &&
      /^(@here|@everyone|<@&?\d+>| )*$/.test(json.content ?? "");
    const length = json.embeds.map(({ title = "", description = "" }) => title + description).join("").length;
    if (
      !isCareful ||
      json.content?.length > 2000 ||
      length > 6000 ||
      json.embeds.length > 10 ||
      !json.embeds.every(isEmbed)
    ) {
      return { status: 400, body: { message: "Invalid Form Body", code: 50035 } };
    }
    if (!paced || window.endsAt <= Date.now()) window = { endsAt: Date.now() + BUCKET.windowMs, left: BUCKET.size };
    const seconds = (window.endsAt - Date.now()) / 1000;
    if (window.left === 0) {
      const body = { message: "You are being rate limited.", retry_after: seconds };
      return { status: 429, headers: { "retry-after": String(Math.ceil(seconds)) }, body };
    }
    const limits = { "x-ratelimit-remaining": String(--window.left), "x-ratelimit-reset-after": String(seconds) };
    return { status: 200, headers: limits, body: { id: "1" } };
  });
  return Object.assign(mock, { hookUrl: mock.url + PATH });
}
