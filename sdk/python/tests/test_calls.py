import pickle
import time

import pytest

import berth

AWAY = (503, {"code": 14, "message": "the database is away"})
DEPLOYMENT = {"name": "a", "project": "demo", "environment": "staging", "uid": "1", "etag": "1-1"}
OK = (200, DEPLOYMENT)


@pytest.mark.parametrize("failure", [AWAY, None, (502, "<html>Bad gateway</html>")])
def test_a_read_and_a_plain_put_are_tried_again(script, failure):
    with script.client(failure, OK, failure, OK) as client:
        assert client.get("a").uid == client.api.put_deployment("a", {}).uid == "1"


@pytest.mark.parametrize("failure", [AWAY, None])
@pytest.mark.parametrize(
    "call",
    [
        lambda api: api.rollback_deployment("a"),
        lambda api: api.create_token(name="a"),
        lambda api: api.delete_deployment("a"),
        lambda api: api.put_deployment("a", {"etag": "1-1"}),
        lambda api: api.put_deployment("a", {}, create_only=True),
    ],
)
def test_what_may_have_taken_effect_is_not_repeated(script, call, failure):
    with script.client(failure) as client, pytest.raises(berth.UnavailableError):
        call(client.api)
    assert len(script.requests) == 1


def test_any_call_is_made_again_after_retry_after(script, monkeypatch):
    pauses = []
    monkeypatch.setattr("berth._sync.transport.sleep", pauses.append)
    with script.client((429, {"code": 8}, ("Retry-After", "7")), OK) as client:
        client.api.rollback_deployment("a")
    assert len(pauses) == 1
    assert pauses[0] >= 7


def test_a_wait_beyond_the_patience_is_an_error(script):
    limited = (429, {"code": 8, "message": "slow down"}, ("Retry-After", "90"), ("X-Request-Id", "r"))
    with script.client(limited) as client, pytest.raises(berth.RateLimitedError) as caught:
        client.get("a")
    error = pickle.loads(pickle.dumps(caught.value))  # As between a scheduler's processes.
    assert (str(error), error.retry_after, error.request_id) == ("slow down", 90, "r")


def test_a_server_that_has_never_answered_is_not_waited_for(script, monkeypatch):
    monkeypatch.setattr("berth._sync.transport.sleep", pytest.fail)
    script.shutdown()
    script.server_close()
    with script.client() as client:
        with pytest.raises(berth.UnavailableError, match=script.url):
            client.get("a")
        with pytest.raises(berth.UnavailableError):
            next(client.watch())


def test_an_answer_that_is_not_berths_says_so(script):
    with script.client((200, "<html>Sign in</html>")) as client, pytest.raises(berth.APIError, match="not as Berth"):
        client.get("a")


@pytest.mark.parametrize("name", ["", ".", "..", "a/runs/b", "a:stop"])
def test_a_name_never_chooses_the_route(script, name):
    with script.client() as client, pytest.raises(berth.InvalidArgumentError) as caught:
        client.api.delete_deployment(name)
    assert caught.value.violations[0].field == "name"


def test_text_stays_text_in_a_route_and_a_query(script):
    with script.client(OK, (200, {})) as client:
        client.get("a?b#c %")
        list(client.deployments(label_selector="a=b&c"))
    assert [path.split("/deployments")[1] for _, path, _ in script.requests] == [
        "/a%3Fb%23c%20%25",
        "?label_selector=a%3Db%26c",
    ]


def test_a_newer_servers_fields_and_phases_are_kept(script):
    spec = {"image": "i", "teleport": {"to": "mars"}, "sidecars": [{"name": "s", "warp": 9}]}
    newer = DEPLOYMENT | {"spec": spec, "status": {"phase": "hibernating", "settled": True}}
    with script.client((200, newer), (200, newer), OK) as client:
        deployment = client.get("a").wait()
        assert deployment.status.phase == "hibernating"
        deployment.spec.env["A"] = "b"
        deployment.spec.sidecars[0].image = "j"
        deployment.save()
    sent = script.requests[-1][2]
    assert sent["etag"] == "1-1"
    assert sent["spec"] == spec | {"env": {"A": "b"}, "sidecars": [{"name": "s", "warp": 9, "image": "j"}]}


def test_a_misspelt_attribute_is_an_error_and_a_repr_has_no_secret():
    with pytest.raises(AttributeError, match="imgae"):
        berth.models.Spec().imgae = "i"
    secret = berth.models.Secret(name="db", data={"k": "hunter2"}, binary_data={"b": b"\xff"})
    assert secret.binary_data == {"b": b"\xff"}
    assert repr(secret) == "Secret(name='db', data=..., binary_data=...)"
    assert repr(berth.models.CreateTokenResponse(secret="berth_x")) == "CreateTokenResponse(secret=...)"


def test_a_wait_tells_of_each_step_once_as_text_and_can_time_out(script, capsys, monkeypatch):
    def step(**status):
        return 200, DEPLOYMENT | {"status": status}

    starting = step(phase="deploying", message="0 of 1")
    crashed = step(phase="failed", settled=True, message="it exits", last_log_lines=["\x1b[2Jboom", ""])
    with script.client(OK, starting, starting, crashed, starting) as client:
        deployment = client.get("a")
        with pytest.raises(berth.DeploymentFailedError) as caught:
            deployment.wait(progress=True)
        assert capsys.readouterr().err == "a: deploying, 0 of 1\na: failed, it exits\n"
        assert str(caught.value) == "a: failed, it exits\n  last log line: \\x1b[2Jboom"

        began = time.monotonic()
        monkeypatch.setattr(time, "monotonic", lambda: began + len(script.requests))
        with pytest.raises(TimeoutError, match="a: deploying"):
            deployment.wait(1)


def test_a_placed_run_is_asked_of_any_environment_and_followed_there(script):
    placed = (200, {"id": "r", "environment": "production", "placement": {"message": "why"}})
    with script.client(OK, placed, placed) as client:
        assert client.get("a").run("r", placement={}).cancel().placement.message == "why"
    path = "/v1/projects/demo/environments/-/deployments/a/runs/r"
    assert script.requests[1] == ("PUT", path, {"placement": {}})
    assert script.requests[2][1] == path + ":cancel"


def test_deploy_passes_an_expiry_on(script):
    with script.client(OK, OK) as client:
        client.deploy("a", {}, expire_after="8h")
    assert script.requests[1][2] == {"spec": {}, "expire_after": "8h"}
