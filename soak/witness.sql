-- A journal of every change to LangGraph's tables. An entry commits or rolls back with its change,
-- so it settles the outcome of an operation whose client lost the connection. It takes no lock that
-- anybody waits for, so it hides no race.
CREATE SCHEMA soak;
GRANT USAGE ON SCHEMA soak TO PUBLIC;

-- Not on the disk that gets filled: the errors should come from the tables under test.
CREATE TABLE soak.journal (
    position bigint GENERATED ALWAYS AS IDENTITY,
    transaction xid8 NOT NULL DEFAULT pg_current_xact_id(),
    began timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL DEFAULT current_setting('application_name'),
    kind text NOT NULL,
    subject text NOT NULL,
    key text[],
    detail jsonb
) TABLESPACE pg_default;
GRANT INSERT ON soak.journal TO PUBLIC;

-- The fields of the model's `Saved`.
CREATE FUNCTION soak.describe(parent text, checkpoint jsonb, metadata jsonb) RETURNS jsonb
RETURN jsonb_build_array(
    parent, extract(epoch FROM (checkpoint ->> 'ts')::timestamptz), metadata -> 'parents' -> '',
    metadata -> 'plan', metadata ? 'user', (metadata -> 'counters_since_delta_snapshot' ? 'log') IS TRUE
);

CREATE FUNCTION soak.note_thread() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    r record;
    key text[];
    detail jsonb;
BEGIN
    IF TG_OP = 'INSERT' THEN r := NEW; ELSE r := OLD; END IF;
    IF TG_TABLE_NAME = 'checkpoints' THEN
        key := ARRAY[r.checkpoint_id, ''];
        detail := soak.describe(r.parent_checkpoint_id, r.checkpoint, r.metadata);
    ELSIF TG_TABLE_NAME = 'checkpoint_blobs' THEN
        key := ARRAY['', r.channel || ' ' || r.version];
    ELSE
        key := ARRAY[r.checkpoint_id, r.task_id || ' ' || r.idx];
    END IF;
    INSERT INTO soak.journal (kind, subject, key, detail)
    VALUES (CASE TG_OP WHEN 'INSERT' THEN 'write' ELSE 'delete' END, r.thread_id,
            ARRAY[TG_TABLE_NAME::text, r.checkpoint_ns] || key, detail);
    RETURN r;
END $$;

-- BEFORE, because an insert that meets a conflict is activity too.
CREATE TRIGGER witness BEFORE INSERT OR DELETE ON checkpoints
    FOR EACH ROW EXECUTE FUNCTION soak.note_thread();
CREATE TRIGGER witness BEFORE INSERT OR DELETE ON checkpoint_blobs
    FOR EACH ROW EXECUTE FUNCTION soak.note_thread();
CREATE TRIGGER witness BEFORE INSERT OR DELETE ON checkpoint_writes
    FOR EACH ROW EXECUTE FUNCTION soak.note_thread();
ALTER TABLE checkpoints ENABLE ALWAYS TRIGGER witness;
ALTER TABLE checkpoint_blobs ENABLE ALWAYS TRIGGER witness;
ALTER TABLE checkpoint_writes ENABLE ALWAYS TRIGGER witness;

-- Each put writes a new value that states the TTL it asked for; `expires_at` is not trusted.
CREATE FUNCTION soak.note_item() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO soak.journal (kind, subject, detail)
    VALUES (CASE WHEN TG_OP = 'DELETE' THEN 'drop'
                 WHEN NEW.value = OLD.value THEN 'refresh' ELSE 'put' END,
            coalesce(NEW.prefix, OLD.prefix) || '/' || coalesce(NEW.key, OLD.key), NEW.value);
    RETURN NULL;
END $$;

CREATE TRIGGER witness AFTER INSERT OR UPDATE OR DELETE ON store
    FOR EACH ROW EXECUTE FUNCTION soak.note_item();

-- The application's own list of its threads, for alsoDelete.
CREATE FUNCTION soak.note_chat() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO soak.journal (kind, subject)
    VALUES (CASE TG_OP WHEN 'INSERT' THEN 'list' ELSE 'unlist' END, coalesce(NEW.id, OLD.id));
    RETURN NULL;
END $$;

CREATE TRIGGER witness AFTER INSERT OR DELETE ON chats
    FOR EACH ROW EXECUTE FUNCTION soak.note_chat();
ALTER TABLE chats ENABLE ALWAYS TRIGGER witness;

-- Returns once a session whose name matches is in a transaction that has written or locked a row.
CREATE FUNCTION soak.await_work(actors text, seconds float) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    WHILE clock_timestamp() < now() + seconds * interval '1 second' LOOP
        PERFORM pg_stat_clear_snapshot();
        PERFORM FROM pg_stat_get_activity(NULL)
        WHERE application_name LIKE actors AND backend_xid IS NOT NULL;
        IF FOUND THEN RETURN true; END IF;
        PERFORM pg_sleep(0.001);
    END LOOP;
    RETURN false;
END $$;
