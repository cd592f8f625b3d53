-- The clock, in units of one lease.
(
    pg_catalog.date_part('epoch', pg_catalog.clock_timestamp())
    OPERATOR(pg_catalog.*) {{leases_a_second}}::pg_catalog.float8
)::pg_catalog.int8::pg_catalog.text
