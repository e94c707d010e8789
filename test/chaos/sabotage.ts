// Bugs to plant in a run's database, which show that the checks can fail.

const trigger = (event, table, statement) => `
  CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${statement}; RETURN NEW; END $$;
  CREATE TRIGGER sabotage BEFORE ${event} ON ${table} FOR EACH ROW EXECUTE FUNCTION sabotage()`;

export const SABOTAGE = {
  /** The relay steps over a change now and then. Breaks guarantee 3. */
  outbox: trigger("UPDATE", "relay", "NEW.published_seq := NEW.published_seq + (NEW.published_seq % 5 = 0)::int"),
  /** An article's copy in a second feed is not held back. Breaks guarantee 4. */
  duplicates: trigger("INSERT", "alerts", "NEW.held_reason := NULL"),
  /** A retry gets a new id. Breaks guarantee 5, once the receiver has failed or hung. */
  "message-ids": trigger("UPDATE", "deliveries", "NEW.message_id := gen_random_uuid()"),
};
