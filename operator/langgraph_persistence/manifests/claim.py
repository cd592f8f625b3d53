"""The volume of a managed database. A StatefulSet's own claim template could never be resized."""

from typing import NamedTuple

from langgraph_persistence.manifests.meta import Object, child_name, metadata
from langgraph_persistence.spec.database import Storage
from langgraph_persistence.spec.names import GROUP
from langgraph_persistence.spec.resource import Persistence

FIRST_IMAGE_ANNOTATION = f"{GROUP}/default-image"
"""The operator's default when the volume was made. It fixes the major version."""
LATEST_IMAGE_ANNOTATION = f"{GROUP}/latest-default-image"
"""The operator's latest default of that major version."""


class DefaultImages(NamedTuple):
    first: str
    latest: str


def name(resource: Persistence) -> str:
    return child_name(resource.metadata.name, "data")


def build(resource: Persistence, storage: Storage, defaults: DefaultImages) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {
            **metadata(resource, name(resource), "database", owned=False),
            "annotations": {
                FIRST_IMAGE_ANNOTATION: defaults.first,
                LATEST_IMAGE_ANNOTATION: defaults.latest,
            },
        },
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": storage.size}},
            **({"storageClassName": storage.class_name} if storage.class_name else {}),
        },
    }
