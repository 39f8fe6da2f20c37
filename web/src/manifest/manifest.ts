import type { models } from "@berth-ml/sdk";
import { stringify } from "yaml";

export const kinds = ["service", "stateful", "job", "spark"];

export function hasRuns(d: models.Deployment): boolean {
  return d.kind === "job" || d.kind === "spark";
}

/** What a user has written of a deployment. */
export function manifestOf(d: models.Deployment): models.DeploymentInput {
  const { name, environment, labels, expire_after, spec, overrides } = d;
  return {
    name,
    environment,
    ...(Object.keys(labels).length > 0 && { labels }),
    ...(expire_after && { expire_after }),
    spec,
    ...(overrides && { overrides }),
  };
}

export const yamlStyle = { lineWidth: 0, flowCollectionPadding: false };

export function yamlOf(value: unknown): string {
  // The compatibility quotes "yes" and "0755", which some readers would not take as texts.
  return stringify(value, { ...yamlStyle, aliasDuplicateObjects: false, compat: "yaml-1.1" });
}
