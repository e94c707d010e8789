import { createParser } from "eventsource-parser";

/** Opens an event stream. `events` grows as `{id, name, data}`s arrive, and `ended` resolves when the stream does. */
export async function openEvents(url, key, headers = {}) {
  const closing = new AbortController();
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${key}`, ...headers },
    signal: closing.signal,
  });
  if (!response.ok) throw new Error(await response.text());
  const events: any[] = [];
  const parser = createParser({
    onEvent: ({ id, event, data }) => events.push({ id, name: event, data: JSON.parse(data) }),
  });
  async function read() {
    for await (const text of response.body!.pipeThrough(new TextDecoderStream()) as any) parser.feed(text);
  }
  const ended = read().then(
    () => "ended",
    () => "cut",
  );
  function close() {
    closing.abort();
    return ended;
  }
  return { response, events, changes: () => events.filter(({ name }) => name !== "ready"), ended, close };
}
