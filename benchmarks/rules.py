"""What rules and `alsoDelete` add to a sweep."""

from statistics import median

from benchmarks import data, threads
from benchmarks.lab import Lab, connect, lgpersist

METADATA = {"plan": "free", "user_id": "u-1234", "tenant": "shop"}
_MATCHES = [
    *({"metadata": {"plan": [f"plan-{n}", f"legacy-{n}"]}} for n in range(10)),
    *({"metadata": {"tenant": "shop", "region": f"region-{n}"}} for n in range(4)),
    *({"idPrefix": f"prefix-{n}-"} for n in range(5)),
    {"interrupted": True},
]
RULES = [
    {"name": f"rule-{number}", "match": match, "ttlMinutes": 525_600}
    for number, match in enumerate(_MATCHES)
]
"""A thread with `METADATA` matches none, so it is tried against all."""


def run(lab: Lab, count: int, rounds: int) -> None:
    data.fill_threads(lab.uri, count, "plain", data.TURNS, **METADATA)
    with connect(lab.uri) as connection:
        connection.execute("CREATE TABLE chats (id text PRIMARY KEY, title text)")
        connection.execute("INSERT INTO chats SELECT DISTINCT thread_id, 'Hello' FROM checkpoints")
    more = {"rules": RULES, "alsoDelete": [{"table": "chats", "column": "id"}]}
    print(f"\n{count:,} threads, with neither and with 20 rules and an alsoDelete table")
    for percent in 0, 30:
        seconds, deleted = [], set()
        for settings in {}, more:
            spec = threads.spec("delete", percent)
            spec["retention"]["threads"] |= settings
            threads.switch_policy(lab, spec)
            reports = []
            for _ in range(rounds):
                with lab.copy() as uri:
                    reports.append(lgpersist("sweep", "threads", "--json", uri=uri).report)
            seconds.append(median(report["seconds"] for report in reports))
            deleted |= {report["deleted"] for report in reports}
        [same] = deleted
        times = f"{seconds[0]:8.3f} s{seconds[1]:8.3f} s{seconds[1] / seconds[0]:7.2f}x"
        print(f"  {f'{same:,} due':<28}{times}", flush=True)
