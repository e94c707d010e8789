// Every change that freshet makes to kafkajs. They reach into its source files, which is why its version is pinned.
import "./answers.ts";
import "./fetched-batches.ts";
import "./idle-timer.ts";
import "./produce-request.ts";
import "./reconnect.ts";
import "./silent-socket.ts";
