"""The names that users and other tools rely on: the API, its labels and its annotations."""

GROUP = "langgraph-persistence.dev"
VERSION = "v1alpha1"
PLURAL = "langgraphpersistences"
OPERATOR = "langgraph-persistence-operator"

MANAGED_BY_LABEL = "app.kubernetes.io/managed-by"
COMPONENT_LABEL = "app.kubernetes.io/component"
# Not app.kubernetes.io/instance: Argo CD can track by that label, and would then prune the
# volume of a resource that is named like one of its applications.
INSTANCE_LABEL = f"{GROUP}/instance"
USES_LABEL = f"{GROUP}/uses"
STORE_SETTINGS_LABEL = f"{GROUP}/store-settings"

SWEEP_NOW_ANNOTATION = f"{GROUP}/sweep-now"
BACKUP_NOW_ANNOTATION = f"{GROUP}/backup-now"
TAKE_OVER_ANNOTATION = f"{GROUP}/take-over"
