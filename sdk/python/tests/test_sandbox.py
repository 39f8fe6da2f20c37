"""These need the sandbox: `make test-sdks` starts it."""

import asyncio
import os
import re
import runpy
import signal
import socket
import sys
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path
from uuid import uuid4

import httpx
import pytest

import berth

PATIENCE = 300
HELLO, BUSYBOX = "dev.local/hello:1", "dev.local/busybox:1"
EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def client(monkeypatch):
    project = f"py-{uuid4().hex[:8]}"
    monkeypatch.setenv("BERTH_PROJECT", project)
    with berth.Client(os.environ["BERTH_URL"]) as client:
        client.api.put_project(project)
        yield client
        for d in list(client.api.list_deployments(environment="-")):
            client.api.delete_deployment(d.name, environment=d.environment)


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    """Not every resolver knows that *.localhost is loopback."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest, **named: look_up("127.0.0.1" if str(host).endswith(".localhost") else host, *rest, **named),
    )


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *args):
        monkeypatch.setattr(sys, "argv", [name, *args])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def greeting(url):
    return httpx.get(url, timeout=PATIENCE).text.strip()


def shell(script, **kind):
    return {"image": BUSYBOX, "command": ["sh", "-c", script], "termination_grace": "1s", **kind}


def test_every_operation_of_the_server_has_a_method():
    paths = httpx.get(os.environ["BERTH_URL"] + "/openapi.json").json()["paths"]
    calls = [operation["operationId"].split("_")[-1] for path in paths.values() for operation in path.values()]
    wanted = {re.sub(r"(?<=.)([A-Z])", r"_\1", call).lower() for call in calls}
    for api in berth.API, berth.AsyncAPI:
        assert {name for name in vars(api) if not name.startswith("_")} == wanted


def test_a_service_is_deployed_called_changed_and_rolled_back(client):
    spec = {"image": HELLO, "env": {"GREETING": "one"}, "resources": {"cpu": "0.05"}, "service": {"min_replicas": 1}}
    first = client.deploy("scorer", spec=spec).wait(PATIENCE)
    assert greeting(first.url) == "one"
    assert first.spec.to_dict() == spec
    assert repr(first) == f"<service {first.project}/staging/scorer, revision 1: ready at {first.url}>"
    assert first.create_time.tzinfo is not None

    first.spec.env["GREETING"] = "two"
    second = first.save().wait(PATIENCE)
    assert greeting(second.url) == "two"
    with pytest.raises(berth.StaleError):
        first.save()

    assert greeting(second.rollback().wait(PATIENCE).url) == "one"
    assert [r.number for r in client.api.list_revisions("scorer", page_size=1)] == [3, 2, 1]


def test_refusals_and_failures_have_their_types(client):
    with pytest.raises(berth.InvalidArgumentError) as refused:
        client.deploy("a", {"image": HELLO, "resources": {"cpu": "lots"}, "service": {}})
    assert [v.field for v in refused.value.violations] == ["spec.resources.cpu"]
    with pytest.raises(berth.NotFoundError):
        client.get("a")

    token = client.api.create_token(name="reader", project=os.environ["BERTH_PROJECT"], role="viewer")
    with berth.Client(token=token.secret) as viewer, pytest.raises(berth.PermissionDeniedError):
        viewer.deploy("a", {"image": HELLO, "service": {}})

    job = client.deploy("a", shell("echo boom; exit 3", job={"retries": 0}))
    with pytest.raises(berth.DeploymentFailedError, match="boom"):
        job.wait(PATIENCE)
    with pytest.raises(berth.RunFailedError) as failed:
        job.run().wait(PATIENCE)
    assert failed.value.status.exit_code == 3


def test_a_change_of_what_another_tool_manages_is_warned_of_first(client):
    spec = shell("true", job={"trigger": "manual"})
    for environment in "staging", "production":
        client.api.put_deployment("a", {"spec": spec, "managed_by": "terraform"}, environment=environment)
    job = client.get("a")
    changes = [job.save, job.rollback, job.stop, job.start, job.restart, job.delete]
    changes += [lambda: job.patch({}), lambda: job.promote("production"), lambda: client.deploy("a", spec)]
    for change in changes:
        with pytest.raises(berth.ManagedWarning, match="is managed by terraform"):  # Here, warnings are errors.
            change()
    assert job.refresh().etag == job.etag


def test_logs_and_a_watch_outlast_a_server_that_is_killed(client):
    counter = client.deploy("counter", shell("i=0; while :; do echo $i; i=$$((i+1)); sleep 0.1; done", stateful={}))
    with closing(counter.wait(PATIENCE).logs(follow=True)) as lines, closing(client.watch()) as events:
        assert [next(events).type for _ in range(2)] == ["snapshot", "synced"]
        seen = [next(lines).text]
        os.kill(int(Path(os.environ["BERTH_SANDBOX_DIR"], "server.pid").read_text()), signal.SIGKILL)

        # Only the next server can have taken this, and only lines from after it show that the stream has gone on.
        added = client.deploy("added", shell("true", job={"trigger": "manual"}))
        assert next(event for event in events if event.deployment.name == "added").type == "changed"
        for line in lines:
            seen.append(line.text)
            if line.time > added.create_time:
                break
    assert seen == [str(i) for i in range(len(seen))]


def test_the_async_client_runs_jobs_side_by_side(client):
    client.api.put_secret("db", {"binary_data": {"key": b"\xffsecret"}})
    spec = shell(
        "echo $N $$(tail -c 6 /key)", job={"trigger": "manual"}, secret_files={"/key": {"secret": "db", "key": "key"}}
    )

    async def output(job, n):
        run = await (await job.run(env={"N": n})).wait(PATIENCE)
        return [line.text async for line in run.logs()]

    async def main():
        async with berth.AsyncClient() as client:
            job = await client.deploy("echo", spec)
            assert await asyncio.gather(output(job, "1"), output(job, "2")) == [["1 secret"], ["2 secret"]]
            await job.delete(timeout=PATIENCE)
            assert [d async for d in client.deployments()] == []

    asyncio.run(main())


def test_usage_takes_times_of_any_zone(client):
    start = datetime(2026, 3, 1, 5, 30, tzinfo=timezone(timedelta(hours=5, minutes=30)))
    usage = client.api.get_usage(start_time=start, end_time=start + timedelta(days=2), group_by="project,label:team")
    assert (usage.start_time, usage.end_time) == (start, start + timedelta(days=2))


def test_the_release_example_promotes(client, example):
    with pytest.warns(UserWarning, match="is not pinned"):  # The image is from no registry.
        url = example("release.py", "scorer", HELLO).strip()
    assert client.get("scorer", environment="production").url == url
    assert greeting(url)


def test_the_task_example_starts_one_run_however_often_it_is_tried(client, example):
    job = client.deploy("score", shell("echo scored $DAY", job={"trigger": "manual"}))
    assert [example("task.py", "score", "2026-01-01") for _ in range(2)] == ["scored 2026-01-01\n"] * 2
    assert [(run.id, run.status.phase) for run in job.runs()] == [("2026-01-01", "succeeded")]
