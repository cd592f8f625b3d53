"""The query that a team would write to see which threads take the space."""

import os

import psycopg

QUERY = """
    SELECT thread_id, sum(size), sum(sum(size)) OVER () FROM (
        SELECT thread_id, pg_column_size(checkpoint) + pg_column_size(metadata) FROM checkpoints
        UNION ALL SELECT thread_id, coalesce(pg_column_size(blob), 0) FROM checkpoint_blobs
        UNION ALL SELECT thread_id, pg_column_size(blob) FROM checkpoint_writes
    ) AS sizes (thread_id, size) GROUP BY 1 ORDER BY 2 DESC LIMIT 10
"""
with psycopg.connect(os.environ["POSTGRES_URI"]) as connection:
    connection.execute("SET work_mem = '64MB'")
    print(*connection.execute(QUERY), sep="\n")
