import { createLimiter, startMockServer } from "./mock-server.ts";

const refuse = (code: number, error: string) => {
  const status = Math.floor(code / 100);
  return { status, body: { code, http: status, error } };
};

export function startNtfy({ paced = true, token = "" } = {}) {
  const limiter = createLimiter(60, 5000);
  return startMockServer(({ url, headers, raw, json }) => {
    if (url.pathname !== "/") return refuse(40401, "page not found");
    if (Buffer.byteLength(raw) > 8192) return refuse(41303, "JSON body too large");
    if (!/^[-\w]{1,64}$/.test(json.topic)) return refuse(40009, "invalid request: topic invalid");
    if (token && headers.authorization !== `Bearer ${token}`) return refuse(40301, "forbidden");
    if (Buffer.byteLength(json.message) >= 4096) return refuse(40014, "invalid request: attachments not allowed");
    if (paced && limiter()) return refuse(42901, "limit reached: too many requests");
    return { status: 200, body: { id: "1", event: "message" } };
  });
}
