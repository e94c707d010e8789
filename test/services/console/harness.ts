import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchBrowser, settled } from "../../support/browser.ts";
import { startPipeline } from "../../support/pipeline.ts";
import { startFeedServer } from "../../support/web.ts";

/** A whole freshet, a feed server and a browser, for the tests of one file. */
export function setUpConsole() {
  const world: any = {};
  let tenants = 0;

  beforeAll(async () => {
    world.browser = await launchBrowser();
    [world.freshet, world.web] = await Promise.all([startPipeline(), startFeedServer()]);
  });
  afterAll(async () => {
    await world.browser?.close();
    await Promise.all([world.freshet?.stop(), world.web?.stop()]);
  });

  /** A browser with no key. The test fails if a script throws or the security policy has to stop anything. */
  world.newPage = async (options = {}) => {
    const context = await world.browser.newContext({
      baseURL: world.freshet.httpUrl,
      reducedMotion: "reduce",
      locale: "en-US",
      ...options,
    });
    context.setDefaultTimeout(45_000);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content.Security.Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return page;
  };

  /** A new tenant, signed in. */
  world.visit = async ({ role = "operator", tenant = `tenant-${++tenants}` } = {}) => {
    const key = await world.freshet.keyFor(tenant, role);
    const page = await world.newPage();
    async function api(method, path, body?) {
      const answer = await world.freshet.api(method, `/api/v1${path}`, body, { key });
      if (answer.status >= 400) throw new Error(`${method} ${path}: ${answer.body.detail}`);
      return answer.body;
    }
    async function open(path) {
      await page.goto(path);
      await settled(page);
    }
    /** Follows a feed until its backlog is stored. `publish` replaces the document and polls it. */
    async function follow(name, document) {
      const path = `/${tenant}/${name}`;
      const { id } = await api("POST", "/sources", { url: world.web.set(path, document), discover: false });
      await expect.poll(async () => (await api("GET", `/sources/${id}`)).item_count).toBeGreaterThan(0);
      await expect.poll(async () => (await api("GET", `/sources/${id}`)).health).not.toBe("pending");
      const publish = (next) => world.web.set(path, next) && api("POST", `/sources/${id}/refresh`);
      return { id, publish };
    }
    await open(`/#key=${key}`);
    const click = (name, role = "button") => page.getByRole(role, { name, exact: true }).first().click();
    const confirm = (name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
    const fill = (label, text) => page.getByLabel(label, { exact: true }).fill(text);
    const sees = (text) => expect.poll(() => page.locator("main").innerText()).toContain(text);
    return { page, key, tenant, api, open, follow, click, confirm, fill, sees };
  };
  return world;
}
