// One check for each guarantee in docs/architecture.md. Each yields the ways in which the evidence breaks it.

function groupBy(values, keyOf) {
  const groups = new Map<any, any[]>();
  for (const value of values) groups.set(keyOf(value), [...(groups.get(keyOf(value)) ?? []), value]);
  return groups;
}
const byKey = (values) => groupBy(values, ({ key }) => key);
const articleOf = ({ tenant, link }) => `${tenant} ${link}`;

function* snapshotsBecomeItems({ snapshots, revisions, deadLetters, poisons }) {
  const history = byKey(revisions);
  const newest = new Map();
  for (const { sourceId, stamp, titles } of snapshots) {
    if (stamp < (newest.get(sourceId) ?? 0)) continue;
    newest.set(sourceId, stamp);
    for (const [id, title] of titles) {
      const own = history.get(`${sourceId}:${id}`) ?? [];
      const then = own.findLast((revision) => revision.stamp <= stamp);
      const wasOvertaken = own.some((revision) => revision.stamp > stamp);
      if (then?.title !== title && !wasOvertaken) yield `"${title}" of source ${sourceId} at ${stamp} was never stored`;
    }
  }
  const poisoned = new Set(poisons);
  for (const { place, error } of deadLetters)
    if (!poisoned.has(place)) yield `a dead letter of sound work: ${place} ${error}`;
}

function* oneRowForEachItem({ expected, rows, revisions }) {
  const stored = byKey(rows);
  const history = byKey(revisions);
  for (const { key, title } of expected.rows) {
    const titles = (stored.get(key) ?? []).map((row) => row.title);
    if (titles.length !== 1 || titles[0] !== title) yield `${key} should be ${title}, and is ${JSON.stringify(titles)}`;
    stored.delete(key);
  }
  for (const key of stored.keys()) yield `${key} was in no feed`;
  for (const { key, revision } of rows) {
    const own = history.get(key) ?? [];
    if (own.length !== revision || own.some((each, index) => each.revision !== index + 1))
      yield `${key} is at revision ${revision}, and has ${own.map((each) => each.revision)}`;
    if (own.some((each, index) => each.title === own[index - 1]?.title && each.kind === own[index - 1]?.kind))
      yield `${key} has a revision that changed nothing`;
  }
}

function* everyChangeHasItsEvent({ revisions, events, tombstones }) {
  for (const place of tombstones) yield `${place} has a tombstone, though nothing was erased`;
  const describe = ({ seq, key, revision, title }) => `change ${seq} (${key}, revision ${revision}, ${title})`;
  const [stored, published] = [revisions, events].map((changes) => new Set(changes.map(describe)));
  for (const change of stored) if (!published.has(change)) yield `${change} has no event`;
  for (const change of published) if (!stored.has(change)) yield `${change} is an event that was never stored`;
  for (const [key, own] of byKey(events))
    if (own.some(({ seq }) => seq > own.at(-1).seq)) yield `compaction would keep an old event of ${key}`;
}

function* oneAlertForEachArticle({ expected, alerts, alertRecords }) {
  const raised = groupBy(alerts, articleOf);
  for (const article of expected.alerts) {
    const found = (raised.get(articleOf(article)) ?? []).map(({ rules }) => rules.toSorted().join("+"));
    if (String(found) !== article.rules.join("+"))
      yield `${articleOf(article)} should have one alert for ${article.rules.join("+")}, and has [${found}]`;
  }
  const published = new Set(alertRecords);
  for (const { id } of alerts) if (!published.has(id)) yield `alert ${id} is not on the alerts topic`;
}

function* everyAlertIsDelivered({ expected, received, rounds }) {
  const arrivals = groupBy(received, ({ message }) => message);
  for (const message of expected.messages)
    if (!arrivals.get(message)?.some(({ taken }) => taken)) yield `${message} never arrived`;
  for (const [message, attempts] of arrivals) {
    if (attempts.some(({ id }) => id !== attempts[0].id)) yield `${message} came under more than one id`;
    for (const { taken, answered, round } of attempts.slice(0, -1))
      if (taken && answered && !rounds[round]?.hidesOutcomes)
        yield `${message} came again though its outcome was known`;
  }
  for (const [id, attempts] of groupBy(received, (attempt) => attempt.id))
    if (attempts.some(({ message }) => message !== attempts[0].message)) yield `${id} names two messages`;
}

function* onlyNewsIsSent({ expected, alerts, received, replays }) {
  const news = new Set(expected.alerts.map(articleOf));
  for (const alert of alerts)
    if (alert.origin !== "live" || !news.has(articleOf(alert)))
      yield `${articleOf(alert)} (${alert.origin}) raised an alert`;
  const due = new Set(expected.messages);
  for (const { message } of received) if (!due.has(message)) yield `${message} should not have been sent`;
  for (const { id, state, error } of replays) if (state !== "done") yield `replay ${id} is ${state}: ${error}`;
}

function* nothingGetsOlder({ revisions, snapshots }) {
  const documents = new Map<string, any>(
    snapshots.map(({ sourceId, stamp, titles }) => [`${sourceId} ${stamp}`, titles]),
  );
  for (const [key, own] of byKey(revisions)) {
    for (const [index, { source_id, external_id, revision, stamp, replay, title }] of own.entries()) {
      const before = own[index - 1];
      if (before && (stamp - before.stamp || replay - before.replay) <= 0)
        yield `${key} got older at revision ${revision}`;
      const document = documents.get(`${source_id} ${stamp}`);
      if (!document || (document.get(external_id) ?? null) !== title)
        yield `revision ${revision} of ${key} is not what the snapshot with its stamp held`;
    }
  }
}

function* snapshotsAreWhole({ reads }) {
  const served = reads.filter(({ isOwner, status }) => isOwner && status === 200);
  if (served.length === 0) yield "no snapshot was served";
  for (const { sourceId, isWhole } of served) if (!isWhole) yield `source ${sourceId} was served as its feed never was`;
}

function* noRecordBlocks({ poisons, deadLetters, busyQueues }) {
  const places = new Set(deadLetters.map(({ place }) => place));
  // The notifier reads no value from its topic, and no stage reads the stories.
  for (const place of poisons)
    if (!/^(?:alerts|stories) /.test(place) && !places.has(place)) yield `${place} is no dead letter`;
  for (const queue of busyQueues) yield `${queue} never drained`;
}

function* tenantsStayApart({ expected: { owners }, rows, alerts, received, reads }) {
  for (const { key, source_id, tenant_id } of rows)
    if (owners[source_id] !== tenant_id) yield `${key} is ${tenant_id}'s`;
  for (const { id, source_id, tenant } of alerts) if (owners[source_id] !== tenant) yield `alert ${id} is ${tenant}'s`;
  for (const { message, sourceId } of received)
    if (!message.startsWith(`${owners[sourceId]}/`)) yield `${message} is of another tenant's source`;
  for (const { sourceId, isOwner, status } of reads)
    if (!isOwner && status === 200) yield `source ${sourceId} was served to another tenant`;
}

function* oneStoryForEachItem({ stories, storyRecords }) {
  const published = groupBy(storyRecords, ({ item_id }) => item_id);
  const byItem = new Map<number, any>(stories.map((row) => [row.item_id, row]));
  const describe = ({ story_id, copy_of }) => `story ${story_id}, copy of ${copy_of}`;
  for (const row of stories) {
    const first = byItem.get(row.story_id);
    if (first?.story_id !== row.story_id || first?.tenant !== row.tenant)
      yield `item ${row.item_id} has the story ${row.story_id}, which no item of its tenant began`;
    const said = [...new Set((published.get(row.item_id) ?? []).map(describe))];
    if (String(said) !== describe(row)) yield `item ${row.item_id} has ${describe(row)}, and the topic says [${said}]`;
  }
}

function* pagesBecomeArticles({ expected, articles, articleRecords }) {
  const stored = byKey(articles);
  const published = byKey(articleRecords);
  for (const { key, ending } of expected.articles) {
    const [article] = stored.get(key) ?? [];
    if (!article?.text?.endsWith(ending))
      yield `the article of ${key} should end in "${ending}", and is ${article?.text}`;
    else if (published.get(key)?.at(-1).stamp !== article.stamp)
      yield `compaction would keep another article of ${key}`;
    stored.delete(key);
  }
  for (const key of stored.keys()) yield `the page of ${key} should not have been fetched`;
}

function* searchAgrees({ searches, lookUps }) {
  for (const { tenant, words, stored, found } of searches) {
    const [due, given] = [new Set(stored), new Set(found)];
    for (const key of due) if (!given.has(key)) yield `${tenant}'s search for "${words}" misses ${key}`;
    for (const key of given) if (!due.has(key)) yield `${tenant}'s search for "${words}" gives ${key}`;
    if (given.size < found.length) yield `${tenant}'s search for "${words}" gives an item twice`;
  }
  for (const { key, isMissing, round } of lookUps) if (isMissing) yield `a search in round ${round} missed ${key}`;
}

function* flowIsRestored({ rounds, limitSeconds }) {
  for (const [index, { recoverySeconds, arrears, faults }] of rounds.entries()) {
    if (arrears.length > 0) yield `round ${index} (${faults}) never caught up with ${arrears.slice(0, 3)}`;
    else if (index > 0 && recoverySeconds > limitSeconds) yield `round ${index} (${faults}) took ${recoverySeconds} s`;
  }
}

function* servicesCarryOn({ crashes, reads, lookUps }) {
  yield* crashes;
  for (const { status } of [...reads, ...lookUps])
    if (![200, 404, 503].includes(status)) yield `the API answered ${status}`;
}

export const CHECKS = {
  "1. Snapshots become items": snapshotsBecomeItems,
  "Pages become articles": pagesBecomeArticles,
  "2. One row for each item": oneRowForEachItem,
  "3. Every change has its event": everyChangeHasItsEvent,
  "4. One alert for each article": oneAlertForEachArticle,
  "5. Every alert is delivered, under one id": everyAlertIsDelivered,
  "6. Backlog and replays send nothing": onlyNewsIsSent,
  "7. Nothing gets older": nothingGetsOlder,
  "8. Served snapshots are whole": snapshotsAreWhole,
  "9. No record blocks its partition": noRecordBlocks,
  "10. Tenants stay apart": tenantsStayApart,
  "11. One story for each item": oneStoryForEachItem,
  "Search agrees with the table": searchAgrees,
  "The database agrees with the topics": ({ differences }) => differences,
  "Flow is restored in time": flowIsRestored,
  "Services carry on by themselves": servicesCarryOn,
  "Every fault was injected": ({ mishaps }) => mishaps,
};

export const checkNamed = (start: string) => Object.keys(CHECKS).find((name) => name.startsWith(start))!;

/** The violations of each check that has any. */
export function violationsIn(evidence): Record<string, string[]> {
  const results = Object.entries(CHECKS).map(([name, check]) => [name, [...check(evidence)]]);
  return Object.fromEntries(results.filter(([, violations]) => violations.length > 0));
}
