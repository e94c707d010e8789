const MEANINGS: Record<number, string> = {
  304: "answered that nothing had changed, though it was asked for the whole document",
  401: "wants a user name and password, or refused those given",
  403: "refuses to serve this feed",
  404: "has nothing at this address",
  410: "says that this feed is gone for good",
  429: "asks for fewer requests",
  503: "is unavailable",
};

/** An answer that brought no document, in plain words. */
export function describeStatus(url: string, status: number): string {
  const general =
    status >= 500 ? "has an error of its own" : status >= 400 ? "refused the request" : "sent no document";
  return `${new URL(url).host} ${MEANINGS[status] ?? general} (HTTP ${status})`;
}
