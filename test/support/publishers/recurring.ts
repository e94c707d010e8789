// Publishers whose different entries look alike: they reuse links, titles and texts.

function listing(stage, make, { window = 10, perPoll = 3, first = 4 } = {}) {
  const entries: any[] = [];
  return () => {
    for (let left = stage.poll === 0 ? first : stage.whole(0, perPoll); left > 0; left--)
      entries.unshift(make(entries.length));
    return entries.slice(0, window);
  };
}

/** Two services' incidents, which all link to one page. Each is resolved in place. */
export function statusPages(stage) {
  const link = `https://status.${stage.host}${stage.pick(["/", "/incidents.cfm", "/history", "/service-status"])}`;
  const feeds = [0, 1].map(() => {
    const [guids, window] = [stage.pick(["own", "link", "none"]), stage.pick([1, 3, 10])];
    const incident = (number) => ({
      ...stage.happen(),
      guid: { own: `incident-${number}`, link }[guids],
      link,
      title: `Flood at ${stage.words(2)}`,
      text: `Investigating. ${stage.words(12)}`,
    });
    return listing(stage, incident, { window, perPoll: Math.min(window, 2), first: stage.pick([0, 2]) });
  });
  return () =>
    feeds.map((next, index) => {
      const entries = next();
      if (entries.length > 0 && stage.chance(0.3)) {
        const entry = stage.pick(entries);
        entry.text = entry.text.replace("Investigating", "Resolved");
      }
      return stage.publish(`service ${index}`, entries);
    });
}

/** Each outage of a gauge reads as the last did. Some list every check, and others each gauge's state. */
export function monitors(stage) {
  const guids = stage.pick(["check", "check", "gauge", "none"]);
  const keepsHistory = guids !== "gauge" && stage.chance(0.7);
  const gauges = Array.from({ length: stage.whole(1, 4) }, () => ({
    name: stage.word(),
    isHigh: false,
    state: undefined as any,
  }));
  const [checks, window] = [[] as any[], stage.whole(4, 12)];
  return () => {
    for (const gauge of gauges) {
      if (stage.poll > 0 && stage.chance(0.5)) continue;
      // Only a feed that keeps the last outage listed can tell of another with no recovery between.
      const repeats = keepsHistory && checks[0] === gauge.state && gauge.isHigh && stage.chance(0.3);
      gauge.isHigh = repeats || !gauge.isHigh;
      gauge.state = {
        ...stage.happen(),
        guid: { check: `check-${checks.length}`, gauge: gauge.name }[guids],
        link: `https://${stage.host}/gauges/${gauge.name}`,
        title: `${gauge.name} is ${gauge.isHigh ? "in flood" : "normal"}`,
        text: gauge.isHigh ? "The level is above its limit." : "The level is within its limit.",
      };
      checks.unshift(gauge.state);
    }
    return [stage.publish("monitors", keepsHistory ? checks.slice(0, window) : gauges.map(({ state }) => state))];
  };
}

/** A few titles over and over, with texts from a template, and dates that may be of a day or of nothing. */
export function jobBoard(stage) {
  const titles = ["Flood engineer", "Flood analyst", "Senior flood modeller"];
  const [dates, hasGuids] = [stage.pick(["true", "day", "none", "stuck"]), stage.chance(0.5)];
  const path = stage.pick(["/jobs/", "/view?id="]);
  const next = listing(
    stage,
    (number) => {
      const { event, date } = stage.happen();
      const day = stage.poll === 0 ? date - (date % 86_400_000) : Math.ceil(date / 86_400_000) * 86_400_000;
      return {
        event,
        guid: hasGuids ? `job-${number}` : undefined,
        link: `https://${stage.host}${path}${4000 + number}`,
        title: stage.pick(titles),
        text: `We are hiring in ${stage.word()}. Apply with a letter and two references.`,
        date: { true: date, day, stuck: Date.UTC(1997, 0, 24, 9, 30) }[dates],
      };
    },
    { window: stage.pick([4, 10, 20]), perPoll: 4 },
  );
  return () => [stage.unreliably("jobs", next())];
}

/** Episodes that link to the show's page and carry a token. A mirror has them too, and the show changes its host. */
export function podcast(stage) {
  const link = `https://${stage.host}${stage.pick(["/", "/the-river-hour"])}`;
  const [guids, hasOwnText] = [stage.pick(["own", "file", "none"]), stage.chance(0.5)];
  let host = "audio";
  const episode = (number) => ({
    ...stage.happen(),
    number,
    title: `Flood talk ${number}`,
    text: hasOwnText ? stage.words(20) : "A weekly talk about rivers.",
  });
  const next = listing(stage, episode, { window: 25, perPoll: 2 });
  return () => {
    if (stage.poll > 0 && stage.chance(0.04)) host = stage.word();
    const episodes = next();
    const entryOf = (at, { number, ...rest }) => {
      const file = `https://${at}.${stage.host}/${at}/${number}.mp3`;
      return { ...rest, link, guid: { own: `${at}-${number}`, file }[guids], file: `${file}?token=${stage.poll}` };
    };
    return [host, "mirror"].map((at, index) =>
      stage.unreliably(
        `podcast ${index}`,
        episodes.map((one) => entryOf(at, one)),
      ),
    );
  };
}
