import type { models } from "@berth-ml/sdk";
import { Anchor, Textarea, TextInput } from "@mantine/core";
import { randomId } from "@mantine/hooks";
import { useState, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useCan } from "../api/roles";
import { deploymentPath } from "../paths";
import { DataTable, Long, RowButton } from "../ui/DataTable";
import { ActionDialog, useDialog } from "../ui/Dialog";
import { mapping, Pairs, type Pair } from "../ui/Pairs";
import { Phase } from "../ui/Phase";
import { Time } from "../ui/Time";
import { keyOf, useRuns } from "./history";

export function Runs({ of: d }: { of: models.Deployment }): ReactNode {
  const mayChange = useCan()("deployer", d.project, d.environment);
  const [dialog, open] = useDialog();
  const [cancelled, setCancelled] = useState<string[]>([]);
  const isCancelling = (run: models.Run): boolean => cancelled.includes(run.id) && !run.status.settled;
  const cancel = ({ id }: models.Run): void =>
    open(
      <ActionDialog
        title={`Cancel run ${id}`}
        verb="Cancel the run"
        danger
        act={(api) => api.cancelRun({ ...keyOf(d), id })}
        onDone={() => setCancelled([...cancelled, id])}
      >
        Its pods are stopped, and it is not tried again.
      </ActionDialog>,
    );
  return (
    <>
      <DataTable
        {...useRuns(d)}
        label="Runs"
        empty="It has not run yet."
        id={(run) => run.id}
        columns={{
          Run: (run) => (
            <Anchor component={Link} href={deploymentPath(d, "logs", { run: run.id })} inherit>
              {run.id}
            </Anchor>
          ),
          Phase: (run) => (
            <>
              <Phase of={isCancelling(run) ? "cancelling" : run.status.phase} />
              <Long>{[run.status.message, run.status.move_message].filter(Boolean).join("; ")}</Long>
            </>
          ),
          Placement: (run) => <Placed job={d} run={run} />,
          Revision: (run) => run.revision,
          "Started by": (run) => run.author || run.trigger,
          Created: (run) => <Time at={run.create_time} />,
          Took: ({ status }) => took(status),
        }}
        actions={(run) =>
          mayChange &&
          !run.status.settled &&
          !isCancelling(run) && (
            <RowButton aria-label={`Cancel run ${run.id}`} onClick={() => cancel(run)}>
              Cancel
            </RowButton>
          )
        }
      />
      {dialog}
    </>
  );
}

/** Why a placed run is here, or where it has gone. */
function Placed({ job, run: { placement, status } }: { job: models.Deployment; run: models.Run }): ReactNode {
  if (!placement) return null;
  const move = placement.moves.at(-1);
  if (move && status.reason === "moved") {
    return (
      <Anchor component={Link} href={deploymentPath({ ...job, environment: move.target }, "runs")} inherit>
        Moved to {move.target}
      </Anchor>
    );
  }
  return <Long>{move ? `Moved from ${move.source}: ${placement.message}` : placement.message}</Long>;
}

function took({ start_time, finish_time }: models.RunStatus): string {
  if (!start_time || !finish_time) return "";
  const seconds = Math.max(0, Math.round((Date.parse(finish_time) - Date.parse(start_time)) / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return hours ? `${hours}h ${minutes}m` : minutes ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

export function StartRun({ of: d }: { of: models.Deployment }): ReactNode {
  const [, navigate] = useLocation();
  const [id, setId] = useState(() => randomId("manual-")); // Chosen here, so that a second try starts no second run.
  const [args, setArgs] = useState("");
  const [env, setEnv] = useState<Pair[]>([]);
  return (
    <ActionDialog
      title={`Run ${d.name} in ${d.environment}`}
      verb="Run"
      act={(api) =>
        api.putRun({
          ...keyOf(d),
          id: id.trim(),
          run: { args: args.split("\n").filter(Boolean), env: mapping("Variables", env) },
        })
      }
      onDone={() => navigate(deploymentPath(d, "runs"))}
    >
      {(errorAt) => (
        <>
          <TextInput
            label="Id"
            description="An id runs only once."
            required
            value={id}
            error={errorAt("id")}
            onChange={(e) => setId(e.target.value)}
          />
          <Textarea
            label="Arguments"
            description="One on each line. They replace the spec's."
            autosize
            minRows={2}
            spellCheck={false}
            value={args}
            error={errorAt("args")}
            onChange={(e) => setArgs(e.target.value)}
          />
          <Pairs label="Variables" noun="variable" value={env} error={errorAt("env")} onChange={setEnv} />
        </>
      )}
    </ActionDialog>
  );
}
