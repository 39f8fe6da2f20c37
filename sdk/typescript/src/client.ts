import { API } from "./api.js";
import { Deployment } from "./handles.js";
import { lookBeforeChanging } from "./managed.js";
import type * as models from "./models.js";
import { WatchCursor } from "./resume.js";
import { Transport, type CallOptions, type ClientOptions } from "./transport.js";

/** Each defaults to the client's. */
export interface Scope extends CallOptions {
  project?: string;
  environment?: string;
}

export type DeployOptions = Scope & Pick<models.DeploymentInput, "labels" | "overrides" | "expire_after">;

/** A client of one server. */
export class Client {
  /** Every call of the API, as it is. */
  readonly api: API;
  readonly #transport: Transport;

  constructor(options: ClientOptions = {}) {
    this.#transport = new Transport(options);
    this.api = new API(this.#transport);
  }

  /** Creates or replaces a deployment. It returns once that is stored; `wait` is for the outcome. */
  async deploy(name: string, spec: models.SpecInput, options: DeployOptions = {}): Promise<Deployment> {
    const { signal, labels, overrides, expire_after, ...scope } = options;
    await lookBeforeChanging(this.#transport, { ...scope, name }, { signal });
    const request = { ...scope, name, deployment: { spec, labels, overrides, expire_after } };
    return new Deployment(this.#transport, await this.api.putDeployment(request, { signal }));
  }

  async get(name: string, { signal, ...scope }: Scope = {}): Promise<Deployment> {
    return new Deployment(this.#transport, await this.api.getDeployment({ ...scope, name }, { signal }));
  }

  /** Lists them. `-` stands for every project or environment. */
  async *deployments(options: models.ListDeploymentsRequest & CallOptions = {}): AsyncGenerator<Deployment, void> {
    const { signal, ...request } = options;
    for await (const state of this.api.listDeployments(request, { signal })) {
      yield new Deployment(this.#transport, state);
    }
  }

  /** Yields a `snapshot` of each deployment, `synced`, and from then on `changed` and `deleted`, across breaks. */
  async *watch(
    options: models.WatchDeploymentsRequest & CallOptions = {},
  ): AsyncGenerator<models.WatchDeploymentsResponse, void> {
    const { signal, ...request } = options;
    const cursor = new WatchCursor();
    const start = () => this.api.watchDeployments(request, { signal });
    for await (const event of this.#transport.resumed(start, () => cursor.rewind(), signal)) {
      yield* cursor.news(event);
    }
  }
}
