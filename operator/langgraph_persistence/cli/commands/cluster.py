"""The commands that are about Kubernetes. Only `operator` talks to a cluster."""

from contextlib import suppress
from typing import Annotated, Literal

import typer

from langgraph_persistence.cli import signals
from langgraph_persistence.cli.commands import options
lazy from langgraph_persistence import controller, manifests
lazy from langgraph_persistence.cli.input import arguments, settings
lazy from langgraph_persistence.cli.output import kubernetes_objects, result


def manifest(
    file: options.File,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The resource's name.")],
    namespace: Annotated[str | None, typer.Option(metavar="NAME", help="Its namespace.")] = None,
    secret: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Use the external database whose URI is in this Secret."),
    ] = None,
    schema: Annotated[
        str | None, typer.Option(metavar="NAME", help="The schema in that external database.")
    ] = None,
    clock: options.Clock = None,
    existing_threads: options.ExistingThreads = False,
    keep_last: options.KeepLast = None,
    keep_minutes: options.KeepMinutes = None,
    existing_items: options.ExistingItems = False,
    enforce_default: options.EnforceDefault = False,
    also_delete: options.AlsoDelete = None,
    dry_run: options.DryRunSweeps = False,
    as_json: options.Json = False,
) -> None:
    """Print the resource for a langgraph.json.

    Keys that are not about TTL are ignored. Without --secret, the operator runs the database.
    """
    if schema and not secret:
        raise result.bad_input("--schema is for an external database; give --secret too")
    loaded = settings.read_one(file)
    if loaded.resource:
        raise result.bad_input(f"{loaded.source} is a resource already; give a langgraph.json")
    rules = arguments.RetentionOptions(
        clock,
        existing_threads,
        keep_last,
        keep_minutes,
        existing_items,
        enforce_default,
        dry_run,
        also_delete,
    ).added_to(loaded.rules)
    external = {
        "secretRef": {"name": secret, "key": "uri"},
        **({"schema": schema} if schema else {}),
    }
    document, _ = settings.build_resource(rules, name, namespace, external if secret else None)
    kubernetes_objects.print_object(document, as_json)


def render(
    file: options.File,
    image: Annotated[
        str, typer.Option("--image", metavar="IMAGE", help="The operator's image, which Jobs run.")
    ] = "langgraph-persistence-operator",
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The resource's name, for a langgraph.json."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Print a resource's child objects, offline."""
    children = []
    for loaded in settings.read(file):
        if loaded.resource and name:
            raise result.bad_input(f"{loaded.source} has its own name; drop --name")
        if not (loaded.resource or name):
            raise result.bad_input(f"{loaded.source} is a langgraph.json; give --name too")
        children += manifests.render(
            loaded.resource or settings.build_resource(loaded.rules, name or "")[1], image
        )
    kubernetes_objects.print_objects(children, as_json)


def operator(
    image: Annotated[
        str, typer.Option("--image", metavar="IMAGE", help="This program's image, which Jobs run.")
    ],
    namespace: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Watch only this namespace; repeatable. Default: all."),
    ] = None,
    image_pull_policy: Annotated[
        Literal["Always", "IfNotPresent", "Never"] | None, typer.Option(help="For Job pods.")
    ] = None,
    image_pull_secret: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="For Job pods; repeatable.")
    ] = None,
    postgres_image: Annotated[
        str | None, typer.Option(metavar="IMAGE", help="The default for new managed databases.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve /metrics and /healthz on this port.")
    ] = None,
    log_format: Annotated[Literal["json", "text"], typer.Option(help="Of log lines.")] = "json",
) -> None:
    """Run the controller."""
    # A signal is how it is meant to end, also before kopf has put in its own handlers.
    with suppress(signals.Stopped):
        controller.run(
            image=image,
            namespaces=namespace or [],
            image_pull_policy=image_pull_policy,
            image_pull_secrets=image_pull_secret or [],
            port=port,
            log_format=log_format,
            postgres_image=postgres_image,
        )
