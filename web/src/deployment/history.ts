import type { models } from "@berth-ml/sdk";
import { useHistory, type History } from "../api/queries";
import { hasRuns } from "../manifest/manifest";
import type { Key } from "../paths";

export function keyOf({ project, environment, name }: Key): Key {
  return { project, environment, name };
}

/** Changes whenever the watch has news of a deployment, and with it what is read about it. */
export function versionOf(d: models.Deployment): string {
  return [d.etag, d.status.phase, d.status.reason, d.status.ready_replicas, d.status.run].join();
}

export function useRevisions(d: models.Deployment): History<models.Revision> {
  return useHistory(["revisions", d.uid], (api, options) => api.listRevisions(keyOf(d), options), versionOf(d));
}

export function useRuns(d: models.Deployment): History<models.Run> {
  return useHistory(
    ["runs", d.uid],
    async function* (api, options) {
      if (hasRuns(d)) yield* api.listRuns(keyOf(d), options);
    },
    versionOf(d),
  );
}

export function usePods(d: models.Deployment): History<models.Pod> {
  return useHistory(
    ["pods", d.uid],
    (api, options) => api.listPods({ ...keyOf(d), with_metrics: true }, options),
    versionOf(d),
    1000,
  );
}

export function wasGood(revision: models.Revision): boolean {
  return ["ready", "succeeded"].includes(revision.outcome);
}
