import { groupBy } from "../../../services/domain/keyed-lists.ts";
import { createScenes, judge, tally } from "../../support/publishers/simulator.ts";
import { KEYWORD, POLLS } from "../../support/publishers/stage.ts";
import { startServer } from "../../support/web.ts";
import { startFreshet } from "../throughput/freshet.ts";

export const about = "Alerts missed and repeated when simulated publishers go through the whole pipeline";

const SCENES_OF_EACH_KIND = 260;
const SITES = 200;

export async function run({ scale }) {
  // The publishers' clock runs ahead of the real one, so that what they publish is never dated before its source was added.
  const scenes = createScenes(Math.ceil(SCENES_OF_EACH_KIND * scale), "bench", Date.now() + 5 * 60_000);
  let documents: string[] = [];
  const publish = () => {
    documents = scenes.flatMap((scene) => scene.poll().documents);
  };
  const sites = await Promise.all(
    Array.from({ length: SITES }, (_, n) =>
      startServer(
        (request, response) => response.end(documents[Number.parseInt(request.url.slice(1), 10)]),
        `127.0.1.${n + 1}`,
      ),
    ),
  );
  publish();
  const freshet = await startFreshet(
    documents.map((_, n) => `${sites[n % SITES].url}/${n}.xml`),
    KEYWORD,
  );
  try {
    for (let poll = 0; poll < POLLS; poll++) {
      if (poll > 0) publish();
      await freshet.sweep();
    }
    const alerted = groupBy<string, string>(await freshet.alertedAuthors(), (event) =>
      event.split(" ").slice(1, 3).join(" "),
    );
    return tally(scenes.map((scene) => judge(scene, alerted.get(scene.name) ?? [])));
  } finally {
    await freshet.stop();
    await Promise.all(sites.map((site) => site.stop()));
  }
}
