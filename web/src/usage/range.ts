import type { models } from "@berth-ml/sdk";

const [hour, day] = [3_600_000, 86_400_000];

export const ranges = {
  day: "Last 24 hours",
  week: "Last 7 days",
  "": "Last 30 days",
  month: "This month",
  before: "Last month",
  year: "Last 12 months",
  days: "Chosen days",
};

type Range = Pick<models.GetUsageRequest, "start_time" | "end_time" | "interval">;

/** Each starts with a whole interval, so that no bar but the last is cut short. The chosen days are both included. */
export function rangeOf(name: string, first: string, last: string, now = new Date()): Range {
  const month = (ago: number): number => Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - ago);
  const back = (count: number, unit: number): number => (Math.floor(now.getTime() / unit) - count + 1) * unit;
  const range = (interval: string, start: number, end?: number): Range => ({
    interval,
    start_time: new Date(start).toISOString(),
    ...(end && { end_time: new Date(end).toISOString() }),
  });
  switch (name) {
    case "day":
      return range("hour", back(24, hour));
    case "week":
      return range("day", back(7, day));
    case "month":
      return range("day", month(0));
    case "before":
      return range("day", month(1), month(0));
    case "year":
      return range("month", month(11));
    case "days": {
      const [start, end] = [Date.parse(first) || back(30, day), (Date.parse(last) || back(1, day)) + day];
      return range(end - start <= 2 * day ? "hour" : end - start <= 100 * day ? "day" : "month", start, end);
    }
  }
  return range("day", back(30, day));
}

/** The start of each interval of a report, also of those in which nothing ran. */
export function startsOf(report: models.Usage, interval: string): number[] {
  const starts: number[] = [];
  for (const at = new Date(report.start_time!); at < new Date(report.end_time!);) {
    starts.push(at.getTime());
    if (interval === "month") at.setUTCMonth(at.getUTCMonth() + 1, 1);
    else at.setTime(at.getTime() + (interval === "hour" ? hour : day));
  }
  return starts;
}

export function labelOf(start: number, interval: string): string {
  const parts: Record<string, Intl.DateTimeFormatOptions> = {
    hour: { weekday: "short", hour: "2-digit", minute: "2-digit" },
    day: { day: "numeric", month: "short" },
    month: { month: "short", year: "numeric" },
  };
  return new Date(start).toLocaleString("en-GB", { ...parts[interval], timeZone: "UTC" });
}
