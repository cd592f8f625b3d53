"""Chooses a managed database's image. One that can't open the data never replaces one that can."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import jobs, pods
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.steps.database_pod import DatabasePod
from langgraph_persistence.manifests import claim, image_check, statefulset
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import Cause, DatabaseStatus, RefusedImage

RECHECK_AFTER = timedelta(minutes=5)
WAIT_FOR_NODE = timedelta(seconds=15)

_VERSION_IN_TAG = re.compile(
    r"(?:(?:^|/)(?:postgres|postgresql|postgis|pgvector):|:(?:[\w.-]*[-_.])?pg)"
    r"(\d\d)(?:[-_.][\w.-]*)?$"
)
"""As in `postgres:17.2-trixie` and `pgvector/pgvector:0.8.6-pg17`."""
_WRONG_IMAGE = (Reason.IMAGE_PULL_FAILED, Reason.MAJOR_VERSION_MISMATCH)


class Choice(NamedTuple):
    image: str
    requested: str
    """See `statefulset.REQUESTED_IMAGE_ANNOTATION`."""


def major_version(image: str) -> int | None:
    found = _VERSION_IN_TAG.search(image.partition("@")[0])
    return int(found[1]) if found else None


def defaults(live_claim: CachedObject | None, operator_default: str) -> claim.DefaultImages:
    first = live_claim and live_claim.annotation(claim.FIRST_IMAGE_ANNOTATION)
    if not live_claim or not first:
        return claim.DefaultImages(operator_default, operator_default)
    major = major_version(first)
    if operator_default == first or (major and major == major_version(operator_default)):
        return claim.DefaultImages(first, operator_default)
    return claim.DefaultImages(first, live_claim.annotation(claim.LATEST_IMAGE_ANNOTATION) or first)


@dataclass
class ImageChooser:
    resource: Persistence
    managed: Managed
    database: DatabasePod
    children: Children
    status: DatabaseStatus
    findings: Findings
    _check_job: CachedObject | None = None

    async def choose(self, default_images: claim.DefaultImages, *, has_volume: bool) -> Choice:
        named = self.managed.image
        wanted = Choice(named or default_images.latest, named or default_images.first)
        current = self._current() or wanted
        refused, self.status.refused_image = self.status.refused_image, None
        if refused and refused.image != wanted.image:
            refused = None
        has_data = has_volume or refused is not None
        if current.requested == wanted.requested or self._nothing_to_lose(has_data):
            current = wanted
        else:
            with self.findings.step():
                if blocker := await self._why_not(current.image, wanted.image, refused):
                    self.findings.blockers.append(blocker)
                else:
                    current = wanted
        with self.findings.step():
            for job in self.children.all(kinds.JOB, image_check.COMPONENT):
                if not self._check_job or job.uid != self._check_job.uid:
                    await self.children.delete(job)
        return current

    def _current(self) -> Choice | None:
        workload, image = self.database.workload, self.database.template_image
        if not workload or not image:
            return None
        return Choice(image, workload.annotation(statefulset.REQUESTED_IMAGE_ANNOTATION) or image)

    def _nothing_to_lose(self, has_data: bool) -> bool:
        """A database that is down because of its image, or has no data yet, takes any other."""
        if self.database.is_ready:
            return False
        problem = self.database.why_not_ready()
        return not has_data or (problem is not None and problem.reason in _WRONG_IMAGE)

    async def _why_not(self, current: str, new: str, refused: RefusedImage | None) -> Cause | None:
        if refused:
            self.status.refused_image = refused
            final = refused.reason == Reason.MAJOR_VERSION_MISMATCH
            if final or self.findings.now < refused.time + RECHECK_AFTER:
                return refused
        old_major, new_major = major_version(current), major_version(new)
        if old_major and new_major and old_major != new_major:
            return self._refuse(new, _mismatch(new, new_major, old_major))
        user = self.database.user_ids().user
        check = image_check.build(
            self.resource, self.managed, new, user, tls=self.database.offers_tls
        )
        job = await self.children.ensure(check)
        self._check_job = job
        ended = await jobs.outcome(job, self.children, self.findings)
        if ended is None:
            if old_major and old_major == new_major and self._gets_no_node(job):
                return None
            checking = cause(Reason.PROGRESSING, f"Checking image {new} with Job {job.name}.")
            waiting = await jobs.why_not_started(job, self.children, self.findings)
            return self.status.refused_image or waiting or checking
        self.status.refused_image = None
        failure = self._evaluate(ended, new, old_major)
        return self._refuse(new, failure) if failure else None

    def _refuse(self, image: str, failure: Cause) -> Cause:
        fields = failure.model_dump()
        self.status.refused_image = RefusedImage(**fields, image=image, time=self.findings.now)
        self._check_job = None
        return failure

    def _gets_no_node(self, job: CachedObject) -> bool:
        """A full quota or cluster must not hold back an image whose tag has the right version."""
        if any(pods.condition(pod, "PodScheduled") for pod in jobs.pods_of(job, self.children)):
            return False
        self.findings.resync_soon = True
        return self.findings.now - jobs.created(job) >= WAIT_FOR_NODE

    def _evaluate(self, ended: jobs.Outcome, new: str, tagged_major: int | None) -> Cause | None:
        found = ended.report(image_check.MajorVersions)
        if found is None:
            problem = ended.failure.message if ended.failure else "Its report was lost."
        elif found.image is None:
            problem = "It has no PostgreSQL on its PATH."
        elif data_major := found.server or tagged_major:
            return None if found.image == data_major else _mismatch(new, found.image, data_major)
        elif self.database.is_ready:
            problem = "Its pod could not ask the running database for its version."
        else:
            return None  # The database is down anyway, and the start script guards the data.
        message = f"Image {new} failed its check, so the database keeps its image. {problem}"
        return cause(Reason.IMAGE_CHECK_FAILED, message)


def _mismatch(image: str, image_major: int, data_major: int) -> Cause:
    return cause(
        Reason.MAJOR_VERSION_MISMATCH,
        f"Image {image} has PostgreSQL {image_major}, and the data is of PostgreSQL {data_major}, "
        "so the database keeps its image. Set spec.database.managed.image to an image of "
        f"PostgreSQL {data_major}.",
    )
