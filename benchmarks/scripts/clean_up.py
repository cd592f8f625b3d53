"""The script that a team would write: deletes the threads that have been idle for so many days."""

import os
import sys
import time

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver

# A version 6 UUID begins with 60 bits of 100 ns since 1582.
ticks = f"{int((time.time() - int(sys.argv[1]) * 86400) * 1e7) + 122192928000000000:015x}"
with psycopg.connect(os.environ["POSTGRES_URI"], autocommit=True) as connection:
    query = "SELECT thread_id FROM checkpoints GROUP BY 1 HAVING max(checkpoint_id) < %s"
    due = connection.execute(query, [f"{ticks[:8]}-{ticks[8:12]}-6{ticks[12:]}"])
    PostgresSaver(connection).prune([row[0] for row in due], strategy="delete")  # type: ignore[arg-type]
