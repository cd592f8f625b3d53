"""What a user may say about the size and the place of our pods.

These mirror a subset of the pod spec. Each field is listed, not passed through, so that a typo is
named, and so that nothing here can refer to another namespace, as pod affinity could.
"""

from typing import Annotated, Literal

from pydantic import Field

from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.fields import Bytes, Cores, ObjectName, Text, TextMap


class Amounts(CamelBlock):
    cpu: Cores | None = None
    """Cores, such as `500m` or `2`."""
    memory: Bytes | None = None
    """Memory, such as `512Mi`."""
    ephemeral_storage: Bytes | None = Field(None, alias="ephemeral-storage")
    """Local scratch space, such as `1Gi`."""


class Resources(CamelBlock):
    requests: Amounts = Amounts()
    """What the scheduler reserves."""
    limits: Amounts = Amounts()
    """What the container may not exceed."""


class Toleration(CamelBlock):
    key: Text | None = None
    """The taint's key. If omitted, with `Exists`, all taints match."""
    operator: Literal["Equal", "Exists"] | None = None
    """How `value` is compared. If omitted, `Equal`."""
    value: Text | None = None
    """The taint's value."""
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = None
    """The taint's effect. If omitted, all effects match."""
    toleration_seconds: Annotated[int, Field(strict=True, ge=0, le=2**31 - 1)] | None = None
    """How long a `NoExecute` taint is tolerated."""


class NodeRequirement(CamelBlock):
    key: Text
    """A node label."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
    """How the label relates to `values`."""
    values: list[Text] | None = None
    """The values to compare with."""


class NodeTerm(CamelBlock):
    match_expressions: list[NodeRequirement]
    """Requirements that must all hold."""


class RequiredNodes(CamelBlock):
    node_selector_terms: list[NodeTerm]
    """Terms of which one must hold."""


class PreferredNodes(CamelBlock):
    weight: Annotated[int, Field(strict=True, ge=1, le=100)]
    """How much this preference counts."""
    preference: NodeTerm
    """The preferred nodes."""


class NodeAffinity(CamelBlock):
    required_during_scheduling_ignored_during_execution: RequiredNodes | None = None
    """Nodes on which the pod may run."""
    preferred_during_scheduling_ignored_during_execution: list[PreferredNodes] | None = None
    """Nodes that the scheduler tries first."""


class Affinity(CamelBlock):
    node_affinity: NodeAffinity | None = None
    """As in a pod spec, with `matchExpressions`."""


class Scheduling(CamelBlock):
    node_selector: TextMap | None = None
    """Labels that the node must have."""
    tolerations: list[Toleration] | None = None
    """As in a pod spec."""
    affinity: Affinity | None = None
    """Node affinity. Pod affinity is not offered, because it can select other namespaces."""
    priority_class_name: ObjectName | None = None
    """The pod's PriorityClass."""


Id = Annotated[int, Field(strict=True, ge=0, le=2**31 - 1)]


class SecurityContext(CamelBlock):
    run_as_user: Annotated[int, Field(strict=True, ge=1, le=2**31 - 1)] | None = None
    """The user id. If omitted, the cluster's choice where it assigns ids, or else 999 for the
    database and the image's user for Jobs. A volume's data stays with the user who made it."""
    run_as_group: Id | None = None
    """The group id. If omitted, the same as the user id."""
    fs_group: Id | None = None
    """The group that owns the volumes. If omitted, the same as the user id."""


class PodSettings(CamelBlock):
    scheduling: Scheduling = Scheduling()
    """Where the pods run."""
    pod_annotations: TextMap = {}
    """Annotations for the pods, such as a service mesh's."""
    pod_labels: TextMap = {}
    """Labels for the pods. The operator's own labels win."""
    security_context: SecurityContext = SecurityContext()
    """User and group ids, for a cluster that requires certain ones and does not assign them."""
    service_account_name: ObjectName | None = None
    """The pods' ServiceAccount, as for a cloud or mesh identity. Its API token is not mounted."""
