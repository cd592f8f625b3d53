-- How far ahead a write is recorded. One step of a graph is a burst of writes, and those that
-- follow on the same connection within this time need not touch the ledger.
(interval '1 second' / {{leases_a_second}})
