"""Where a program starts."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import Self

from berth import models
from berth._call import given
from berth._resume import WatchCursor
from berth._settings import resolve
from berth.errors import NotFoundError

from .api import AsyncAPI
from .handles import AsyncDeployment, warn_if_managed
from .transport import AsyncTransport


class AsyncClient:
    """A client of one server. What is left out comes from `BERTH_*`, or else from the CLI's context.

    :param timeout: The seconds that the server may be silent in a call, but for waits and streams.
    :param retry_for: For how many seconds a call is tried again, where that is safe.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        project: str | None = None,
        environment: str | None = None,
        context: str | None = None,
        ca_file: str | None = None,
        timeout: float | None = 30,
        retry_for: float = 60,
    ) -> None:
        settings = resolve(context, url=url, token=token, project=project, environment=environment, ca_file=ca_file)
        self._transport = AsyncTransport(settings, timeout, retry_for)
        self.api = AsyncAPI(self._transport)
        """Every call of the API, as it is."""

    def __repr__(self) -> str:
        s = self._transport.settings
        return f"{type(self).__name__}({s.url!r}, project={s.project!r}, environment={s.environment!r})"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def deploy(
        self,
        name: str,
        spec: models.Spec | models.SpecDict,
        *,
        labels: Mapping[str, str] | None = None,
        overrides: models.Spec | models.SpecDict | None = None,
        expire_after: str | None = None,
        project: str | None = None,
        environment: str | None = None,
    ) -> AsyncDeployment:
        """Create or replace a deployment. It returns once that is stored; `wait` is for the outcome."""
        wanted = models.Deployment(
            given({"spec": spec, "labels": labels, "overrides": overrides, "expire_after": expire_after})
        )
        with suppress(NotFoundError):
            warn_if_managed(await self.api.get_deployment(name, project=project, environment=environment))
        return self._bind(await self.api.put_deployment(name, wanted, project=project, environment=environment))

    async def get(self, name: str, *, project: str | None = None, environment: str | None = None) -> AsyncDeployment:
        return self._bind(await self.api.get_deployment(name, project=project, environment=environment))

    async def deployments(
        self,
        *,
        label_selector: str | None = None,
        phase: str | None = None,
        kind: str | None = None,
        project: str | None = None,
        environment: str | None = None,
    ) -> AsyncGenerator[AsyncDeployment, None]:
        """List them. `-` stands for every project or environment."""
        async for deployment in self.api.list_deployments(
            project=project, environment=environment, label_selector=label_selector, phase=phase, kind=kind
        ):
            yield self._bind(deployment)

    async def watch(
        self,
        name: str | None = None,
        *,
        label_selector: str | None = None,
        project: str | None = None,
        environment: str | None = None,
    ) -> AsyncGenerator[models.WatchDeploymentsResponse, None]:
        """Yield a `snapshot` of each deployment, `synced`, and from then on `changed` and `deleted`, across breaks."""
        cursor = WatchCursor()
        events = self._transport.resumed(
            lambda: self.api.watch_deployments(
                project=project, environment=environment, name=name, label_selector=label_selector
            ),
            cursor.rewind,
        )
        async with aclosing(events):
            async for event in events:
                for news in cursor.news(event):
                    yield news

    def _bind(self, deployment: models.Deployment) -> AsyncDeployment:
        return AsyncDeployment._bound(self._transport, deployment)
