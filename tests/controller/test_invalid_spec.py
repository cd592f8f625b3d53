"""A resource's status explains a mistake as the command line does."""

import pytest
from pydantic import ValidationError

from langgraph_persistence.controller.reconcile import _describe
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence


def test_a_misspelt_field_gets_a_suggestion_in_the_status(tenant):
    tenant.apply({"checkpointer": {"ttl": {"defualt_ttl": 43200}}})
    assert tenant.condition("Stalled", "InvalidSpec")["message"] == (
        "spec.checkpointer.ttl.defualt_ttl is not a known field; write default_ttl."
        " Correct the resource; until then the previous spec stays in force."
    )


@pytest.mark.parametrize(
    ("value", "shown"),
    [("7d", '"7d"'), ("postgresql://app:secret@db/app", "text that may hold a password")],
)
def test_a_ttl_that_is_not_a_number_gets_advice(value, shown):
    """Without a cluster, because the API server refuses such a value before it is stored."""
    head = {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "agent"}}
    with pytest.raises(ValidationError) as caught:
        Persistence.model_validate(head | {"spec": {"store": {"ttl": {"default_ttl": value}}}})
    assert _describe(caught.value).startswith(
        f"spec.store.ttl.default_ttl is {shown}; give minutes as a number (30 days = 43200). "
    )
