"""What all our pods share: Pod Security `restricted`, no API token, and the user's settings."""

import re
from collections.abc import Sequence
from importlib.resources import files

from pydantic import BaseModel

from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec.pods import PodSettings, Resources

REPORT_FILE = "/dev/termination-log"


def escape(text: str) -> str:
    """Keep Kubernetes from expanding `$(NAME)` and `$$` in an argument or a variable's value."""
    return re.sub(r"\$(?=[$(])", "$$", text)


def script(*names: str) -> list[str]:
    """The command that runs these files of `scripts/` as one. A container's `args` follow it."""
    folder = files(__package__).joinpath("scripts")
    text = "\n".join(folder.joinpath(f"{name}.sh").read_text() for name in names)
    return ["sh", "-c", escape(text), names[-1]]


def variables(values: dict[str, str]) -> list[Object]:
    return [{"name": name, "value": escape(value)} for name, value in values.items()]


def secret_variable(name: str, secret: str, key: str) -> Object:
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}


def secret_volume(name: str, secret: str, paths: dict[str, str]) -> Object:
    """Only the keys in `paths`: a Secret with a certificate may hold its CA's private key too."""
    items = [{"key": key, "path": path} for key, path in paths.items()]
    return {"name": name, "secret": {"secretName": secret, "items": items}}


def container(name: str, image: str, resources: Resources) -> Object:
    return {
        "name": name,
        "image": image,
        "resources": _non_default_fields(resources),
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }


def template(
    settings: PodSettings,
    spec: Object,
    *,
    user: int | None,
    labels: dict[str, str],
    annotations: dict[str, str],
    pull_secrets: Sequence[str],
) -> Object:
    """With no `user`, and none in the settings, the cluster or the image chooses."""
    user = settings.security_context.run_as_user or user
    ids = dict.fromkeys(("runAsUser", "runAsGroup", "fsGroup"), user) if user else {}
    account = settings.service_account_name
    secrets = [{"name": name} for name in dict.fromkeys(pull_secrets)]
    return {
        "metadata": {
            "labels": settings.pod_labels | labels,
            "annotations": settings.pod_annotations | annotations,
        },
        "spec": {
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "securityContext": {
                "runAsNonRoot": True,
                **ids,
                **_non_default_fields(settings.security_context),
                "fsGroupChangePolicy": "OnRootMismatch",
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            **({"serviceAccountName": account} if account else {}),
            **({"imagePullSecrets": secrets} if secrets else {}),
            **_non_default_fields(settings.scheduling),
            **spec,
        },
    }


def _non_default_fields(model: BaseModel) -> Object:
    return model.model_dump(exclude_defaults=True)
