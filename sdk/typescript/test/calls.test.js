import assert from "node:assert/strict";
import { test } from "node:test";
import { collect } from "./collect.js";
import { answer, found, hangUp, key, script, silence } from "./script.js";

const away = answer(503, { code: 14, message: "the database is away" });

test("a read and a plain PUT are tried again", async (t) => {
  for (const failure of [away, hangUp, answer(502, "<html>Bad gateway</html>")]) {
    const { client } = await script(t, [found, failure, found, failure, found]);
    await client.get("a");
    assert.equal((await client.get("a")).state.uid, "1");
    assert.equal((await client.api.putDeployment({ ...key, deployment: {} })).uid, "1");
  }
});

test("what may have taken effect is not repeated", async (t) => {
  for (const call of [
    (api) => api.rollbackDeployment(key),
    (api) => api.createToken({ name: "a" }),
    (api) => api.deleteDeployment(key),
    (api) => api.putDeployment({ ...key, deployment: { etag: "1-1" } }),
    (api) => api.putDeployment({ ...key, deployment: {}, create_only: true }),
  ]) {
    const { client, requests } = await script(t, [away, hangUp]);
    await assert.rejects(call(client.api), { name: "UnavailableError" });
    await assert.rejects(call(client.api), { name: "UnavailableError" });
    assert.equal(requests.length, 2);
  }
});

test("any call is made again after a 429, unless Retry-After is beyond its patience", async (t) => {
  const limited = (seconds) => answer(429, { code: 8 }, { "Retry-After": seconds, "X-Request-Id": "r" });
  const { client } = await script(t, [limited("0"), found, limited("90")]);
  await client.api.rollbackDeployment(key);
  await assert.rejects(client.get("a"), { name: "RateLimitedError", retryAfter: 90_000, requestId: "r" });
});

test("a server that has never answered is not waited for", async (t) => {
  const { client } = await script(t, [hangUp, hangUp]);
  await assert.rejects(client.get("a"), { name: "UnavailableError" });
  await assert.rejects(client.watch().next(), { name: "UnavailableError" });
});

test("silence ends a call, and so does a signal, also between two tries", async (t) => {
  const impatient = await script(t, [], { timeout: 1, fetch: (_, { signal }) => whenAborted(signal) });
  await assert.rejects(impatient.client.get("a"), { name: "UnavailableError", message: /silent for 1 ms/ });

  for (const then of [silence, answer(429, { code: 8 }, { "Retry-After": "50" })]) {
    const controller = new AbortController();
    const abort = (response) => (then(response), setTimeout(() => controller.abort(new Error("enough")), 50));
    const { client } = await script(t, [abort]);
    await assert.rejects(client.get("a", { signal: controller.signal }), { message: "enough" });
  }
});

const whenAborted = (signal) => new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));

test("an answer that is not Berth's says so", async (t) => {
  const { client } = await script(t, [answer(200, "<html>Sign in</html>")]);
  await assert.rejects(client.get("a"), { name: "APIError", message: /not as Berth/ });
});

test("a name never chooses the route, and text stays text", async (t) => {
  const { client, requests } = await script(t, [found, answer(200, {})]);
  for (const name of [undefined, "", ".", "..", "a/runs/b", "a:stop"]) {
    await assert.rejects(client.api.deleteDeployment({ name }), { name: "InvalidArgumentError", message: /^name: / });
  }
  await client.get("a?b#c %");
  await collect(client.deployments({ label_selector: "a=b&c" }));
  assert.deepEqual(
    requests.map(({ url }) => url.split("/deployments")[1]),
    ["/a%3Fb%23c%20%25", "?label_selector=a%3Db%26c"],
  );
});

test("a newer server's fields and phases are kept", async (t) => {
  const spec = { image: "i", teleport: { to: "mars" } };
  const newer = answer(200, { ...key, etag: "1-1", spec, status: { phase: "hibernating", settled: true } });
  const { client, requests } = await script(t, [newer, newer, found]);
  const deployment = await (await client.get("a")).wait();
  assert.equal(deployment.state.status.phase, "hibernating");
  deployment.state.spec.image = "j";
  await deployment.save();
  assert.deepEqual([requests[2].body.etag, requests[2].body.spec], ["1-1", { ...spec, image: "j" }]);
});

test("a wait tells of each step once, as text", async (t) => {
  const step = (status) => answer(200, { ...key, uid: "1", status });
  const starting = step({ phase: "deploying", message: "0 of 1" });
  const crashed = step({ phase: "failed", settled: true, message: "it exits", last_log_lines: ["\x1b[2Jboom", ""] });
  const { client } = await script(t, [found, starting, starting, crashed]);
  const steps = [];
  await assert.rejects((await client.get("a")).wait({ onProgress: (step) => steps.push(step) }), {
    name: "DeploymentFailedError",
    message: "a: failed, it exits\n  last log line: \\x1b[2Jboom",
  });
  assert.deepEqual(steps, ["deploying, 0 of 1", "failed, it exits"]);
});

test("a wrong option is refused, and nothing is sent", async (t) => {
  const { client, requests } = await script(t, [found]);
  const d = await client.get("a");
  for (const [call, message] of [
    [() => d.rollback(1), /^options: is 1, .*revision/],
    [() => d.rollback({ rev: 1 }), /^rev: is not among/],
    [() => d.promote("production", 2), /^options: is 2/],
    [() => d.delete({ volume: true }), /^volume:/],
    [() => d.wait({ timeout: 500 }), /^timeout:/],
    [() => d.stop({ force: true }), /^force:/],
    [() => d.run("day-1"), /^options: is "day-1"/],
    [() => d.patch({ spec: { service: { max_replicas: NaN } } }), /^max_replicas: is NaN/],
    [async () => new client.constructor({ url: "https://berth.test", projct: "a" }), /^projct:/],
  ]) {
    await assert.rejects(call(), { name: "InvalidArgumentError", message });
  }
  assert.equal(requests.length, 1);
});

test("a placed run is asked of any environment, and followed there", async (t) => {
  const placed = answer(200, { id: "r", environment: "production", placement: { message: "why" } });
  const { client, requests } = await script(t, [found, placed, placed]);
  const run = await (await client.get("a")).run({ id: "r", placement: {} });
  assert.equal((await run.cancel()).state.placement.message, "why");
  const path = "/v1/projects/demo/environments/-/deployments/a/runs/r";
  assert.deepEqual([requests[1].url, requests[1].body, requests[2].url], [path, { placement: {} }, `${path}:cancel`]);
});

test("deploy passes an expiry on", async (t) => {
  const { client, requests } = await script(t, [found, found]);
  await client.deploy("a", {}, { expire_after: "8h" });
  assert.deepEqual(requests[1].body, { spec: {}, expire_after: "8h" });
});
