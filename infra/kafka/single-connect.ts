// When two requests find a connection closed, kafkajs 2.2.4 opens a socket for each and forgets the first, which then
// keeps the process alive for ever. Reading several partitions at once does just that.
import { createRequire } from "node:module";

const prototype = createRequire(import.meta.url)("kafkajs/src/network/connection").prototype;
const connect: () => Promise<boolean> = prototype.connect;

prototype.connect = function (this: { connecting?: Promise<boolean> }) {
  this.connecting ??= connect.call(this).finally(() => {
    this.connecting = undefined;
  });
  return this.connecting;
};
