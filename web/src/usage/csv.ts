import type { models } from "@berth-ml/sdk";
import { valueOf } from "./report";

const columns = ["pod_hours", "cpu_hours", "memory_gib_hours", "gpu_hours", "usd", "unpriced_pod_hours"] as const;
const number = new Intl.NumberFormat("en", { maximumFractionDigits: 9, useGrouping: false });

// What a spreadsheet may take for a formula, a number, a truth value or a date.
const notText = /^([^a-z]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]?[0-9][-.0-9]*$)/i;

function text(value: string): string {
  const cell = notText.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** Writes what `berth usage -o csv` does. */
export function csvOf(report: models.Usage, groupBy: string[]): string {
  const lines = report.rows.map((row) => [
    ...[row.start_time!, row.end_time!].map((time) => time.replace(/\.\d+/, "")),
    ...groupBy.map((group) => text(valueOf(row, group))),
    ...columns.map((column) => row.amounts![column]).map((n) => (n === undefined ? "" : number.format(n))),
  ]);
  return [["start_time", "end_time", ...groupBy, ...columns], ...lines].map((line) => `${line.join(",")}\n`).join("");
}

export function download(name: string, csv: string): void {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
