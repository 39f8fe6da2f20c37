// A deployment and a run that can be acted on. A method returns the newer state, and leaves its own as it is.

import { API } from "./api.js";
import { DeploymentFailedError, NotFoundError, RunFailedError } from "./errors.js";
import { lookBeforeChanging, warnIfManaged } from "./managed.js";
import type * as models from "./models.js";
import { checkOptions } from "./options.js";
import { LogCursor } from "./resume.js";
import type { CallOptions, Transport } from "./transport.js";

export interface WaitOptions<Status> extends CallOptions {
  /** Is told of each step, within a second. */
  onProgress?: (summary: string, status: Status) => void;
}

export interface LogOptions
  extends CallOptions, Pick<models.StreamLogsRequest, "follow" | "tail" | "container" | "pod"> {
  /** A moment, or a duration such as `10m`. */
  since?: string | Date;
}

type Key = Pick<models.Deployment, "project" | "environment" | "name">;

export class Deployment {
  readonly #transport: Transport;
  readonly #api: API;
  readonly #key: Key;

  /** @param state All of its fields, as they were last read. */
  constructor(
    transport: Transport,
    readonly state: models.Deployment,
  ) {
    this.#transport = transport;
    this.#api = new API(transport);
    this.#key = { project: state.project, environment: state.environment, name: state.name };
  }

  /** Where it answers, or "" if it does not yet. */
  get url(): string {
    return this.state.status.url;
  }

  /** Waits until it has settled, and throws a DeploymentFailedError if it has not done well. */
  async wait(options: WaitOptions<models.DeploymentStatus> = {}): Promise<Deployment> {
    const { name } = this.#key;
    const state = await settle<models.Deployment>(options, async (timeout) => {
      const state = await this.#api.waitDeployment({ ...this.#key, timeout }, options);
      if (state.uid !== this.state.uid)
        throw new NotFoundError(`deployment "${name}" was deleted, and another has its name`);
      return state;
    });
    if (["failed", "degraded", "cancelled"].includes(state.status.phase)) {
      throw new DeploymentFailedError(failure(name, state.status), state.status);
    }
    return new Deployment(this.#transport, state);
  }

  async refresh(options?: CallOptions): Promise<Deployment> {
    return new Deployment(this.#transport, await this.#api.getDeployment(this.#key, options));
  }

  /** Stores the changes that were made to its state. It throws a StaleError if someone else's came first. */
  save(options?: CallOptions): Promise<Deployment> {
    return this.#change(() => this.#api.putDeployment({ ...this.#key, deployment: this.state }, options), options);
  }

  /** Applies a merge patch of `labels`, `spec` and `overrides`, in which null deletes. */
  patch(patch: Record<string, unknown>, options?: CallOptions): Promise<Deployment> {
    return this.#change(() => this.#api.patchDeployment({ ...this.#key, patch }, options), options);
  }

  /** Goes back to a revision; by default to the last other one that was ready. */
  async rollback(options: CallOptions & { revision?: number } = {}): Promise<Deployment> {
    checkOptions(options, "signal", "revision");
    return this.#change(() => this.#api.rollbackDeployment({ ...this.#key, revision: options.revision }, options));
  }

  /** Applies what was ready here in another environment, and returns the deployment there. */
  async promote(target: string, options: CallOptions & { revision?: number } = {}): Promise<Deployment> {
    checkOptions(options, "signal", "revision");
    await lookBeforeChanging(this.#transport, { ...this.#key, environment: target }, options);
    const promoted = await this.#api.promoteDeployment({ ...this.#key, target, revision: options.revision }, options);
    for (const warning of promoted.warnings) this.#transport.warn(warning);
    return new Deployment(this.#transport, promoted.deployment!);
  }

  stop(options?: CallOptions): Promise<Deployment> {
    return this.#change(() => this.#api.stopDeployment(this.#key, options), options);
  }

  start(options?: CallOptions): Promise<Deployment> {
    return this.#change(() => this.#api.startDeployment(this.#key, options), options);
  }

  restart(options?: CallOptions): Promise<Deployment> {
    return this.#change(() => this.#api.restartDeployment(this.#key, options), options);
  }

  /** Deletes it, and waits until its pods are gone. Its volumes stay unless they are asked for. */
  async delete(options: CallOptions & { volumes?: boolean } = {}): Promise<void> {
    checkOptions(options, "signal", "volumes");
    const { volumes, signal } = options;
    const deleting = await this.#change(() => this.#api.deleteDeployment({ ...this.#key, volumes }, { signal }));
    await deleting.wait({ signal }).catch((error: unknown) => {
      if (!(error instanceof NotFoundError)) throw error;
    });
  }

  /**
   * Starts a run of a job. With the id of one that exists, it returns that one. With a
   * `placement`, even an empty one, Berth chooses among the environments that hold the job.
   */
  async run(options: models.RunInput & CallOptions = {}): Promise<Run> {
    if (typeof options !== "object") checkOptions(options, "id", "args", "env", "placement"); // The server judges the names.
    const { signal, id = randomId(), ...run } = options;
    const key = run.placement ? { ...this.#key, environment: "-" } : this.#key;
    return new Run(this.#transport, key, await this.#api.putRun({ ...key, id, run }, { signal }));
  }

  /** Lists a job's runs, newest first. The environment `-` stands for all that hold the job. */
  async *runs(options: CallOptions & { environment?: string } = {}): AsyncGenerator<Run, void> {
    const key = { ...this.#key, environment: options.environment ?? this.#key.environment };
    for await (const state of this.#api.listRuns(key, options)) yield new Run(this.#transport, key, state);
  }

  /** Yields the lines of its pods, or of a job's newest run, each once also across breaks. */
  logs(options: LogOptions & { previous?: boolean; revision?: number } = {}): AsyncGenerator<models.LogLine, void> {
    return lines(this.#transport, options, (request) => this.#api.streamLogs({ ...request, ...this.#key }, options));
  }

  async #change(call: () => Promise<models.Deployment>, options?: CallOptions): Promise<Deployment> {
    checkOptions(options, "signal");
    warnIfManaged(this.#transport, this.state);
    return new Deployment(this.#transport, await call());
  }
}

export class Run {
  readonly #transport: Transport;
  readonly #api: API;
  readonly #key: Key & { id: string };

  /** @param state All of its fields, as they were last read. */
  constructor(
    transport: Transport,
    job: Key,
    readonly state: models.Run,
  ) {
    this.#transport = transport;
    this.#api = new API(transport);
    this.#key = { ...job, environment: state.placement ? "-" : state.environment || job.environment, id: state.id };
  }

  /** Waits until it is over, and throws a RunFailedError unless it has succeeded. */
  async wait(options: WaitOptions<models.RunStatus> = {}): Promise<Run> {
    const state = await settle<models.Run>(options, (timeout) => this.#api.waitRun({ ...this.#key, timeout }, options));
    if (state.status.phase !== "succeeded") {
      throw new RunFailedError(failure(`${this.#key.name}/${state.id}`, state.status), state.status);
    }
    return new Run(this.#transport, this.#key, state);
  }

  async refresh(options?: CallOptions): Promise<Run> {
    return new Run(this.#transport, this.#key, await this.#api.getRun(this.#key, options));
  }

  async cancel(options?: CallOptions): Promise<Run> {
    return new Run(this.#transport, this.#key, await this.#api.cancelRun(this.#key, options));
  }

  /** Yields its lines, each once also across breaks. With `follow` they end when the run does. */
  logs(options: LogOptions = {}): AsyncGenerator<models.LogLine, void> {
    return lines(this.#transport, options, (request) => this.#api.streamRunLogs({ ...request, ...this.#key }, options));
  }
}

type Status = models.DeploymentStatus | models.RunStatus;

async function settle<State extends { status: Status }>(
  options: WaitOptions<State["status"]>,
  wait: (timeout: string) => Promise<State>,
): Promise<State> {
  checkOptions(options, "signal", "onProgress");
  const { onProgress } = options;
  for (let told = ""; ;) {
    const state = await wait(onProgress ? "1s" : "30s");
    if (summary(state.status) !== told) onProgress?.(summary(state.status), state.status);
    told = summary(state.status);
    if (state.status.settled) return state;
  }
}

async function* lines(
  transport: Transport,
  { signal, since, ...request }: LogOptions,
  start: (request: LogCursor["request"]) => AsyncIterable<models.LogLine>,
): AsyncGenerator<models.LogLine, void> {
  const cursor = new LogCursor({ ...request, since: since instanceof Date ? since.toISOString() : since });
  const rewind = (): void => cursor.rewind();
  for await (const line of transport.resumed(() => start(cursor.request), rewind, signal)) {
    if (cursor.isNew(line)) yield line;
  }
}

function summary(status: Status): string {
  return printable([status.phase, status.message || status.reason].filter(Boolean).join(", "));
}

function failure(label: string, status: Status): string {
  const logged = status.last_log_lines.findLast((line) => line.trim());
  const serving = "serving_revision" in status && status.serving_revision > 0 && status.phase === "failed";
  const still = serving ? `. Revision ${status.serving_revision} is still serving` : "";
  return `${label}: ${summary(status)}${still}${logged ? `\n  last log line: ${printable(logged)}` : ""}`;
}

/** Keeps what a pod has logged from steering a terminal. */
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

// Not randomUUID, which a page without TLS lacks.
function randomId(): string {
  return `manual-${crypto.getRandomValues(new BigUint64Array(1))[0]!.toString(36)}`;
}
