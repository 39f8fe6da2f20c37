import type { models } from "@berth-ml/sdk";

type Amounts = models.UsageAmounts;

/** Two decimals, or more where those would pass a little for nothing. */
export function rounded(amount: number): string {
  const digits =
    amount > 0 && amount < 0.1
      ? { maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return amount.toLocaleString("en", digits);
}

export const measures = {
  usd: "Dollars",
  cpu_hours: "CPU hours",
  memory_gib_hours: "Memory GiB hours",
  gpu_hours: "GPU hours",
} as const;

export type Measure = keyof typeof measures;

export function show(amounts: Amounts, measure: Measure): string {
  if (measure !== "usd") return rounded(amounts[measure]);
  if (amounts.usd === undefined) return "unknown";
  return `$${rounded(amounts.usd)}${amounts.unpriced_pod_hours > 0 ? " + unknown" : ""}`;
}

/** A row's value for one entry of `group_by`. */
export function valueOf(row: models.UsageRow, group: string): string {
  if (!group.startsWith("label:")) return row[group as "project" | "environment" | "deployment" | "gpu_type"];
  return new Map(Object.entries(row.labels)).get(group.slice("label:".length)) ?? "";
}

export function sum(rows: models.UsageRow[]): Amounts {
  const of = (field: keyof Amounts): number => rows.reduce((sum, row) => sum + (row.amounts![field] ?? 0), 0);
  return {
    pod_hours: of("pod_hours"),
    cpu_hours: of("cpu_hours"),
    memory_gib_hours: of("memory_gib_hours"),
    gpu_hours: of("gpu_hours"),
    usd: rows.some((row) => row.amounts!.usd !== undefined) ? of("usd") : undefined,
    unpriced_pod_hours: of("unpriced_pod_hours"),
  };
}

export interface Group {
  name: string;
  rows: models.UsageRow[];
  amounts: Amounts;
}

/** Joins each group's intervals, and puts the largest group first. */
export function groupsOf(report: models.Usage, groupBy: string[], measure: Measure): Group[] {
  const named = new Map<string, models.UsageRow[]>();
  for (const row of report.rows) {
    const name = groupBy.map((group) => valueOf(row, group) || "(none)").join(" / ");
    if (!named.has(name)) named.set(name, []);
    named.get(name)!.push(row);
  }
  return [...named]
    .map(([name, rows]) => ({ name, rows, amounts: sum(rows) }))
    .sort((a, b) => (b.amounts[measure] ?? 0) - (a.amounts[measure] ?? 0) || a.name.localeCompare(b.name));
}
