"""The example with rules and history, on real pods."""

import yaml

from devkit import ROOT


def test_example_with_rules_expires_trims_and_deletes_the_applications_rows(new_tenant):
    tenant = new_tenant("rules")
    tenant.apply(yaml.safe_load((ROOT / "examples" / "rules.yaml").read_text()))
    tenant.wait_ready()
    tenant.sql(
        "CREATE TABLE chats (id text PRIMARY KEY); INSERT INTO chats VALUES ('free'), ('paid')"
    )
    threads = {
        "history": {"keepLast": 2, "keepMinutes": 0},
        "alsoDelete": [{"table": "chats", "column": "id"}],
    }
    tenant.edit(checkpointer={"ttl": {"default_ttl": 0.01}}, retention={"threads": threads})
    tenant.deploy_agent()
    tenant.wait_ready()
    for thread in "free?plan=free", "paid?plan=pro", "paid", "assistant-1":
        tenant.chat(thread, "hello")

    tenant.kubectl("annotate", "lgpersist/agent", "langgraph-persistence.dev/sweep-now=1")
    tenant.wait_until(lambda: tenant.status()["threads"]["deletedTotal"], "the sweep")

    assert tenant.status()["threads"]["trimmedTotal"] == 2
    counts = tenant.sql("SELECT thread_id, count(*) FROM checkpoints GROUP BY 1 ORDER BY 1")
    assert (counts, tenant.sql("TABLE chats")) == (["assistant-1|2", "paid|2"], ["paid"])
    assert tenant.chat("paid", "hello").startswith("This is turn 3.")
    assert 'the rule "paid"' in tenant.run_job("show", "thread", "show", "paid")
