import type { models } from "@berth-ml/sdk";
import { Alert, Button, Group, Stack } from "@mantine/core";
import { CircleX, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import stripAnsi from "strip-ansi";
import { useCan } from "../api/roles";
import { hasRuns } from "../manifest/manifest";
import { deploymentPath, projectPath } from "../paths";
import { Warning } from "../ui/Loaded";
import { Prose } from "../ui/Snippet";

type Place = "logs" | "edit" | "quota" | "environments" | "runs";

const steps: Record<string, [advice: string, ...places: Place[]]> = {
  crash: ["Read what it logged before it exited.", "logs", "edit"],
  out_of_memory: ["Raise `resources.memory`, or `memory_limit` if that is set.", "edit", "logs"],
  image_pull: ["Check `image`, and that the cluster may pull it.", "edit"],
  cannot_start: ["Check `command` against what the image holds.", "edit"],
  probe_failing: ["Check `probes`, and the port that the process listens on.", "logs", "edit"],
  deadline_exceeded: ["Find out what takes so long, or raise the deadline.", "logs", "edit"],
  unschedulable: ["Ask for less in `resources`, or wait for room in the cluster.", "edit"],
  booting: ["Wait: it starts once the machine is ready."],
  quota: ["Ask for less in `resources`, or have the quota raised.", "quota", "edit"],
  volume: ["Check the size, storage class or claim in `volumes`.", "edit"],
  rejected: ["Change what the cluster objects to.", "edit"],
  conflict: ["Use another name, or have an admin take the object over with `berth adopt`."],
  evicted: ["The cluster took the pod away. If that goes on, ask for the memory and disk that it uses.", "edit"],
  lost: ["Run it again.", "runs"],
  queued: ["Wait for another run to end, or cancel one.", "runs"],
  gate_failed: ["Mend the revision, or retry the rollout if the figures were not its fault.", "edit"],
  no_data: ["A gate needs requests to measure, and Prometheus has to scrape the pods.", "edit"],
  kept: ["Apply its current manifest."],
  cluster_unreachable: ["Berth keeps trying. An admin can check the connection.", "environments"],
  cluster_error: ["Berth keeps trying. An admin can check the cluster.", "environments"],
  environment_paused: ["An admin has to resume the environment after a restore.", "environments"],
};

/** Why a deployment is not well or not yet there, and what to do about it. */
export function Cause({ of: d }: { of: models.Deployment }): ReactNode {
  const mayEdit = useCan()("deployer", d.project, d.environment);
  const { phase, reason, message, container, last_log_lines: lines, serving_revision: serving, drift } = d.status;
  const [advice, ...places] = steps[reason] ?? [];
  const crashed = !hasRuns(d) && ["crash", "out_of_memory"].includes(reason);
  const links: Record<Place, [string, string]> = {
    // The pods of a revision that still serves would mislead.
    logs: [
      "Read the logs",
      deploymentPath(d, "logs", {
        container,
        previous: crashed ? "yes" : "",
        revision: d.kind === "service" ? d.revision : "",
      }),
    ],
    edit: ["Edit the deployment", deploymentPath(d, "edit")],
    runs: ["See the runs", deploymentPath(d, "runs")],
    quota: ["See the quota", projectPath(d.project, "quota")],
    environments: ["See the environments", "/environments"],
  };
  const [color, Icon] = phase === "failed" ? ["red", CircleX] : reason ? ["yellow", TriangleAlert] : ["blue", Info];
  return (
    <>
      {(message || reason) && (
        <Alert color={color} icon={<Icon />} aria-label="Cause" role="status">
          <Stack gap="xs">
            <div>
              <strong>
                {(message || reason)
                  .replace(
                    /^(the|a|an|its?|no|waiting|image|container|paused|replica|rolled|rolling|starting|step|watching) /,
                    (word) => word[0]!.toUpperCase() + word.slice(1),
                  )
                  .replace(/\.?$/, ".")}
              </strong>
              {serving > 0 && serving !== d.revision && ` Revision ${serving} is still serving.`}
            </div>
            {lines.length > 0 && <pre className="text-block">{stripAnsi(lines.slice(-5).join("\n"))}</pre>}
            {advice && (
              <Group gap="xs">
                <span>
                  <Prose>{advice}</Prose>
                </span>
                {places
                  .filter((place) => place !== "edit" || mayEdit)
                  .map((place) => (
                    <Button key={place} component={Link} href={links[place][1]} variant="default" size="xs">
                      {links[place][0]}
                    </Button>
                  ))}
              </Group>
            )}
          </Stack>
        </Alert>
      )}
      {d.held && (
        <Warning>It is on hold, so edits in the cluster stay{drift.length > 0 ? `: ${drift.join("; ")}` : "."}</Warning>
      )}
    </>
  );
}
