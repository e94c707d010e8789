import { hash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { join } from "node:path";

/**
 * A company's proxy, which wants a login and answers for https://mirror.invalid under an authority of its own. It
 * serves the Maven repository in a folder, and connects to nothing.
 */
export async function startInspectingProxy({ pem, repository, login }) {
  const site = createHttpsServer(
    { key: readFileSync(pem("server.key")), cert: readFileSync(pem("server.pem")) },
    (request, response) => {
      const { pathname } = new URL(request.url!, "https://mirror.invalid");
      const file = join(repository, pathname.replace(/\.sha1$/, ""));
      if (!existsSync(file)) return void response.writeHead(404).end();
      const body = readFileSync(file);
      response.end(pathname.endsWith(".sha1") ? hash("sha1", body) : body);
    },
  );
  const proxy = createHttpServer().on("connect", (request, socket) => {
    socket.on("error", () => {});
    if (request.headers["proxy-authorization"] !== `Basic ${btoa(login)}`) {
      const head = ["HTTP/1.1 407 Proxy Authentication Required", 'Proxy-Authenticate: Basic realm="office"'];
      return void socket.end(`${head.join("\r\n")}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`);
    }
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    site.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return { port: (proxy.address() as any).port, stop: () => void proxy.close() };
}
