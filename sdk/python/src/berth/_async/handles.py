"""A deployment and a run that can be acted on.

Each has its fields as they were last read. A method returns the newer state, and leaves its own as it is.
"""

from __future__ import annotations

import warnings
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from datetime import datetime, timedelta
from typing import Any, Self, TypedDict
from uuid import uuid4

from berth import models
from berth._call import given
from berth._progress import Progress, summary
from berth._resume import LogCursor
from berth.errors import DeploymentFailedError, ManagedWarning, NotFoundError, RunFailedError

from .api import AsyncAPI
from .transport import AsyncTransport


class _Key(TypedDict):
    project: str
    environment: str
    name: str


def warn_if_managed(d: models.Deployment) -> None:
    if d.managed_by:
        text = f"{d.name} in {d.environment} is managed by {d.managed_by}; make lasting changes there"
        warnings.warn(text, ManagedWarning, stacklevel=3)


class AsyncDeployment(models.Deployment):
    """A deployment, with what can be done to it."""

    _transport: AsyncTransport

    @classmethod
    def _bound(cls, transport: AsyncTransport, state: models.Deployment | None) -> Self:
        deployment = cls(state)
        deployment._transport = transport
        return deployment

    def _with(self, state: models.Deployment | None) -> Self:
        return self._bound(self._transport, state)

    @property
    def _api(self) -> AsyncAPI:
        return AsyncAPI(self._transport)

    @property
    def _key(self) -> _Key:
        return {"project": self.project, "environment": self.environment, "name": self.name}

    def _key_in(self, environment: str | None) -> _Key:
        return {**self._key, "environment": environment or self.environment}

    @property
    def url(self) -> str:
        """Where it answers, or "" if it does not yet."""
        return self.status.url

    def __repr__(self) -> str:
        where = f"{self.project}/{self.environment}/{self.name}"
        return (
            f"<{self.kind} {where}, revision {self.revision}: {summary(self.status)}{self.url and f' at {self.url}'}>"
        )

    async def wait(self, timeout: float | timedelta | None = None, *, progress: bool | None = None) -> Self:
        """Wait until it has settled, and raise DeploymentFailedError if it has not done well.

        :param progress: Whether to tell of each step on stderr. Default: in a terminal or a notebook.
        """
        waiting = Progress(self.name, timeout, progress)
        while True:
            state = await self._api.wait_deployment(**self._key, timeout=waiting.step)
            if state.uid != self.uid:
                raise NotFoundError(f"deployment {self.name!r} was deleted, and another has its name")
            if waiting.settled(state.status):
                break
        if state.status.phase in ("failed", "degraded", "cancelled"):
            raise DeploymentFailedError(waiting.failure(state.status), state.status)
        return self._with(state)

    async def refresh(self) -> Self:
        return self._with(await self._api.get_deployment(**self._key))

    async def save(self) -> Self:
        """Store the changes that were made to its fields. It raises StaleError if someone else's came first."""
        warn_if_managed(self)
        return self._with(await self._api.put_deployment(**self._key, deployment=self))

    async def patch(self, patch: Mapping[str, Any]) -> Self:
        """Apply a merge patch of `labels`, `spec` and `overrides`, in which None deletes."""
        warn_if_managed(self)
        return self._with(await self._api.patch_deployment(**self._key, patch=patch))

    async def rollback(self, revision: int | None = None) -> Self:
        """Go back to a revision; by default to the last other one that was ready."""
        warn_if_managed(self)
        return self._with(await self._api.rollback_deployment(**self._key, revision=revision))

    async def promote(self, target: str, *, revision: int | None = None) -> Self:
        """Apply what was ready here in another environment, and return the deployment there."""
        with suppress(NotFoundError):
            warn_if_managed(await self._api.get_deployment(self.name, project=self.project, environment=target))
        promoted = await self._api.promote_deployment(**self._key, target=target, revision=revision)
        for warning in promoted.warnings:
            warnings.warn(warning, stacklevel=2)
        return self._with(promoted.deployment)

    async def stop(self) -> Self:
        warn_if_managed(self)
        return self._with(await self._api.stop_deployment(**self._key))

    async def start(self) -> Self:
        warn_if_managed(self)
        return self._with(await self._api.start_deployment(**self._key))

    async def restart(self) -> Self:
        warn_if_managed(self)
        return self._with(await self._api.restart_deployment(**self._key))

    async def delete(self, *, volumes: bool = False, timeout: float | timedelta | None = None) -> None:
        """Delete it, and wait until its pods are gone. Its volumes stay unless they are asked for."""
        warn_if_managed(self)
        deleting = self._with(await self._api.delete_deployment(**self._key, volumes=volumes))
        try:
            await deleting.wait(timeout, progress=False)
        except NotFoundError:
            return

    async def run(
        self,
        id: str | None = None,
        *,
        args: list[str] | None = None,
        env: Mapping[str, str] | None = None,
        placement: models.Placement | models.PlacementDict | None = None,
    ) -> AsyncRun:
        """Start a run of a job. With the id of one that exists, it returns that one.

        :param placement: Lets Berth choose among the environments that hold the job; `{}` is any of them.
        """
        wanted = models.Run(given({"args": args, "env": env, "placement": placement}))
        id = f"manual-{uuid4().hex[:10]}" if id is None else id
        key = self._key_in(None if placement is None else "-")
        return AsyncRun._bound(self, await self._api.put_run(**key, id=id, run=wanted))

    async def runs(self, *, environment: str | None = None) -> AsyncGenerator[AsyncRun, None]:
        """List a job's runs, newest first. The environment `-` stands for all that hold the job."""
        async for run in self._api.list_runs(**self._key_in(environment)):
            yield AsyncRun._bound(self, run)

    def logs(
        self,
        *,
        follow: bool = False,
        tail: int | None = None,
        since: str | datetime | timedelta | None = None,
        container: str | None = None,
        pod: str | None = None,
        previous: bool = False,
        revision: int | None = None,
    ) -> AsyncGenerator[models.LogLine, None]:
        """Yield the lines of its pods, or of a job's newest run, each once also across breaks."""
        at = LogCursor(follow=follow, tail=tail, since=since)
        return self._lines(
            at,
            lambda: self._api.stream_logs(
                **self._key,
                follow=follow,
                tail=at.tail,
                since=at.since,
                container=container,
                pod=pod,
                previous=previous,
                revision=revision,
            ),
        )

    async def _lines(
        self, cursor: LogCursor, start: Callable[[], AsyncGenerator[models.LogLine, None]]
    ) -> AsyncGenerator[models.LogLine, None]:
        async with aclosing(self._transport.resumed(start, cursor.rewind)) as lines:
            async for line in lines:
                if cursor.is_new(line):
                    yield line


class AsyncRun(models.Run):
    """A run of a job, with what can be done to it."""

    _job: AsyncDeployment

    @classmethod
    def _bound(cls, job: AsyncDeployment, state: models.Run) -> Self:
        run = cls(state)
        run._job = job
        return run

    @property
    def _key(self) -> _Key:
        return self._job._key_in(self.environment if self.placement is None else "-")

    def __repr__(self) -> str:
        return f"<run {self.id} of {self._job.name}: {summary(self.status)}>"

    async def wait(self, timeout: float | timedelta | None = None, *, progress: bool | None = None) -> Self:
        """Wait until it is over, and raise RunFailedError unless it has succeeded."""
        waiting = Progress(f"{self._job.name}/{self.id}", timeout, progress)
        while True:
            state = await self._job._api.wait_run(**self._key, id=self.id, timeout=waiting.step)
            if waiting.settled(state.status):
                break
        if state.status.phase != "succeeded":
            raise RunFailedError(waiting.failure(state.status), state.status)
        return self._bound(self._job, state)

    async def refresh(self) -> Self:
        return self._bound(self._job, await self._job._api.get_run(**self._key, id=self.id))

    async def cancel(self) -> Self:
        return self._bound(self._job, await self._job._api.cancel_run(**self._key, id=self.id))

    def logs(
        self,
        *,
        follow: bool = False,
        tail: int | None = None,
        since: str | datetime | timedelta | None = None,
        container: str | None = None,
        pod: str | None = None,
    ) -> AsyncGenerator[models.LogLine, None]:
        """Yield its lines, each once also across breaks. With `follow` they end when the run does."""
        job, at = self._job, LogCursor(follow=follow, tail=tail, since=since)
        return job._lines(
            at,
            lambda: job._api.stream_run_logs(
                **self._key, id=self.id, follow=follow, tail=at.tail, since=at.since, container=container, pod=pod
            ),
        )
