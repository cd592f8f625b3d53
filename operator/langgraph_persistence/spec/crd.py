"""The CustomResourceDefinition, built from the models so that the two can't disagree."""

from langgraph_persistence.spec.fields import RESOURCE_NAME_PATTERN
from langgraph_persistence.spec.names import GROUP, PLURAL, VERSION
from langgraph_persistence.spec.resource import KIND, Persistence, Spec
from langgraph_persistence.spec.schema import Schema, add_advice, structural
from langgraph_persistence.spec.status import Status

_IS_EXTERNAL = "(has({0}.spec) && has({0}.spec.database) && has({0}.spec.database.external))"
_SCHEMA = (
    f"({_IS_EXTERNAL} && has({{0}}.spec.database.external.schema)"
    " ? {0}.spec.database.external.schema : 'public')"
)


def definition() -> Schema:
    schema = root_schema()
    add_advice(schema["properties"]["spec"])
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{PLURAL}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": KIND,
                "plural": PLURAL,
                "singular": KIND.lower(),
                "shortNames": ["lgpersist"],
            },
            "versions": [
                {
                    "name": VERSION,
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": _columns(),
                    "schema": {"openAPIV3Schema": schema},
                }
            ],
        },
    }


def root_schema() -> Schema:
    spec = {
        "description": Persistence.model_fields["spec"].description,
        **structural(Spec, user_input=True),
        # Server-side apply leaves null behind when it removes a block's last key.
        "nullable": True,
    }
    return {
        "description": Persistence.__doc__,
        "type": "object",
        # A block that is indented too little lands here, and must not be dropped either.
        "x-kubernetes-preserve-unknown-fields": True,
        # At the root, because a transition rule is skipped if either side lacks its field.
        "x-kubernetes-validations": [
            _immutable(_IS_EXTERNAL, ".spec.database", "the choice of managed or external"),
            _immutable(_SCHEMA, ".spec.database.external.schema", "the schema"),
            {
                "rule": f"self.metadata.name.matches('{RESOURCE_NAME_PATTERN}')",
                "message": "metadata.name must be at most 63 lower-case letters, digits and "
                "hyphens, start with a letter and not end with a hyphen",
            },
        ],
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
            "spec": spec,
            "status": {
                **structural(Status, user_input=False),
                "default": {"observedGeneration": -1},
            },
        },
    }


def _immutable(expression: str, path: str, what: str) -> Schema:
    return {
        "rule": f"{expression.format('self')} == {expression.format('oldSelf')}",
        "fieldPath": path,
        "message": f"{what} is immutable; create another resource",
    }


def _columns() -> list[Schema]:
    def condition(kind: str, field: str) -> str:
        return f'.status.conditions[?(@.type=="{kind}")].{field}'

    usual = [
        ("Ready", "string", condition("Ready", "status")),
        ("Reason", "string", condition("Ready", "reason")),
        ("Threads", "string", condition("ThreadsExpiring", "reason")),
        ("Store", "string", condition("StoreExpiring", "reason")),
        ("Last sweep", "date", ".status.lastSweepTime"),
        ("Backlog", "integer", ".status.backlog"),
        ("Age", "date", ".metadata.creationTimestamp"),
    ]
    wide = [
        ("Thread TTL", "number", ".spec.checkpointer.ttl.default_ttl"),
        ("Store TTL", "number", ".spec.store.ttl.default_ttl"),
        ("Message", "string", condition("Ready", "message")),
    ]
    return [
        {"name": name, "type": kind, "jsonPath": path, **priority}
        # The API server would drop `priority: 0`, and a GitOps tool would see that as drift.
        for columns, priority in ((usual, {}), (wide, {"priority": 1}))
        for name, kind, path in columns
    ]
