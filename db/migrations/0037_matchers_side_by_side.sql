-- Matchers read, judge and write a tenant's alerts side by side, and take turns only to commit. Each commit records the
-- keys of what it changed, so that the next can tell which of its verdicts rest on something that is no longer so.

-- A tenant's latest commits, numbered without gaps. Null keys stand for every key.
CREATE TABLE alert_commits (
  tenant_id text COLLATE "C" NOT NULL,
  number bigint NOT NULL,
  keys integer[],
  PRIMARY KEY (tenant_id, number)
);

-- Hashes do not compress.
ALTER TABLE alert_commits ALTER keys SET STORAGE EXTERNAL;

-- A new or an amended alert. A cluster is some changes whose verdicts stand or fall together. The alert is yet to be sent
-- to channel_ids, or to every channel if that is null.
CREATE TYPE judged_alert AS (
  id bigint, cluster bigint, item_id bigint, revision integer, source_id bigint, is_edit boolean, link_key text,
  matches jsonb, held_reason text, same_as_item_id bigint, withheld jsonb, signature bigint[], channel_ids integer[]
);

CREATE FUNCTION last_alert_commit(tenant text) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN coalesce((SELECT number FROM alert_commits WHERE tenant_id = tenant ORDER BY number DESC LIMIT 1), 0);
END $$;

-- The caller must have the tenant's turn, or have shut the matchers out.
CREATE FUNCTION record_alert_commit(tenant text, changed_keys integer[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  next bigint := last_alert_commit(tenant) + 1;
BEGIN
  INSERT INTO alert_commits VALUES (tenant, next, changed_keys);
  DELETE FROM alert_commits WHERE tenant_id = tenant AND number = next - 256;
END $$;

-- The clusters that have two keys which were changed by the commits above `seen`, or all if those keys are not known.
-- IS TRUE has the subquery hashed, whatever the planner guesses of the arrays' sizes.
CREATE FUNCTION overtaken_clusters(tenant text, seen bigint, latest bigint, clusters bigint[], read_keys bigint[])
RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF latest = seen THEN
    RETURN '{}';
  END IF;
  IF latest - seen <> (SELECT count(keys) FROM alert_commits WHERE tenant_id = tenant AND number > seen AND number <= latest) THEN
    RETURN ARRAY(SELECT DISTINCT unnest(clusters));
  END IF;
  RETURN ARRAY(
    SELECT cluster FROM (SELECT unnest(clusters) AS cluster, unnest(read_keys) AS key) own
    WHERE (key IN (SELECT unnest(keys) FROM alert_commits WHERE tenant_id = tenant AND number > seen AND number <= latest)) IS TRUE
    GROUP BY cluster HAVING count(*) > 1);
END $$;

-- With the tenant in its upper half, so that other tenants' alerts on the same text do not crowd a key.
CREATE FUNCTION signature_key(tenant text, key bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (hashtext(tenant)::bigint << 32) + key;

CREATE FUNCTION sign_alerts(tenant text, given judged_alert[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO alert_signatures (key, alert_id)
  SELECT signature_key(tenant, unnest(signature)), id FROM unnest(given) ON CONFLICT DO NOTHING;
END $$;

-- The channels of a rule, or those that it had when it was removed.
CREATE FUNCTION route_of(rule bigint) RETURNS TABLE (channel_ids integer[]) LANGUAGE sql STABLE AS $$
  SELECT channel_ids FROM rules WHERE id = rule UNION ALL SELECT channel_ids FROM removed_rules WHERE id = rule LIMIT 1
$$;

-- Those rules among an alert's matches that send to the channel.
CREATE FUNCTION routed_rules(matches jsonb, channel integer) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
  SELECT rule_id FROM jsonb_to_recordset(matches) AS match (rule_id bigint), route_of(rule_id)
  WHERE channel_ids = '{}' OR channel = ANY(channel_ids)
$$;

-- Queues each alert, which must be stored, once for each of its channels, with the rules that send it there. A delivery
-- that is still waiting takes on rules that the alert has gained, and falls due again in case one breaks quiet hours.
CREATE FUNCTION queue_alert_deliveries(tenant text, given judged_alert[]) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
DECLARE
  -- The lock keeps a channel from being removed between this read and the foreign key's check.
  channels integer[] := ARRAY(SELECT id FROM channels WHERE tenant_id = tenant FOR KEY SHARE);
BEGIN
  INSERT INTO deliveries AS d (alert_id, tenant_id, channel_id, due_at, rule_ids)
  SELECT a.id, tenant, channel, now(), ARRAY(SELECT * FROM routed_rules(a.matches, channel))
  FROM unnest(given) a, unnest(channels) channel WHERE a.channel_ids IS NULL OR channel = ANY(a.channel_ids)
  ORDER BY a.id, channel
  ON CONFLICT (alert_id, channel_id) DO UPDATE
    SET rule_ids = d.rule_ids || excluded.rule_ids, due_at = least(d.due_at, now()), is_gathered = false
    WHERE d.status = 'pending' AND d.digest_id IS NULL AND NOT d.rule_ids @> excluded.rule_ids;
END $$;

-- Queues alerts for publishing, even those that are being published at this moment.
CREATE FUNCTION publish_alerts_again(ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO alert_outbox AS o SELECT unnest(ids) ORDER BY 1
  ON CONFLICT (alert_id) DO UPDATE SET amendments = o.amendments + 1;
END $$;

-- Gives those that it stored, with their ids. They must be in the order of their changes, so that two matchers which have
-- the same changes cannot each wait for the other.
CREATE FUNCTION add_alerts(tenant text, given judged_alert[]) RETURNS judged_alert[] LANGUAGE plpgsql AS $$
DECLARE
  added judged_alert[];
BEGIN
  WITH numbered AS (
    SELECT nextval('alerts_id_seq') AS id, cluster, item_id, revision, source_id, is_edit, link_key, matches, held_reason,
           same_as_item_id, withheld, signature, channel_ids
    FROM unnest(given)
  ), stored AS (
    INSERT INTO alerts (id, tenant_id, item_id, revision, source_id, is_edit, link_key, matches, held_reason, same_as_item_id, withheld)
    OVERRIDING SYSTEM VALUE
    SELECT id, tenant, item_id, revision, source_id, is_edit, link_key, matches, held_reason, same_as_item_id, withheld
    FROM numbered ON CONFLICT (item_id, revision) DO NOTHING RETURNING id, held_reason
  ), queued AS (INSERT INTO alert_outbox SELECT id FROM stored WHERE held_reason IS NULL)
  SELECT array_agg(numbered::judged_alert) INTO added FROM numbered WHERE (id IN (SELECT id FROM stored)) IS TRUE;
  PERFORM sign_alerts(tenant, added), queue_alert_deliveries(tenant, added);
  RETURN added;
END $$;

CREATE FUNCTION amend_alert(tenant text, given judged_alert) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  is_news boolean;
BEGIN
  UPDATE alerts a
  SET (matches, held_reason, same_as_item_id, withheld) = (given.matches, given.held_reason, given.same_as_item_id, given.withheld)
  FROM (SELECT amended_seq FROM alerts WHERE id = given.id) was WHERE a.id = given.id
  RETURNING a.held_reason IS NULL AND a.amended_seq IS DISTINCT FROM was.amended_seq INTO is_news;
  -- It may have been erased.
  IF FOUND THEN
    PERFORM publish_alerts_again(ARRAY[given.id]) WHERE is_news;
    PERFORM sign_alerts(tenant, ARRAY[given]), queue_alert_deliveries(tenant, ARRAY[given]);
  END IF;
END $$;

-- Stores what a matcher decided when commit `seen` was the latest, and gives the clusters that it must judge again, of which
-- nothing is stored. It is one statement, so that nobody waits on a matcher's link to the database.
-- A session keeps these plans, and the tables may have been tiny when it made them.
CREATE FUNCTION save_verdicts(
  tenant text, seen bigint, source_ids bigint[], verdicts json, read_by bigint[], read_keys bigint[],
  changed_by bigint[], changed_keys bigint[], live_item_ids bigint[]
) RETURNS bigint[] LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  given judged_alert[] := ARRAY(SELECT a FROM json_populate_recordset(NULL::judged_alert, verdicts) a);
  added judged_alert[];
  checked bigint;
  lost bigint[];
  lost_late bigint[];
  kept_keys integer[];
BEGIN
  PERFORM pg_advisory_xact_lock_shared(728314510, hashtext(tenant));
  -- The lock makes the sources' erasure wait.
  IF cardinality(source_ids) > (SELECT count(*) FROM (
    SELECT FROM sources WHERE id = ANY(source_ids) AND state IN ('active', 'paused') ORDER BY id FOR KEY SHARE) there) THEN
    RETURN ARRAY(SELECT DISTINCT unnest(read_by));
  END IF;
  checked := last_alert_commit(tenant);
  lost := overtaken_clusters(tenant, seen, checked, read_by, read_keys);
  added := add_alerts(tenant, ARRAY(SELECT a FROM unnest(given) a WHERE id IS NULL AND cluster NOT IN (SELECT unnest(lost))));

  -- The tenant's turn lasts from here to the commit.
  PERFORM pg_advisory_xact_lock(728314511, hashtext(tenant));
  lost_late := overtaken_clusters(tenant, checked, last_alert_commit(tenant), read_by, read_keys);
  IF lost_late <> '{}' THEN
    DELETE FROM alerts WHERE id = ANY(ARRAY(SELECT id FROM unnest(added) WHERE (cluster IN (SELECT unnest(lost_late))) IS TRUE));
    lost := lost || lost_late;
  END IF;
  -- An amendment could not be taken back as an addition can. The order is that in which the publisher locks the outbox.
  PERFORM amend_alert(tenant, a) FROM unnest(given) a WHERE id IS NOT NULL AND cluster NOT IN (SELECT unnest(lost)) ORDER BY id;
  -- These items are back, or have a live copy, so what was not sent while they were withdrawn is news after all.
  UPDATE deliveries SET status = 'pending', due_at = now(), digest_id = NULL, last_error = NULL
  WHERE status = 'skipped' AND alert_id = ANY(ARRAY(SELECT id FROM alerts WHERE item_id = ANY(live_item_ids)));
  kept_keys := CASE WHEN lost = '{}' THEN changed_keys ELSE ARRAY(
    SELECT key FROM (SELECT unnest(changed_by) AS cluster, unnest(changed_keys) AS key) own
    WHERE cluster NOT IN (SELECT unnest(lost))) END;
  PERFORM record_alert_commit(tenant, kept_keys) WHERE kept_keys <> '{}';
  RETURN lost;
END $$;
