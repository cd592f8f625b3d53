"""Tables at which a dump or a restore waits halfway, for as long as a test needs."""

# Tables are dumped in the order of their names. `ballast` is more than one part of an upload, and
# `tail` is more than a pipe holds. A restore has no client address, and sleeps at `gate`.
TABLES = """
CREATE TABLE ballast AS SELECT sha512(int4send(n)) FROM generate_series(1, 200000) n;
CREATE TABLE tail AS TABLE ballast LIMIT 20000;
CREATE FUNCTION wait() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_sleep(600) WHERE inet_client_addr() IS NULL;
    RETURN true;
EXCEPTION WHEN query_canceled THEN RETURN true;
END $$;
CREATE TABLE gate (toasted text STORAGE EXTERNAL CHECK (wait()));
INSERT INTO gate VALUES (repeat('x', 10000));
"""
HOLD_DUMPS = "REINDEX TABLE gate"
"""Until its transaction ends. pg_dump gets its lock on the table, and waits to read the value."""
HELD_DUMPS = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
SLEEPERS = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
WAKE_SLEEPERS = f"SELECT pg_cancel_backend(pid) FROM ({SLEEPERS}) AS sleepers"
