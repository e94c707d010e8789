-- A writer reserves its revisions' numbers, writes them beside the other writers, and takes its turn only to commit.
-- So numbers still commit in order, and change_counter holds the last that did.

-- The last number reserved. A sequence, since the next writer must see it before this one commits.
CREATE SEQUENCE reserved_changes;

CREATE FUNCTION next_change_number() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN greatest(pg_sequence_last_value('reserved_changes'), (SELECT last_seq FROM change_counter)) + 1;
END $$;

-- A writer's place in line is an advisory lock named after its first number. The prefix is "fr" in the top two bytes.
CREATE FUNCTION place_in_line(first_seq bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN x'6672000000000000'::bigint + first_seq;

-- Later writers wait for this one from here on, so it must not wait for them: it first locks the rows that it may share
-- with them, which are its sources' progress. That also keeps each source's numbers in the order of its writes.
CREATE FUNCTION reserve_changes(wanted bigint, source_ids bigint[], OUT first_seq bigint, OUT reserved_at timestamptz)
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO source_progress (source_id, live_items) SELECT DISTINCT id, 0 FROM unnest(source_ids) id ORDER BY id
  ON CONFLICT (source_id) DO UPDATE SET live_items = 0 WHERE false;
  LOOP
    first_seq := next_change_number();
    BEGIN
      -- Only the holder of the next place may move the sequence, so no two ranges overlap.
      IF pg_try_advisory_xact_lock(place_in_line(first_seq)) THEN
        IF first_seq = next_change_number() THEN
          reserved_at := clock_timestamp();
          PERFORM setval('reserved_changes', first_seq + wanted - 1);
          RETURN;
        END IF;
      END IF;
      -- Leaving the block by an error gives back a place that came too late.
      RAISE lock_not_available;
    EXCEPTION WHEN lock_not_available THEN
      PERFORM pg_sleep(0.001);
    END;
  END LOOP;
END $$;

-- Waits until every writer with lower numbers has committed or failed. One that failed leaves a gap.
CREATE FUNCTION commit_changes(first_seq bigint, wanted bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  committed bigint := (SELECT last_seq FROM change_counter);
BEGIN
  IF committed < first_seq - 1 THEN
    PERFORM pg_advisory_xact_lock_shared(place)
    FROM (SELECT classid::bigint << 32 | objid::bigint AS place FROM pg_locks
          WHERE locktype = 'advisory' AND objsubid = 1 AND mode = 'ExclusiveLock' AND granted
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) OFFSET 0) held
    WHERE place > place_in_line(committed) AND place < place_in_line(first_seq);
  END IF;
  UPDATE change_counter SET last_seq = first_seq + wanted - 1 WHERE last_seq < first_seq;
  IF NOT FOUND THEN
    RAISE serialization_failure USING MESSAGE = 'the change counter has been moved past the reserved numbers';
  END IF;
END $$;
