"""The text of docs/reference.md: every field of the CRD, one table for each block."""

from collections.abc import Iterator

from langgraph_persistence.spec import crd
from langgraph_persistence.spec.schema import Schema

INTRODUCTION = """\
<!-- Generated from the models by `make generate`. -->

# Resource reference

```yaml
apiVersion: langgraph-persistence.dev/v1alpha1
kind: LangGraphPersistence
metadata:
  name: agent
spec:
  checkpointer:
    ttl: {strategy: delete, sweep_interval_minutes: 60, default_ttl: 43200}
  store:
    ttl: {refresh_on_read: true, sweep_interval_minutes: 120, default_ttl: 10080}
```

The short name is `lgpersist`, and `kubectl explain lgpersist.spec` prints the descriptions below.

- The name must be one that a Service could have, up to 63 characters.
- The two `ttl` blocks are spelt as in `langgraph.json`. Everything else is camelCase.
- `null` means omitted. Server-side apply turns a block into `null` when it removes its last key.
- A bad value is refused at apply. An unknown key is stored, and the resource
  [stalls](status.md#stalled) and names it.

## Annotations and labels

All have the prefix `langgraph-persistence.dev/`.

| Name | On | Effect |
|---|---|---|
| `sweep-now` (annotation) | the resource | Each new value runs the configured sweeps once, \
as soon as the policy is in force and sweeps are not suspended. |
| `take-over` (annotation) | the resource | Each new value, other than `false`, lets the next \
installation replace another owner's policy. |
| `uses` (label) | a Deployment or StatefulSet | Names the resource. The workload restarts once \
when `default_ttl`, `refresh_on_read` or `omit_expired` of the store changes. |
| `store-settings` (label) | such a workload | Set by the operator, to record which settings its \
pods have. |

## Children

For a resource named `agent`. A name that would be too long is shortened with a hash.

| Kind | Name | When |
|---|---|---|
| ConfigMap | `agent-ttl` | Always. `LANGGRAPH_STORE` holds the store's settings as JSON. |
| Job | `agent-policy-…` | For each generation, changed connection Secret and operator image. |
| Job | `agent-image-check-…` | Before a managed database changes to another `image`. |
| CronJob | `agent-sweep-threads` | With `checkpointer.ttl`, `history` or `rules`. |
| CronJob | `agent-sweep-store` | With `store.ttl.sweep_interval_minutes`. |
| StatefulSet, Service, NetworkPolicy | `agent-postgres` | Managed. |
| PersistentVolumeClaim | `agent-data` | Managed. It outlives the resource. |
| Secret | `agent-app` | Managed. It outlives the resource. Keys: `uri`, `host`, `port`, `dbname`, \
`username`, `password`. A new `password` restarts the database, which takes it. |

Edits to a child's spec or data are undone, [more slowly](install.md#shared-clusters) if they keep
coming back. Added labels and annotations stay. A sweep interval is rounded down to a divisor of the
hour or the day: 90 minutes runs hourly, and a week runs daily.
"""


def page() -> str:
    fields = crd.root_schema()["properties"]
    seen: list[tuple[Schema, str]] = []
    tables = [text for name in ("spec", "status") for text in _tables(fields[name], name, seen)]
    return "\n".join([INTRODUCTION, *tables])


def _tables(block: Schema, path: str, seen: list[tuple[Schema, str]]) -> Iterator[str]:
    """A block that occurs twice is listed once."""
    seen.append((block["properties"], path))
    rows: list[str] = []
    below: list[str] = []
    for name, field in block["properties"].items():
        inner, kind = field.get("items", field), _type(field)
        if "properties" in inner:
            where = next((at for known, at in seen if known == inner["properties"]), None)
            if where is None:
                below += _tables(inner, where := f"{path}.{name}", seen)
            kind = f"[{kind}](#{where.replace('.', '').lower()})"
        required = " Required." if name in block.get("required", []) and "spec" in path else ""
        rows.append(f"| `{name}` | {kind} | {field['description']}{required} |\n")
    heading = "###" if "." in path else "##"
    yield f"{heading} `{path}`\n\n| Field | Type | Meaning |\n|---|---|---|\n{''.join(rows)}"
    yield from below


def _type(field: Schema) -> str:
    choices = field.get("pattern", "").removeprefix("^(").removesuffix(")$").split("|")
    if all(choice.replace("-", "_").isidentifier() for choice in choices):
        return ", ".join(f"`{choice}`" for choice in choices)
    if "items" in field:
        return "list"
    if "additionalProperties" in field:
        return "map"
    if "type" not in field:
        return "integer or string"
    if "maximum" in field:
        least = "above" if field.get("exclusiveMinimum") else "from"
        return f"{field['type']} {least} {field['minimum']}, up to {field['maximum']:,}"
    return "time" if field.get("format") == "date-time" else str(field["type"])
