import { focusManager } from "@tanstack/react-query";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { client, dataOf } from "./client.ts";

const ROUND_MS = 1000;

/** Calls `onReady` once nothing more can be missed, and returns at the first change after that. */
async function nextChange(onReady: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
  const body = await dataOf(client.GET("/api/v1/events", { parseAs: "stream", signal }));
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  try {
    await events?.read();
    await onReady();
    await events?.read();
  } finally {
    await events?.cancel();
  }
}

/**
 * Calls `refresh` when items change, at most once a second, and says whether the stream is up. The stream is dropped at
 * each change and opened anew, so that a flood of changes costs the page no more than one does.
 */
export function useChanges(enabled: boolean, refresh: () => Promise<unknown>): boolean {
  const [connected, setConnected] = useState(true);
  // Browsers allow a host six connections, so hidden tabs give theirs up.
  const visible = useSyncExternalStore(focusManager.subscribe, () => focusManager.isFocused());
  const onReady = useEffectEvent(() => {
    setConnected(true);
    return refresh();
  });

  useEffect(() => {
    if (!enabled || !visible) return;
    const leaving = new AbortController();
    void (async () => {
      while (!leaving.signal.aborted) {
        const round = new Promise((resolve) => setTimeout(resolve, ROUND_MS));
        await nextChange(onReady, leaving.signal).catch(() => leaving.signal.aborted || setConnected(false));
        await round;
      }
    })();
    return () => leaving.abort();
  }, [enabled, visible]);
  return connected;
}
