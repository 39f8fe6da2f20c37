import type { API, models } from "@berth-ml/sdk";
import { Button, Group, Progress } from "@mantine/core";
import type { ReactNode } from "react";
import { useCan } from "../api/roles";
import { ActionDialog, useDialog } from "../ui/Dialog";
import { Facts, Section } from "../ui/Page";
import { Time } from "../ui/Time";
import { keyOf } from "./history";

const underWay = ["progressing", "paused", "awaiting_approval"];

type Call = keyof API & `${string}Rollout`;

const moves: [verb: string, call: Call, phases: string[], effect: string][] = [
  ["Approve", "approveRollout", ["awaiting_approval"], "It leaves this step, if its gates still pass."],
  ["Pause", "pauseRollout", ["progressing"], "It stays at its step. A gate that fails still rolls it back."],
  ["Resume", "resumeRollout", ["paused"], "It goes on from its step."],
  ["Abort", "abortRollout", underWay, "The revision before it serves alone again."],
  ["Retry", "retryRollout", ["rolled_back"], "The same spec starts again at the first step."],
];

/** How far a guarded update has got, with the figures of its gates. */
export function Rollout({ of: d, rollout }: { of: models.Deployment; rollout: models.RolloutStatus }): ReactNode {
  const maySteer = useCan()("deployer", d.project, d.environment);
  const [dialog, open] = useDialog();
  const { phase, step, step_count: steps, percent, gates, check_time } = rollout;
  return (
    <Section title="Rollout">
      {underWay.includes(phase) && (
        <Progress value={percent || (100 * step) / steps} aria-label="Share of the new revision" />
      )}
      <Facts
        of={{
          Phase: phase.replaceAll("_", " "),
          Step: `${step} of ${steps}${percent > 0 ? `, with ${percent}% of the requests` : ""}`,
          Replaces: `revision ${rollout.baseline_revision}`,
          Restarts: String(rollout.restarts),
          Gates:
            gates.length > 0 &&
            gates.map((gate) => (
              <div key={gate.name}>{`${gate.name}: ${gate.result.replace("_", " ")}, ${gate.message}`}</div>
            )),
          Checked: gates.length > 0 && check_time && <Time at={check_time} />,
        }}
      />
      <Group gap="xs">
        {moves
          .filter(([, , phases]) => maySteer && phases.includes(phase))
          .map(([verb, call, , effect]) => (
            <Button
              key={verb}
              variant={verb === "Approve" ? "filled" : "default"}
              onClick={() =>
                open(
                  <ActionDialog
                    title={`${verb} the rollout of ${d.name} in ${d.environment}`}
                    verb={verb}
                    act={(api) => api[call]({ ...keyOf(d), etag: d.etag })}
                  >
                    {effect}
                  </ActionDialog>,
                )
              }
            >
              {verb}
            </Button>
          ))}
      </Group>
      {dialog}
    </Section>
  );
}
