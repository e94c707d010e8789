import { afterAll, beforeAll, expect } from "vitest";
import { runCli } from "../../../support/cli.ts";
import { startPipeline } from "../../../support/pipeline.ts";

/** Starts the API for the tests of one file, and gives a maker of tenants. Nothing is polled or sent. */
export function setUpTenants() {
  let pipeline;
  let tenants = 0;
  beforeAll(async () => {
    pipeline = await startPipeline({ services: ["api"] });
  });
  afterAll(() => pipeline.stop());

  return async () => {
    const name = `t${++tenants}`;
    const key = await pipeline.keyFor(name);
    const send = (method, path, body?) => pipeline.api(method, `/api/v1${path}`, body, { key });
    async function call(method, path, body?) {
      const answer = await send(method, path, body);
      expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
      return answer.body;
    }
    return {
      name,
      db: pipeline.db,
      secrets: pipeline.context.secrets,
      call,
      list: async (path) => (await call("GET", path)).data,
      apply: (file, options = {}) => call("POST", "/config/apply", { file, ...options }),
      refusal: async (file, options = {}) => (await send("POST", "/config/apply", { file, ...options })).body.detail,
      cli: (line, input?, env = {}) =>
        runCli(line.split(" "), { ...pipeline.env, ...env, FRESHET_API_KEY: key }, { input }),
      /** Every row as it is, with the transaction that last wrote it. */
      rows: () =>
        Promise.all(
          ["sources", "source_secrets", "channels", "rules"].map((table) =>
            pipeline.db.query(`SELECT xmin, t::text FROM ${table} t WHERE tenant_id = $1 ORDER BY 2`, [name]),
          ),
        ),
    };
  };
}
