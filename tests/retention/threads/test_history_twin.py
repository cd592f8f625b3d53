"""Trimming on generated graphs, against a twin of the thread that keeps every row."""

import os

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.retention.graphs import thread
from tests.retention.harness import Oracle
from tests.retention.threads.generated import build, edit, graphs, steps, take_turn, values

THREAD = thread("t")


class Twin(Oracle):
    def catch_up(self):
        """Takes the rows that the thread has gained, and loses none."""
        self.sql(
            "INSERT INTO checkpoints TABLE public.checkpoints ON CONFLICT DO NOTHING;"
            "INSERT INTO checkpoint_blobs TABLE public.checkpoint_blobs ON CONFLICT DO NOTHING;"
            "INSERT INTO checkpoint_writes TABLE public.checkpoint_writes "
            "ON CONFLICT ON CONSTRAINT checkpoint_writes_pkey DO UPDATE SET blob = excluded.blob"
        )


def undone(graph, action):
    with graph.checkpointer.conn.transaction(force_rollback=True):
        return action(graph)


def reading(state):
    """All of a state but the link to its parent, which the oldest kept checkpoint loses."""
    if state is None or isinstance(state, dict):
        return state
    tasks = [(t.id, t.name, t.result, t.interrupts, reading(t.state)) for t in state.tasks]
    return state.values, state.next, state.interrupts, state.metadata, state.created_at, tasks


def checkpoints(app):
    """For each namespace, its ids from the newest to the oldest."""
    query = "SELECT checkpoint_ns, array_agg(checkpoint_id ORDER BY checkpoint_id DESC)"
    return dict(app.sql(f"{query} FROM checkpoints GROUP BY 1"))


def with_delta_ancestors(twin, namespace, ids):
    """Those, and each one's ancestors back to a run's snapshot of its DeltaChannel."""
    rows = twin.sql(
        "SELECT checkpoint_id, parent_checkpoint_id, checkpoint -> 'channel_values' ? 'log' "
        "AND metadata ->> 'source' = 'loop' FROM checkpoints WHERE checkpoint_ns = %s",
        namespace,
    )
    parents = {id_: parent for id_, parent, has_snapshot in rows if not has_snapshot}
    needed = set()
    for id_ in ids:
        while id_ and id_ not in needed:
            needed.add(id_)
            id_ = parents.get(id_)
    return needed


def assert_nothing_else_is_left(app, twin, keep_last, has_delta):
    kept, ever = checkpoints(app), checkpoints(twin)
    newest = ever[""][:keep_last]
    if has_delta:
        assert set(kept[""]) <= with_delta_ancestors(twin, "", newest)
    else:
        assert kept[""] == newest
    removed = set(ever[""]) - set(kept[""])
    for namespace, ids in kept.items():
        if ":" in namespace:
            query = "SELECT metadata -> 'parents' ->> '' FROM checkpoints WHERE checkpoint_id = %s"
            assert app.value(query, ids[0]) not in removed
        elif namespace:
            # Its memory as it is, and as it was at each root checkpoint.
            before = [next((i for i in ever[namespace] if i < root), None) for root in kept[""]]
            needed = [*ever[namespace][:keep_last], *before]
            assert set(ids) <= with_delta_ancestors(twin, namespace, needed)
    assert not app.sql(
        "SELECT checkpoint_ns, channel, version FROM checkpoint_blobs EXCEPT SELECT checkpoint_ns, "
        "key, value FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions')"
    )
    assert not removed & {id_ for [id_] in app.sql("SELECT checkpoint_id FROM checkpoint_writes")}


def test_kept_checkpoints_read_and_fork_as_in_the_twin_and_nothing_else_is_left(app, retention):
    twin = Twin(app)

    def trim_and_compare(graph, untrimmed, keep_last, has_delta):
        twin.catch_up()
        assert retention.sweep().failed == 0
        assert set(checkpoints(twin)[""][:keep_last]) <= set(checkpoints(app)[""])
        assert_nothing_else_is_left(app, twin, keep_last, has_delta)
        for kept in checkpoints(app)[""]:
            config = thread("t", checkpoint_ns="", checkpoint_id=kept)
            for action in (
                lambda g, at=config: reading(g.get_state(at, subgraphs=True)),
                lambda g, at=config: values(g.invoke(None, at, durability="sync")),
                lambda g, at=config: values(g.invoke({"log": ["fork"]}, at, durability="sync")),
            ):
                assert undone(graph, action) == undone(untrimmed, action)
        assert undone(graph, lambda g: take_turn(g, THREAD)) == undone(
            untrimmed, lambda g: take_turn(g, THREAD)
        )

    @settings(
        max_examples=int(os.environ.get("EXAMPLES", "50")),
        derandomize=True,
        phases=[Phase.generate],
        deadline=None,
        suppress_health_check=HealthCheck,
    )
    @given(graphs, st.lists(steps, min_size=2, max_size=7), st.sampled_from([1, 2, 3, 5]))
    def check(shape, history, keep_last):
        for each in app, twin:
            each.saver.delete_thread("t")
        retention.apply(for_threads={"history": {"keepLast": keep_last, "keepMinutes": 0}})
        graph, untrimmed = build(app.saver, **shape), build(twin.saver, **shape)
        has_delta = shape["snapshot_frequency"] and not shape["functional"]
        take_turn(graph, THREAD)
        for step, durability in history:
            if step == "update":
                edit(graph, THREAD)
            elif step == "fork":
                past = list(graph.get_state_history(THREAD))
                graph.invoke({"log": ["fork"]}, past[len(past) // 2].config, durability=durability)
            else:
                if step == "sweep":
                    trim_and_compare(graph, untrimmed, keep_last, has_delta)
                take_turn(graph, THREAD, durability)
        trim_and_compare(graph, untrimmed, keep_last, has_delta)

    check()
