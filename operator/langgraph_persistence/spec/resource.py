"""The `LangGraphPersistence` resource, as a user writes it and as the API server returns it."""

from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal

from pydantic import AwareDatetime, ConfigDict, Field

from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.database import Database
from langgraph_persistence.spec.fields import RESOURCE_NAME_PATTERN, NamespaceName
from langgraph_persistence.spec.pods import Amounts, PodSettings, Resources
from langgraph_persistence.spec.policy import DEFAULT_TIME_BUDGET_SECONDS, Policy, Revision, Rules
from langgraph_persistence.spec.reports import Target

API_VERSION: Final = "langgraph-persistence.dev/v1alpha1"
KIND: Final = "LangGraphPersistence"


class Sweeper(PodSettings):
    resources: Resources = Resources(
        requests=Amounts(cpu="50m", memory="96Mi"), limits=Amounts(memory="512Mi")
    )
    """The container's resources."""
    time_budget_seconds: Annotated[int, Field(strict=True, gt=0, le=86_400)] = (
        DEFAULT_TIME_BUDGET_SECONDS
    )
    """How long one sweep may work. What is left waits for the next sweep."""


class Spec(Rules):
    database: Database = Database()
    """The database: `managed` or `external`. The choice is immutable."""
    sweeper: Sweeper = Sweeper()
    """The pods that sweep and that install the policy."""

    def sweep_interval(self, target: Target) -> int | None:
        """Minutes between sweeps, or None if the target is not swept."""
        ttl = self.thread_ttl if target == "threads" else self.store.ttl
        return ttl.sweep_interval_minutes if ttl else None


class Metadata(CamelBlock):
    """The defaults stand in for what the API server fills in, so that a file can be rendered."""

    model_config = ConfigDict(extra="ignore")

    name: Annotated[str, Field(pattern=RESOURCE_NAME_PATTERN)]
    namespace: NamespaceName = "default"
    uid: str = ""
    generation: int = 1
    creation_timestamp: AwareDatetime = datetime.fromtimestamp(0, UTC)
    annotations: dict[str, str] = {}


class Persistence(CamelBlock):
    """A PostgreSQL database for a LangGraph application, and the expiry of its data."""

    api_version: Literal["langgraph-persistence.dev/v1alpha1"]
    kind: Literal["LangGraphPersistence"]
    metadata: Metadata
    spec: Spec = Spec()
    """The database, and when its threads and store items expire."""
    status: dict[str, Any] = {}
    """Left unparsed: a status that another version wrote must not make the spec invalid."""

    @property
    def policy(self) -> Policy:
        meta = self.metadata
        return Policy(
            rules=Rules(
                **{
                    field.alias or name: getattr(self.spec, name)
                    for name, field in Rules.model_fields.items()
                }
            ),
            revision=Revision(
                owner=f"{meta.namespace}/{meta.name}",
                created=meta.creation_timestamp,
                generation=meta.generation,
            ),
        )
