// These need the sandbox: `make test-sdks` starts it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { API, Client } from "@berth-ml/sdk";
import { collect } from "./collect.js";
import "./loopback.js";

const hello = "dev.local/hello:1";
const shell = (script, kind) => ({ image: "dev.local/busybox:1", command: ["sh", "-c", script], ...kind });
const greeting = async (url) => (await (await fetch(url)).text()).trim();

function inProject(name, body) {
  test(name, { timeout: 600_000 }, async (t) => {
    process.env.BERTH_PROJECT = `ts-${randomUUID().slice(0, 8)}`;
    const client = new Client({ url: process.env.BERTH_URL ?? "" });
    await client.api.putProject({ name: process.env.BERTH_PROJECT });
    t.after(async () => {
      for (const { name, environment } of await collect(client.api.listDeployments({ environment: "-" }))) {
        await client.api.deleteDeployment({ name, environment });
      }
    });
    await body(client);
  });
}

async function example(name, ...args) {
  const argv = ["--import", "./test/loopback.js", `examples/${name}`, ...args];
  return (await promisify(execFile)(process.execPath, argv)).stdout;
}

test("every operation of the server has a method", async () => {
  const { paths } = await (await fetch(`${process.env.BERTH_URL}/openapi.json`)).json();
  const calls = Object.values(paths).flatMap((path) => Object.values(path).map((o) => o.operationId.split("_").pop()));
  assert.deepEqual(
    new Set(Object.getOwnPropertyNames(API.prototype)),
    new Set(["constructor", ...calls.map((call) => call[0].toLowerCase() + call.slice(1))]),
  );
});

inProject("a service is deployed, called, changed and rolled back", async (client) => {
  const spec = { image: hello, env: { GREETING: "one" }, resources: { cpu: "0.05" }, service: { min_replicas: 1 } };
  const first = await (await client.deploy("scorer", spec)).wait();
  assert.equal(await greeting(first.url), "one");
  assert.deepEqual(first.state.spec, spec);

  first.state.spec.env.GREETING = "two";
  const second = await (await first.save()).wait();
  assert.equal(await greeting(second.url), "two");
  await assert.rejects(first.save(), { name: "StaleError" });

  assert.equal(await greeting((await (await second.rollback()).wait()).url), "one");
  const revisions = client.api.listRevisions({ name: "scorer", page_size: 1 });
  assert.deepEqual(await collect(revisions, (revision) => revision.number), [3, 2, 1]);
});

inProject("refusals and failures have their types", async (client) => {
  await assert.rejects(
    client.deploy("a", { image: hello, resources: { cpu: "lots" }, service: {} }),
    (error) => error.name === "InvalidArgumentError" && error.violations[0].field === "spec.resources.cpu",
  );
  const job = await client.deploy("a", shell("echo boom; exit 3", { job: { retries: 0 } }));
  await assert.rejects(job.wait(), { name: "DeploymentFailedError", message: /boom/ });
  await assert.rejects((await job.run()).wait(), (error) => error.status.exit_code === 3);
  await job.delete();
  await assert.rejects(client.get("a"), { name: "NotFoundError" });
});

inProject("a change of what another tool manages is warned of first", async () => {
  const client = new Client({ onWarning: assert.fail });
  const spec = shell("true", { job: { trigger: "manual" } });
  for (const environment of ["staging", "production"]) {
    await client.api.putDeployment({ name: "a", environment, deployment: { spec, managed_by: "terraform" } });
  }
  const job = await client.get("a");
  const plain = ["save", "rollback", "stop", "start", "restart", "delete"].map((method) => () => job[method]());
  for (const change of [
    ...plain,
    () => job.patch({}),
    () => job.promote("production"),
    () => client.deploy("a", spec),
  ]) {
    await assert.rejects(change, /is managed by terraform/);
  }
  assert.equal((await job.refresh()).state.etag, job.state.etag);
});

inProject("logs and a watch outlast a server that is killed", async (client) => {
  const count = shell("i=0; while :; do echo $i; i=$$((i+1)); sleep 0.1; done", {
    stateful: {},
    termination_grace: "1s",
  });
  const counter = await (await client.deploy("counter", count)).wait();
  const [lines, events] = [counter.logs({ follow: true }), client.watch()];
  assert.deepEqual([(await events.next()).value.type, (await events.next()).value.type], ["snapshot", "synced"]);
  const seen = [(await lines.next()).value.text];
  process.kill(Number(readFileSync(`${process.env.BERTH_SANDBOX_DIR}/server.pid`, "utf8")), "SIGKILL");

  // Only the next server can have taken this, and only lines from after it show that the stream has gone on.
  const added = await client.deploy("added", shell("true", { job: { trigger: "manual" } }));
  for await (const { deployment } of events) if (deployment.name === "added") break;
  for await (const line of lines) {
    seen.push(line.text);
    if (Date.parse(line.time) > Date.parse(added.state.create_time)) break;
  }
  assert.deepEqual(seen, Object.keys(seen));
});

inProject("usage takes times of any zone", async (client) => {
  const usage = await client.api.getUsage({
    start_time: "2026-03-01T05:30:00+05:30",
    end_time: "2026-03-03T00:00:00Z",
  });
  assert.deepEqual([usage.start_time, usage.end_time], ["2026-03-01T00:00:00Z", "2026-03-03T00:00:00Z"]);
});

inProject("the release example promotes", async (client) => {
  const url = (await example("release.js", "scorer", hello)).trim();
  assert.equal((await client.get("scorer", { environment: "production" })).url, url);
  assert.ok(await greeting(url));
});

inProject("the task example starts one run however often it is tried", async (client) => {
  const job = await client.deploy("score", shell("echo scored $DAY", { job: { trigger: "manual" } }));
  for (let tries = 0; tries < 2; tries++) {
    assert.equal(await example("task.js", "score", "2026-01-01"), "scored 2026-01-01\n");
  }
  assert.deepEqual(await collect(job.runs(), ({ state }) => [state.id, state.status.phase]), [
    ["2026-01-01", "succeeded"],
  ]);
});
