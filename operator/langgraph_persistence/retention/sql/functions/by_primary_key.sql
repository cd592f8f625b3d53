-- The planner may take a huge thread for a small one, and then read all of it through the index on
-- thread_id to find one row. So each lookup asks for an order that, without sorting, only the primary
-- key has. It says BETWEEN where = would make that order moot.
SET enable_sort = off SET enable_incremental_sort = off
