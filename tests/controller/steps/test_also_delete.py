"""`alsoDelete` through the resource, and what the status and the metrics say about it."""

import psycopg

from tests.controller import application
from tests.controller.steps.test_sweepers import expiring


def test_missing_table_and_index_are_named_until_they_are_there(tenant, operator):
    tenant.run_jobs()
    application.talk(tenant.uri, "earlier")
    tables = {"threads": {"alsoDelete": [{"table": "chats", "column": "id"}]}}
    tenant.external(checkpointer=expiring(), store=None, retention=tables)
    tenant.ready()
    assert (
        "no table public.chats"
        in tenant.condition("ThreadsExpiring", "AlsoDeleteBlocked")["message"]
    )
    labels = f'name="agent",namespace="{tenant.namespace}",reason="AlsoDeleteBlocked"'
    assert operator.metric(f'lgpersist_condition{{{labels},status="False",type="ThreadsExpiring"}}')

    application.talk(tenant.uri, "due")
    tenant.sweep("threads")
    assert "AlsoDeleteBlocked" in tenant.condition("ThreadsExpiring", "SweepFailed")["message"]
    assert application.threads(tenant.uri) == {"earlier", "due"}

    with psycopg.connect(tenant.uri, autocommit=True) as connection:
        connection.execute("CREATE TABLE chats AS SELECT DISTINCT thread_id AS id FROM checkpoints")
        tenant.sweep("threads")
        assert "CREATE INDEX" in tenant.condition("ThreadsExpiring", "MissingIndex")["message"]
        assert connection.execute("TABLE chats").fetchall() == [("earlier",)]
        connection.execute("CREATE INDEX ON chats (id)")
    tenant.sweep("threads")
    tenant.condition("ThreadsExpiring", "Swept")
