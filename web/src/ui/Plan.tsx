import type { models } from "@berth-ml/sdk";
import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { hourly } from "./amounts";
import { Warning } from "./Loaded";
import { Facts } from "./Page";

export function Plan({ plan }: { plan: models.Plan }): ReactNode {
  const objects = plan.objects.map(({ action, api_version, kind, name }) => (
    <div
      key={api_version + kind + name}
    >{`${action} ${api_version.includes("knative") ? "Knative " : ""}${kind} ${name}`}</div>
  ));
  return (
    <>
      {plan.warnings.map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}
      <Changes of={plan.changes} />
      <Facts
        of={{
          "In the cluster": objects.length > 0 && objects,
          Pods: plan.checked && plan.action === "update" && (plan.restarts_pods ? "are replaced" : "stay as they are"),
          Run: plan.starts_run && "one starts now",
          Fit: plan.fit && fitOf(plan.fit),
          Cost: plan.cost && costOf(plan.cost, plan.action === "update"),
        }}
      />
    </>
  );
}

const verdicts: Record<string, string> = {
  now: "fits now",
  after_boot: "fits after a boot",
  later: "fits later",
  never: "never fits",
};

function fitOf({ verdict, message, max_pods, max_verdict }: models.Fit): string {
  const fit = `${verdicts[verdict] ?? verdict}: ${message}`;
  if (!max_verdict || max_verdict === verdict) return fit;
  return `${fit}. With all ${max_pods} pods, it ${verdicts[max_verdict] ?? max_verdict}`;
}

function costOf(cost: models.Cost, compared: boolean): string {
  const { min_usd_per_hour: least, max_usd_per_hour: most } = cost;
  if (least === undefined || most === undefined) return `not known: ${cost.message}`;
  const amount = `${joined(hourly(least), "to", hourly(most))} an hour`;
  if (!compared) return amount;
  const { min_change_usd_per_hour: atLeast, max_change_usd_per_hour: atMost } = cost;
  if (atLeast === undefined || atMost === undefined) return `${amount}; today's cost is not known`;
  if (atLeast === 0 && atMost === 0) return `${amount}, as today`;
  return `${amount} (${joined(signed(atLeast), "and", signed(atMost))} on today)`;
}

const joined = (first: string, word: string, second: string): string =>
  first === second ? first : `${first} ${word} ${second}`;

const signed = (usd: number): string => (usd < 0 ? "-" : "+") + hourly(Math.abs(usd));

export function Changes({ of }: { of: models.FieldChange[] }): ReactNode {
  if (of.length === 0) return <Text size="sm">No field changes.</Text>;
  return (
    <div className="text-block">
      {of.map(({ field, before, after }) => (
        <div key={field}>
          {before !== undefined && <div className="removed">{`- ${field}: ${before}`}</div>}
          {after !== undefined && <div className="added">{`+ ${field}: ${after}`}</div>}
        </div>
      ))}
    </div>
  );
}
